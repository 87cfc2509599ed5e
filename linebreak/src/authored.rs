//! Cues for a track that somebody made: theirs where they fit, and broken again where they do not.

use skipline_captions::{Cue, Gap, Millis, Word};

use crate::model::{BreakModel, ModelError};
use crate::pairing::{TURN_FINALITY, TimedLine, pair, stack, timed_lines};
use crate::passage::{Passage, join};
use crate::script::{Writing, is_punctuation, opens_turn};
use crate::search::lay_out;
use crate::timing::{LONGEST, SHORTEST_BLANK, share_time};
use crate::width::columns;

/// Log odds for breaking where the author did. They are low, since lines that do not fit were often wrapped by a tool.
const OWN_BREAK: f32 = 1.5;
/// Log odds against each break in a cue that two lines might hold, so that it stays one cue if it can.
const RELUCTANCE: f32 = 15.0;
/// A cue that fills more lines than this has little choice of a break, if two lines hold it at all.
const CRAMPED: f32 = 1.75;
/// Less, so that a cramped cue is split rather than broken at a very bad place.
const CRAMPED_RELUCTANCE: f32 = 4.0;

pub fn cues(words: &[Word], width: u32, model: Option<&mut dyn BreakModel>) -> Result<Vec<Cue>, ModelError> {
    let own: Vec<&[Word]> = words.chunk_by(|_, word| word.gap != Gap::Cue).collect();
    let mut rest = words;
    let stretches: Vec<(&[Word], Option<Vec<Cue>>)> = own
        .chunk_by(|first, second| runs_on(first, second, width))
        .filter_map(|cues| rest.split_off(..cues.iter().map(|cue| cue.len()).sum()))
        .map(|words| (words, as_written(words, width)))
        .collect();
    let misfits = stretches.iter().filter(|(_, kept)| kept.is_none()).flat_map(|&(words, _)| turns(words));
    let passages: Vec<Passage> = misfits.map(|turn| passage(turn, width)).collect();
    let mut layouts = passages.iter().zip(lay_out(&passages, width, model)?);

    let mut cues = Vec::new();
    for (words, kept) in stretches {
        let mut parts = kept.unwrap_or_else(|| {
            let layouts = layouts.by_ref().take(turns(words).len());
            let lines: Vec<TimedLine> =
                layouts.flat_map(|(passage, layout)| timed_lines(passage, layout, TURN_FINALITY)).collect();
            if lines.len() > 2 {
                pair(lines, width)
            } else {
                together(lines.into_iter().map(|line| line.cue).collect())
            }
        });
        share_time(&mut parts, end(words));
        cues.append(&mut parts);
    }
    Ok(cues)
}

fn end(words: &[Word]) -> Millis {
    words.iter().map(|word| word.end).max().unwrap_or_default()
}

fn lines(words: &[Word]) -> impl Iterator<Item = &[Word]> {
    words.chunk_by(|_, word| !matches!(word.gap, Gap::Line | Gap::Cue))
}

fn writing(words: &[Word]) -> Writing {
    Writing::of(words.iter().flat_map(|word| word.text.chars()))
}

/// The parts of a cue that never share a line: each speaker's, and each language's in a bilingual track.
fn turns(words: &[Word]) -> Vec<&[Word]> {
    let lines: Vec<&[Word]> = lines(words).collect();
    let mut rest = words;
    let turns = lines.chunk_by(|upper, lower| !opens_turn(&lower[0].text) && writing(upper) == writing(lower));
    turns.filter_map(|lines| rest.split_off(..lines.iter().map(|line| line.len()).sum())).collect()
}

/// How many lines the words would fill if they could break anywhere.
fn lines_filled(words: &[Word], width: u32) -> f32 {
    columns(&join(words).0) as f32 / (width as f32 + 0.5)
}

/// Whether two cues are better broken as one text: neither fits, one is cramped, and the first stops in
/// mid-phrase. Broken apart, they would leave a stub of a cue at each seam.
fn runs_on(first: &[Word], second: &[Word], width: u32) -> bool {
    let is_plain_misfit = |cue: &[Word]| as_written(cue, width).is_none() && turns(cue).len() == 1;
    !first[first.len() - 1].text.ends_with(is_punctuation)
        && second[0].start.saturating_sub(end(first)) < SHORTEST_BLANK
        && lines_filled(first, width).max(lines_filled(second, width)) > CRAMPED
        && is_plain_misfit(first)
        && is_plain_misfit(second)
}

fn as_written(words: &[Word], width: u32) -> Option<Vec<Cue>> {
    let mut kept = Vec::new();
    for line in lines(words) {
        let (text, starts) = join(line);
        if kept.len() == 2 || columns(&text) > width as usize {
            return None;
        }
        let place = |byte: usize| text[..byte].chars().count() as u32;
        let word_starts = starts.into_iter().zip(line).map(|(byte, word)| (place(byte), word.start)).collect();
        kept.push(Cue { start: line[0].start, end: end(line), lines: vec![text], word_starts });
    }
    Some(together(kept))
}

/// Two lines as one cue, unless that would have to go before the second is said.
fn together(lines: Vec<Cue>) -> Vec<Cue> {
    let last_said = lines.last().and_then(|line| line.word_starts.last()).map_or(0, |&(_, start)| start);
    if lines.first().is_some_and(|first| last_said.saturating_sub(first.start) > LONGEST) {
        return lines;
    }
    lines.into_iter().reduce(stack).into_iter().collect()
}

fn passage(words: &[Word], width: u32) -> Passage {
    let is_own_break = |word: &Word| matches!(word.gap, Gap::Line | Gap::Cue);
    let evidence: Vec<f32> = words[1..].iter().map(|next| if is_own_break(next) { OWN_BREAK } else { 0.0 }).collect();
    let mut passage = Passage::from_words(words, &evidence, width);
    let reluctance = match lines_filled(words, width) {
        ..=CRAMPED => RELUCTANCE,
        ..=2.0 => CRAMPED_RELUCTANCE,
        _ => 0.0,
    };
    passage.units.iter_mut().for_each(|unit| unit.evidence -= reluctance);
    passage
}
