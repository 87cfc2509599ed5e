//! Decides which neighbouring lines share a cue.

use skipline_captions::{Cue, Millis};

use crate::passage::Passage;
use crate::rules::closes_sentence;
use crate::script::is_punctuation;
use crate::search::Line;
use crate::timing::{LONGEST_SPEECH, reading_time};
use crate::width::columns;

/// At this finality, ending a cue and going on to a second line are equally good.
const UNDECIDED: f32 = 4.5;
/// Two speakers share a cue, a line each, only if one of them would otherwise go by too fast.
pub const TURN_FINALITY: f32 = 7.0;
/// What it costs to give a cue no time at all; a smaller shortfall costs its share.
const HURRY: f32 = 10.0;
/// What it costs to show the end of one sentence with the start of the next.
const STRADDLE: f32 = 3.0;

pub struct TimedLine {
    /// The line as a cue of its own.
    pub cue: Cue,
    /// When its last word or character begins.
    last_start: Millis,
    /// How clearly a cue should end with it; infinite where one must.
    finality: f32,
    /// What to put between it and the next line to make the two one line, where that is allowed.
    joint: Option<&'static str>,
}

impl TimedLine {
    fn closes_sentence(&self) -> bool {
        self.cue.lines[0].rsplit(' ').next().is_some_and(closes_sentence)
    }
}

pub fn timed_lines(passage: &Passage, layout: Vec<Line>, last_finality: f32) -> impl Iterator<Item = TimedLine> {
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
        let last_start = units[units.len() - 1].said.start;
        if line.units.end == passage.units.len() {
            return TimedLine { cue, last_start, finality: last_finality, joint: None };
        }
        // In text with neither spaces nor punctuation, the break is all that shows where a clause ends.
        let joint = if passage.has_space_before(line.units.end) {
            Some(" ")
        } else {
            text.ends_with(is_punctuation).then_some("")
        };
        TimedLine { cue, last_start, finality: line.finality, joint }
    })
}

pub fn pair(mut lines: Vec<TimedLine>, width: u32) -> Vec<Cue> {
    let is_lower = lower_lines(&lines);
    let mut cues = Vec::new();
    while let Some(lower) = lines.pop() {
        let upper = if is_lower[lines.len()] { lines.pop() } else { None };
        cues.push(match upper {
            Some(upper) => combine(upper, lower.cue, width),
            None => lower.cue,
        });
    }
    cues.reverse();
    cues
}

/// For each line, whether the best cues up to it have it as their last cue's second line.
fn lower_lines(lines: &[TimedLine]) -> Vec<bool> {
    let merit = |from: usize, to: usize| {
        let needed = reading_time(lines[from..to].iter().flat_map(|line| &line.cue.lines));
        let given = lines.get(to).map_or(needed, |next| next.cue.start.saturating_sub(lines[from].cue.start));
        let hurry = HURRY * needed.saturating_sub(given) as f32 / needed as f32;
        f64::from(lines[to - 1].finality.min(2.0 * HURRY) - UNDECIDED - hurry)
    };
    let (mut best, mut is_lower) = (vec![0.0; lines.len() + 1], vec![false; lines.len()]);
    for to in 1..=lines.len() {
        best[to] = best[to - 1] + merit(to - 1, to);
        let Some((earlier, [upper, lower])) = lines[..to].split_last_chunk() else { continue };
        if upper.finality.is_finite() && lower.last_start.saturating_sub(upper.cue.start) <= LONGEST_SPEECH {
            let are_whole = lower.closes_sentence() && earlier.last().is_none_or(TimedLine::closes_sentence);
            let straddle = if upper.closes_sentence() && !are_whole { STRADDLE } else { 0.0 };
            let paired = best[to - 2] + merit(to - 2, to) - f64::from(straddle);
            is_lower[to - 1] = paired > best[to];
            best[to] = best[to].max(paired);
        }
    }
    is_lower
}

/// Two lines as one cue, and as one line if they fit in one and are of one sentence.
fn combine(upper: TimedLine, lower: Cue, width: u32) -> Cue {
    let both = columns(&upper.cue.lines[0]) + columns(&lower.lines[0]);
    match upper.joint.filter(|joint| both + joint.len() <= width as usize && !upper.closes_sentence()) {
        Some(joint) => {
            let mut cue = append(upper.cue, lower, joint.len());
            cue.lines = vec![cue.lines.join(joint)];
            cue
        }
        None => stack(upper.cue, lower),
    }
}

/// One cue that shows the line of `upper` above that of `lower`.
pub fn stack(upper: Cue, lower: Cue) -> Cue {
    append(upper, lower, "\n".len())
}

fn append(mut upper: Cue, lower: Cue, characters_between: usize) -> Cue {
    let offset = (upper.lines[0].chars().count() + characters_between) as u32;
    upper.word_starts.extend(lower.word_starts.iter().map(|&(place, start)| (place + offset, start)));
    upper.lines.extend(lower.lines);
    upper.end = upper.end.max(lower.end);
    upper
}
