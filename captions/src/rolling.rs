//! Rolling captions show each line again above the next one, or once for each of its words. This leaves it once.

use crate::Millis;
use crate::block::{Block, Mark};
use crate::text::{is_blank, is_space};

/// A cue this short holds the screen while it scrolls, and says nothing new.
const SCROLL_MS: Millis = 50;
/// A line is not carried over a longer break than this.
const LONGEST_BREAK_MS: Millis = 250;
/// Broadcast roll-up captions have up to four rows.
const MOST_CARRIED_LINES: usize = 3;

/// Removes the carried lines if the track rolls, and says whether it does.
pub fn unroll(blocks: &mut [Block]) -> bool {
    let carried: Vec<usize> = blocks.windows(2).map(|pair| carried_bytes(&pair[0], &pair[1])).collect();
    if !rolls(blocks, &carried) {
        return false;
    }
    for (block, &bytes) in blocks[1..].iter_mut().zip(&carried) {
        block.text.drain(..bytes);
        block.marks.retain(|mark| mark.offset >= bytes);
        block.marks.iter_mut().for_each(|mark| mark.offset -= bytes);
    }
    for index in 1..blocks.len() {
        let (line, scroll) = (&blocks[index - 1], &blocks[index]);
        if scroll.start == line.end && (1..=SCROLL_MS).contains(&scroll.duration()) && is_blank(&scroll.text) {
            blocks[index - 1].end = scroll.end;
        }
    }
    true
}

/// Whisper can write a cue for each word, with the whole line and that word underlined. This makes them one cue with
/// word times, and says whether there were any.
pub fn merge_highlights(blocks: &mut Vec<Block>) -> bool {
    let before = blocks.len();
    blocks.dedup_by(|next, line| {
        // In a pause between two words, the line is shown with no underline.
        let moves_on = line.underline.is_some_and(|last| next.underline.is_none_or(|offset| offset > last));
        if !moves_on || next.start != line.end || next.text != line.text || !next.marks.is_empty() {
            return false;
        }
        if let Some(offset) = next.underline.filter(|&offset| line.marks.last().is_none_or(|last| last.offset < offset))
        {
            line.marks.push(Mark { offset, start: next.start, end: Some(next.end) });
            line.underline = Some(offset);
        }
        line.end = next.end;
        true
    });
    blocks.len() < before
}

/// People repeat a line now and then; a rolling track does it throughout, or in cues too short to read.
fn rolls(blocks: &[Block], carried: &[usize]) -> bool {
    let (mut scrolls, mut carries, mut word_timed) = (0, 0, false);
    for (pair, _) in blocks.windows(2).zip(carried).filter(|(_, bytes)| **bytes > 0) {
        scrolls += usize::from(pair[1].duration() <= SCROLL_MS && pair[1].start > pair[0].start);
        carries += usize::from(pair[0].text != pair[1].text);
        word_timed |= pair[1].has_word_times();
    }
    let cues = blocks.iter().filter(|block| !is_blank(&block.text)).count();
    word_timed || (scrolls > 0 && scrolls * 20 >= cues) || (carries > 1 && carries * 2 >= cues)
}

/// The length of the opening lines of `block` that are the closing lines of `previous`.
fn carried_bytes(previous: &Block, block: &Block) -> usize {
    if block.start < previous.start || block.start > previous.end + LONGEST_BREAK_MS {
        return 0;
    }
    let shown: Vec<&str> =
        previous.text.rsplit('\n').map(trim).filter(|line| !line.is_empty()).take(MOST_CARRIED_LINES).collect();
    let lines = block.text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((trim(line), *end))
    });
    let opening: Vec<_> = lines.filter(|(line, _)| !line.is_empty()).take(MOST_CARRIED_LINES + 1).collect();
    // Away from a scroll, a cue brings a new line, even one that reads like the last.
    let new_lines = usize::from(block.duration().min(previous.duration()) > SCROLL_MS);
    (1..=shown.len().min(opening.len().saturating_sub(new_lines)))
        .rev()
        .find(|&count| shown[..count].iter().rev().zip(&opening).all(|(above, (line, _))| signs(above).eq(signs(line))))
        .map_or(0, |count| opening[count - 1].1)
}

/// An editor may change the white space of one copy of a line.
fn signs(line: &str) -> impl Iterator<Item = char> {
    line.chars().filter(|&c| !is_space(c) && !c.is_control())
}

fn trim(line: &str) -> &str {
    line.trim_matches(is_space)
}
