//! Decides which neighbouring lines share a cue.

use skipline_captions::{Cue, Millis};

use crate::timing::{LONGEST_SPEECH, reading_time};

/// A line with what its cue needs of it. As a cue of its own, it would be `cue`.
pub struct TimedLine {
    pub cue: Cue,
    /// Log odds that a cue should end with it; infinite where one must.
    pub finality: f32,
}

impl TimedLine {
    fn last_word_start(&self) -> Millis {
        self.cue.word_starts.last().map_or(self.cue.start, |&(_, start)| start)
    }
}

/// At this finality, ending a cue and going on to a second line are equally good.
const UNDECIDED: f32 = 3.5;
/// What it costs to give a cue no time at all; a smaller shortfall costs its share.
const HURRY: f32 = 8.0;

pub fn pair(lines: Vec<TimedLine>) -> Vec<Cue> {
    let merit = |from: usize, to: usize| {
        let needed = reading_time(lines[from..to].iter().flat_map(|line| &line.cue.lines));
        let given = lines.get(to).map_or(needed, |next| next.cue.start.saturating_sub(lines[from].cue.start));
        let hurry = HURRY * needed.saturating_sub(given) as f32 / needed as f32;
        f64::from(lines[to - 1].finality.min(2.0 * HURRY) - UNDECIDED - hurry)
    };
    // For each count of leading lines: the best merit, and whether its last cue has two lines.
    let mut best = vec![(0.0, false); lines.len() + 1];
    for to in 1..=lines.len() {
        best[to] = (best[to - 1].0 + merit(to - 1, to), false);
        let Some([upper, lower]) = lines[..to].last_chunk() else { continue };
        if upper.finality.is_finite() && lower.last_word_start().saturating_sub(upper.cue.start) <= LONGEST_SPEECH {
            let paired = best[to - 2].0 + merit(to - 2, to);
            if paired > best[to].0 {
                best[to] = (paired, true);
            }
        }
    }
    let (mut lines, mut cues) = (lines, Vec::new());
    while let Some(lower) = lines.pop() {
        let upper = if best[lines.len() + 1].1 { lines.pop() } else { None };
        cues.push(match upper {
            Some(upper) => stack(upper.cue, lower.cue),
            None => lower.cue,
        });
    }
    cues.reverse();
    cues
}

/// One cue that shows the lines of `upper` above those of `lower`.
pub fn stack(mut upper: Cue, lower: Cue) -> Cue {
    let offset: usize = upper.lines.iter().map(|line| line.chars().count() + 1).sum();
    upper.word_starts.extend(lower.word_starts.iter().map(|&(place, start)| (place + offset as u32, start)));
    upper.lines.extend(lower.lines);
    upper.end = upper.end.max(lower.end);
    upper
}
