//! Tells a speech recogniser's track from a person's where the format does not say.

use crate::block::Block;
use crate::{Millis, Origin};

/// Fewer cues than this say nothing of a writer's habits.
const CUES_TO_JUDGE_STYLE: usize = 8;

/// `blocks` are in the file's order, in which a second language that starts over is no overlap.
pub fn judge(blocks: &[Block], rolled: bool) -> Origin {
    if rolled || is_staggered(blocks) || is_word_by_word(blocks) || is_unpunctuated(blocks) || is_cut_by_length(blocks)
    {
        Origin::Automatic
    } else {
        Origin::Authored
    }
}

/// Automatic captions are single lines, each of which stays on screen while the next is spoken.
fn is_staggered(blocks: &[Block]) -> bool {
    let overlaps = |pair: &&[Block]| {
        let (first, next) = (&pair[0], &pair[1]);
        first.start < next.start && next.start + first.duration() / 5 < first.end && !first.text.trim().contains('\n')
    };
    let count = blocks.windows(2).filter(overlaps).count();
    count > 1 && count * 2 >= blocks.len()
}

/// Recognisers can write a cue for each word. Kept as cues, they would each need longer than they take to say, and
/// fall ever further behind.
fn is_word_by_word(blocks: &[Block]) -> bool {
    const WORD_MS: Millis = 600;
    let is_word = |pair: &&[Block]| {
        (1..WORD_MS).contains(&pair[1].start.saturating_sub(pair[0].start)) && pair[0].text != pair[1].text
    };
    blocks.len() >= CUES_TO_JUDGE_STYLE && blocks.windows(2).filter(is_word).count() * 2 > blocks.len()
}

/// Whisper's subtitles are long unwrapped lines that often stop mid-clause. People end such lines at punctuation.
fn is_cut_by_length(blocks: &[Block]) -> bool {
    const LONG_LINE_CHARS: usize = 60;
    let texts = || blocks.iter().map(|block| block.text.trim());
    let long = || texts().filter(|text| text.chars().nth(LONG_LINE_CHARS).is_some());
    let mid_clause = long().filter(|text| text.ends_with(char::is_lowercase)).count();
    blocks.len() >= CUES_TO_JUDGE_STYLE
        && !texts().any(|text| text.contains('\n'))
        && long().count() * 2 > blocks.len()
        && mid_clause * 10 >= long().count() * 3
}

/// Lyrics have no punctuation either, but their lines start with capitals; Chinese and Thai have no case.
fn is_unpunctuated(blocks: &[Block]) -> bool {
    let lower_case = blocks.iter().filter(|block| block.text.trim_start().starts_with(char::is_lowercase)).count();
    let ends_clause = |word: &str| word.ends_with(['.', ',', '?', '!']);
    let punctuated = blocks.iter().filter(|block| block.text.split_whitespace().any(ends_clause)).count();
    blocks.len() >= CUES_TO_JUDGE_STYLE && lower_case * 3 > blocks.len() * 2 && punctuated * 10 < blocks.len()
}
