//! SRT and SBV: a line of two times, then text. Blank lines and cue numbers are not relied on.

use super::{clock, markup};
use crate::block::{Block, Document};
use crate::text::{is_blank, is_number, lines};
use crate::write::INERT;
use crate::{Millis, ReadError};

pub fn parse(text: &str) -> Result<Document, ReadError> {
    let mut document = Document::default();
    let mut times = None;
    let mut body = String::new();
    let mut number = 0;
    for (index, line) in lines(text).enumerate() {
        // Files that were joined end to end have a byte-order mark in the middle.
        let line = line.trim_start_matches('\u{FEFF}');
        if let Some(next) = timing(line) {
            number = take_number(&mut body, number + 1).unwrap_or(number + 1);
            if let Some(times) = times.replace(next) {
                document.push(block(times, &body))?;
            }
            body.clear();
        } else if is_broken_timing(line) {
            return Err(ReadError::damaged("SRT", index + 1, &format!("cannot read the times in \"{line}\"")));
        } else {
            body.extend([line, "\n"]);
        }
    }
    let times = times.ok_or(ReadError::NotCaptions)?;
    document.push(block(times, without_cut_off_cue(&body, number)))?;
    Ok(document)
}

fn timing(line: &str) -> Option<(Millis, Millis)> {
    let line = line.trim();
    if !line.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
        return None;
    }
    // Word processors turn the arrow's hyphens into dashes, or the whole of it into one sign.
    let Some((start, rest)) = line.split_once(['>', '→']) else {
        let (start, end) = line.split_once(',').filter(|(start, end)| start.contains('.') && end.contains('.'))?;
        return Some((clock::parse(start)?, clock::parse(end)?));
    };
    let start = clock::parse(start.trim_end_matches(['-', '–', '—', ' ', '\t']))?;
    // Coordinates or settings may follow.
    let end = clock::parse(rest).or_else(|| clock::parse(rest.split_whitespace().next()?))?;
    let is_dialogue = !line.contains([',', '.']) && line.matches(':').count() < 4;
    (!is_dialogue).then_some((start, end))
}

fn is_broken_timing(line: &str) -> bool {
    line.split_once("-->").is_some_and(|(start, end)| {
        line.trim_start().starts_with(|c: char| c.is_ascii_digit())
            && [start, end].iter().any(|time| time.matches(':').count() >= 2)
    })
}

/// Takes the next cue's number off the end of `body`, unless that number is something the last cue says.
fn take_number(body: &mut String, expected: u64) -> Option<u64> {
    let content = body.trim_end();
    let (above, line) = content.split_at(content.rfind('\n').map_or(0, |newline| newline + 1));
    let number = u64::from(Some(line.trim()).filter(|line| is_number(line))?.parse::<u32>().ok()?);
    let blank_above = above.lines().next_back().is_some_and(is_blank);
    let follows_text = !is_blank(above);
    let is_cue_number = if body[content.len()..].matches('\n').count() == 1 {
        blank_above || number == expected || (follows_text && number.abs_diff(expected) < 10)
    } else {
        blank_above && (follows_text || number == expected)
    };
    let text_len = above.len();
    is_cue_number.then(|| {
        body.truncate(text_len);
        number
    })
}

/// A file that was cut short may end in the next cue's number and part of its times.
fn without_cut_off_cue(body: &str, number: u64) -> &str {
    match body.rsplit_once(&format!("\n\n{}\n", number + 1)) {
        Some((text, rest)) if rest.chars().all(|c| c.is_ascii_digit() || ":,.- \n".contains(c)) => text,
        _ => body,
    }
}

fn block((start, end): (Millis, Millis), body: &str) -> Block {
    let mut block = Block::new(start, end);
    let html = markup::resolve_ass_escapes(&markup::strip_override_codes(body.trim()));
    markup::append_html(&mut block, &html);
    if block.text.contains(INERT) {
        return Block { text: block.text.replace(INERT, ""), ..Block::new(start, end) };
    }
    block
}
