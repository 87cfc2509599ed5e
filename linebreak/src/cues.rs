//! A whole track to cues.

use skipline_captions::{Cue, Gap, Millis, Origin, Track, Word};

use crate::model::{BreakModel, ModelError};
use crate::pairing::{TimedLine, pair, stack};
use crate::passage::{Passage, join, span, spoken_end};
use crate::script::{is_speaker_mark, never_opens_line, opens_turn};
use crate::search::{Line, lay_out};
use crate::timing::{LONGEST, schedule};
use crate::width::{self, columns};

/// No cue stays up across a silence this long.
const LONG_SILENCE: Millis = 1_500;
/// Two speakers share a cue, a line each, only if one of them would otherwise go by too fast.
const TURN_FINALITY: f32 = 6.0;
/// Log odds against each break in an author's cue that two lines could hold.
const RELUCTANCE: f32 = 6.0;

/// Lays a track out as cues of one or two lines of at most `width` columns, with every word once and in order.
pub fn cues(track: &Track, width: usize, model: Option<&mut dyn BreakModel>) -> Result<Vec<Cue>, ModelError> {
    let width = width::supported(width);
    let mut cues = match track.origin {
        Origin::Automatic => automatic(&track.words, width, model)?,
        Origin::Authored => authored(&track.words, width, model)?,
    };
    schedule(&mut cues, track.origin);
    Ok(cues)
}

fn automatic(words: &[Word], width: u32, model: Option<&mut dyn BreakModel>) -> Result<Vec<Cue>, ModelError> {
    let is_silence = |before: &Word, after: &Word| {
        after.start.saturating_sub(spoken_end(before)) >= LONG_SILENCE
            && !after.text.starts_with(never_opens_line)
            && !is_speaker_mark(&before.text)
    };
    let runs: Vec<&[Word]> = words.chunk_by(|a, b| !is_silence(a, b) && !is_speaker_mark(&b.text)).collect();
    let passages: Vec<Passage> = runs.iter().map(|run| Passage::from_words(run, width)).collect();
    let mut lines = Vec::new();
    for (index, layout) in lay_out(&passages, width, model)?.into_iter().enumerate() {
        let next = runs.get(index + 1).and_then(|run| run.first());
        let is_turn = runs[index].last().zip(next).is_some_and(|(last, next)| !is_silence(last, next));
        lines.extend(timed_lines(&passages[index], layout, if is_turn { TURN_FINALITY } else { f32::INFINITY }));
    }
    Ok(pair(lines))
}

/// The author's cues stay as they are where they fit; the others are broken again, each by itself.
fn authored(words: &[Word], width: u32, model: Option<&mut dyn BreakModel>) -> Result<Vec<Cue>, ModelError> {
    let own: Vec<(&[Word], Option<Vec<Cue>>)> =
        words.chunk_by(|_, word| word.gap != Gap::Cue).map(|words| (words, as_written(words, width))).collect();
    let turns = |words| <[Word]>::chunk_by(words, |_, word| word.gap != Gap::Line || !opens_turn(&word.text));
    let misfits = own.iter().filter(|(_, kept)| kept.is_none()).flat_map(|&(words, _)| turns(words));
    let passages: Vec<Passage> = misfits.map(|turn| reluctant_passage(turn, width)).collect();
    let mut layouts = passages.iter().zip(lay_out(&passages, width, model)?);

    let mut cues = Vec::new();
    for (words, kept) in own {
        cues.extend(kept.unwrap_or_else(|| {
            let layouts = layouts.by_ref().take(turns(words).count());
            let lines: Vec<TimedLine> =
                layouts.flat_map(|(passage, layout)| timed_lines(passage, layout, TURN_FINALITY)).collect();
            let parts = match lines.len() {
                0..=2 => together(lines.into_iter().map(|line| line.cue).collect()),
                _ => pair(lines),
            };
            fill_time(parts, words)
        }));
    }
    Ok(cues)
}

fn as_written(words: &[Word], width: u32) -> Option<Vec<Cue>> {
    let mut lines = Vec::new();
    for line in words.chunk_by(|_, word| word.gap != Gap::Line) {
        let (text, starts) = join(line);
        if lines.len() == 2 || columns(&text) > width as usize {
            return None;
        }
        let place = |byte: usize| text[..byte].chars().count() as u32;
        let word_starts = starts.into_iter().zip(line).map(|(byte, word)| (place(byte), word.start)).collect();
        lines.push(Cue { start: line[0].start, end: line[0].end, lines: vec![text], word_starts });
    }
    Some(fill_time(together(lines), words))
}

/// Two lines as one cue, unless that would have to go before the second is said.
fn together(lines: Vec<Cue>) -> Vec<Cue> {
    let last_said = lines.last().and_then(|line| line.word_starts.last()).map_or(0, |&(_, start)| start);
    if lines.first().is_some_and(|first| last_said.saturating_sub(first.start) > LONGEST) {
        return lines;
    }
    lines.into_iter().reduce(stack).into_iter().collect()
}

/// Makes the parts of an author's cue follow each other without a blank, until the cue's own end.
fn fill_time(mut parts: Vec<Cue>, words: &[Word]) -> Vec<Cue> {
    let mut end = words.iter().map(|word| word.end).max().unwrap_or_default();
    for part in parts.iter_mut().rev() {
        part.end = end;
        end = part.start;
    }
    parts
}

fn reluctant_passage(words: &[Word], width: u32) -> Passage {
    let mut passage = Passage::from_words(words, width);
    if span(&passage.units) <= 2 * width {
        passage.units.iter_mut().for_each(|unit| unit.evidence -= RELUCTANCE);
    }
    passage
}

fn timed_lines(passage: &Passage, layout: Vec<Line>, last_finality: f32) -> impl Iterator<Item = TimedLine> {
    layout.into_iter().map(move |line| {
        let (text, units) = (passage.slice(line.units.clone()), &passage.units[line.units.clone()]);
        let place = |byte: u32| text[..(byte - units[0].bytes.start) as usize].chars().count() as u32;
        let timed = units.iter().enumerate().filter(|&(index, unit)| index == 0 || unit.has_own_time);
        let cue = Cue {
            start: units[0].said.start,
            end: units[units.len() - 1].said.end,
            lines: vec![text.to_owned()],
            word_starts: timed.map(|(_, unit)| (place(unit.bytes.start), unit.said.start)).collect(),
        };
        TimedLine { cue, finality: if line.units.end == passage.units.len() { last_finality } else { line.finality } }
    })
}
