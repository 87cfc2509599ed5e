//! When each cue comes and goes.

use skipline_captions::{Cue, Millis, Origin};

use crate::width::columns;

/// No cue stays longer.
pub const LONGEST: Millis = 7_000;
/// A cue's last word begins at most this long after its first, so that it is over before the cue must go.
pub const LONGEST_SPEECH: Millis = 6_300;
/// Five sixths of a second: what a cue gets where time allows.
const SHORTEST: Millis = 834;
/// What a cue gets even if the next must wait for it.
const FLASH: Millis = 400;
/// Twenty letters or ten CJK characters a second.
const PER_COLUMN: Millis = 50;
const LINGER: Millis = 500;
/// How long before or after its first word a cue may appear, to give a short cue its time.
const MOST_SHIFT: Millis = 300;
/// A shorter blank between two cues would be seen as a flicker.
pub const SHORTEST_BLANK: Millis = 500;

pub fn reading_time<'a>(lines: impl IntoIterator<Item = &'a String>) -> Millis {
    let columns: usize = lines.into_iter().map(|line| columns(line)).sum();
    (columns.min(1_000) as Millis * PER_COLUMN).clamp(SHORTEST, LONGEST)
}

/// Makes the parts of an author's cue follow each other without a blank until `end`, none with too small a share.
pub fn share_time(parts: &mut [Cue], end: Millis) {
    let Some(start) = parts.first().map(|part| part.start) else { return };
    let least = SHORTEST.min(end.saturating_sub(start) / parts.len() as Millis);
    for index in 1..parts.len() {
        parts[index].start = parts[index].start.max(parts[index - 1].start.saturating_add(least));
    }
    let mut end = end.max(start);
    for part in parts.iter_mut().rev() {
        (part.start, part.end) = (part.start.min(end - least), end);
        end = part.start;
    }
}

/// Turns the times at which cues are said into the times at which they are shown: in order, and never two at once.
/// An author's times stay, unless they overlap or a cue is too short or too long.
pub fn schedule(cues: &mut [Cue], origin: Origin) {
    let shift = if origin == Origin::Automatic { MOST_SHIFT } else { 0 };
    for index in 1..cues.len() {
        let (previous, said) = (cues[index - 1].start, cues[index].start);
        let welcome = previous.saturating_add(SHORTEST).min(said.saturating_add(shift));
        cues[index].start = said.max(welcome).max(previous.saturating_add(FLASH));
    }
    for index in 0..cues.len() {
        let next = cues.get(index + 1).map_or(Millis::MAX, |next| next.start);
        let cue = &mut cues[index];
        let mut end = cue.end.max(cue.start.saturating_add(SHORTEST));
        if origin == Origin::Automatic {
            end = cue.end.saturating_add(LINGER).max(cue.start.saturating_add(reading_time(&cue.lines)));
            end = if next.saturating_sub(end) < SHORTEST_BLANK { next } else { end };
        }
        cue.end = end.min(next).min(cue.start.saturating_add(LONGEST));
    }
}
