//! A whole track to cues.

use std::borrow::Cow;

use skipline_captions::{Cue, Millis, Origin, Track, Word};

use crate::model::{BreakModel, ModelError};
use crate::pairing::{TURN_FINALITY, pair, timed_lines};
use crate::passage::Passage;
use crate::script::{is_opening, is_punctuation, is_speaker_mark, never_opens_line};
use crate::search::lay_out;
use crate::timing::schedule;
use crate::{authored, pauses, width};

/// No cue stays up across a silence this long.
const LONG_SILENCE: Millis = 1_500;

/// Lays a track out as cues of one or two lines of at most `width` columns, with every word once and in order.
pub fn cues(track: &Track, width: usize, model: Option<&mut dyn BreakModel>) -> Result<Vec<Cue>, ModelError> {
    let (words, width) = (in_time_order(&track.words), width::supported(width));
    let mut cues = match track.origin {
        Origin::Automatic => automatic(&words, width, model)?,
        Origin::Authored => authored::cues(&words, width, model)?,
    };
    schedule(&mut cues, track.origin);
    Ok(cues)
}

/// Where events overlap, words spread over one may seem to start after the next event's. They were said before it.
fn in_time_order(words: &[Word]) -> Cow<'_, [Word]> {
    let mut words = Cow::from(words);
    for later in (1..words.len()).rev() {
        if words[later - 1].start > words[later].start {
            words.to_mut()[later - 1].start = words[later].start;
        }
    }
    words
}

fn automatic(words: &[Word], width: u32, model: Option<&mut dyn BreakModel>) -> Result<Vec<Cue>, ModelError> {
    let is_silence =
        |before: &Word, after: &Word| after.start.saturating_sub(pauses::spoken_end(before)) >= LONG_SILENCE;
    let parts = |before: &Word, after: &Word| {
        (is_speaker_mark(&after.text) || is_silence(before, after)) && !belong_together(&before.text, &after.text)
    };
    let runs: Vec<&[Word]> = words.chunk_by(|before, after| !parts(before, after)).collect();
    let passages: Vec<Passage> =
        runs.iter().map(|run| Passage::from_words(run, &pauses::evidence(run), width)).collect();
    let mut lines = Vec::new();
    for (index, layout) in lay_out(&passages, width, model)?.into_iter().enumerate() {
        let next = runs.get(index + 1).and_then(|run| run.first());
        let is_turn = runs[index].last().zip(next).is_some_and(|(last, next)| !is_silence(last, next));
        lines.extend(timed_lines(&passages[index], layout, if is_turn { TURN_FINALITY } else { f32::INFINITY }));
    }
    Ok(pair(lines, width))
}

/// Whether one of two words is a mark that belongs to the other, however far apart their times are.
fn belong_together(before: &str, after: &str) -> bool {
    let leads = |word: &str| word.chars().all(is_punctuation) && (is_speaker_mark(word) || word.ends_with(is_opening));
    leads(before) || after.starts_with(never_opens_line) || (after.chars().all(is_punctuation) && !leads(after))
}
