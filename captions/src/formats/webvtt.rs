//! WebVTT, by the W3C's parsing rules, except that text stays with its cue after a stray blank line, and that a cue
//! among valid ones may have SRT's commas.

use super::{clock, markup, srt};
use crate::block::{Block, Document};
use crate::text::{is_blank, is_number, lines};
use crate::{Millis, Origin, ReadError};

const SPACE: [char; 3] = [' ', '\t', '\x0c'];

/// The signature belongs on the first line, but people type a title above it.
fn has_signature(text: &str) -> bool {
    let is_signature = |line: &str| line.trim_start().starts_with("WEBVTT");
    is_signature(text) || lines(text).take(8).take_while(|line| !line.contains("-->")).any(is_signature)
}

pub fn parse(text: &str) -> Result<Document, ReadError> {
    if !has_signature(text) {
        return Err(ReadError::NotCaptions);
    }
    let mut document = Document::default();
    let mut header = lines(text).take_while(|line| !line.contains("-->"));
    if let Some(tag) = header.find_map(|line| line.strip_prefix("Language:")) {
        document.declare_language(tag);
    }
    for cue in cues(text) {
        let mut block = Block::new(cue.start, cue.end);
        // YouTube's recogniser wraps each timed word in a class tag with no class.
        if cue.text.contains("><c>") {
            document.origin = Some(Origin::Automatic);
        }
        markup::append_html(&mut block, cue.text.trim());
        document.push(block)?;
    }
    if document.blocks.is_empty() {
        // With no valid time at all, this is SRT under a WebVTT header.
        match srt::parse(text) {
            Ok(srt) => document.blocks = srt.blocks,
            Err(ReadError::NotCaptions) => {}
            Err(ReadError::Damaged { line, reason, .. }) => return Err(ReadError::damaged("WebVTT", line, &reason)),
            Err(error) => return Err(error),
        }
    }
    Ok(document)
}

/// A cue as the file has it, markup included.
#[derive(Debug, PartialEq)]
struct RawCue {
    start: Millis,
    end: Millis,
    text: String,
}

fn cues(text: &str) -> impl Iterator<Item = RawCue> {
    let has_valid_cue = lines(text).any(|line| timing(line).is_some());
    let as_typed = move |line: &str| {
        timing(line).or_else(|| (has_valid_cue && line.contains("-->")).then(|| timing(&line.replace(',', ".")))?)
    };
    let mut lines = lines(text).peekable();
    std::iter::from_fn(move || {
        let (start, end) = lines.find_map(as_typed)?;
        let mut text = String::new();
        let (mut after_blank, mut in_comment, mut detached) = (false, false, false);
        while let Some(line) = lines.next_if(|line| !line.contains("-->")) {
            let opens_block = std::mem::replace(&mut after_blank, line.is_empty());
            if opens_block {
                in_comment = matches!(line.split(SPACE).next(), Some("NOTE" | "STYLE" | "REGION" | "WEBVTT"));
                detached = true;
            }
            let before_times = lines.peek().is_some_and(|next| next.contains("-->"));
            let is_identifier = opens_block && (before_times || (is_number(line.trim()) && !is_blank(&text)));
            if !(line.is_empty() || in_comment || is_identifier || (detached && is_blank(line))) {
                text.extend([if text.is_empty() { "" } else { "\n" }, line]);
            }
            // An editor may leave spaces on the line between two cues.
            after_blank |= is_blank(line) && !is_blank(&text);
        }
        Some(RawCue { start, end, text: text.replace('\0', "\u{FFFD}") })
    })
}

fn timing(line: &str) -> Option<(Millis, Millis)> {
    let (start, rest) = timestamp(line.trim_start_matches(SPACE))?;
    let (end, _settings) = timestamp(rest.trim_start_matches(SPACE).strip_prefix("-->")?.trim_start_matches(SPACE))?;
    Some((start, end))
}

/// Reads `[H:]MM:SS.FFF` from the start of `text`, and returns the rest too.
fn timestamp(text: &str) -> Option<(Millis, &str)> {
    let (whole, rest) = text.split_once('.')?;
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    let mut fields = whole.rsplit(':');
    let sexagesimal = |field: &str| field.len() == 2 && is_number(field) && field < "60";
    let valid = digits == 3 && fields.by_ref().take(2).all(sexagesimal) && fields.all(is_number);
    let (time, rest) = text.split_at(whole.len() + 1 + digits);
    Some((clock::parse(time).filter(|_| valid)?, rest))
}

#[cfg(test)]
mod tests {
    use std::path::Path;
    use std::{env, fs};

    use super::*;

    #[test]
    #[ignore = "needs SKIPLINE_TEST_DATA"]
    fn outside_web_platform_tests_give_their_cues() {
        let data = env::var("SKIPLINE_TEST_DATA").expect("SKIPLINE_TEST_DATA names the data folder");
        let folder = Path::new(&data).join("captions/webvtt-suite");
        let expected: serde_json::Map<_, _> =
            serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
        assert!(!expected.is_empty());
        for (name, case) in expected {
            let time = |seconds: &serde_json::Value| crate::block::millis(seconds.as_f64().unwrap() * 1000.0);
            let wanted = case["cues"].as_array().unwrap().iter().map(|cue| RawCue {
                start: time(&cue["start"]),
                end: time(&cue["end"]),
                text: cue["text"].as_str().unwrap().to_owned(),
            });
            let text = fs::read_to_string(folder.join(&name).with_extension("vtt")).unwrap();
            assert_eq!(cues(&text).collect::<Vec<_>>(), wanted.collect::<Vec<_>>(), "{name}");
            if case["count"] == 0 {
                assert!(crate::read_str(&text).is_err(), "{name}");
            }
        }
    }
}
