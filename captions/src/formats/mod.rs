//! One reader a format, chosen by content: file names lie.

mod ass;
mod clock;
mod json;
mod json3;
mod markup;
mod srt;
mod timedtext;
mod ttml;
mod webvtt;
mod whisper;
mod xml;

use crate::ReadError;
use crate::block::Document;
use crate::text::is_space;

pub fn parse(text: &str) -> Result<Document, ReadError> {
    let text = text.trim_start_matches('\u{FEFF}');
    let opening = text.trim_start_matches(is_space);
    let structured = if opening.is_empty() {
        Err(ReadError::Empty)
    } else if opening.starts_with("WEBVTT") {
        webvtt::parse(text)
    } else if json::opens(opening) {
        json::parse(text)
    } else if opening.starts_with('<') {
        xml::parse(text)
    } else {
        Err(ReadError::NotCaptions)
    };
    // The other formats have no signature, and any title may stand above their first cue.
    let unless_read = |result, parse: fn(&str) -> _| match result {
        Err(ReadError::NotCaptions) => parse(text),
        result => result,
    };
    match unless_read(unless_read(structured, ass::parse), srt::parse) {
        Err(ReadError::NotCaptions) if text.contains('\0') => Err(ReadError::NotText),
        result => result,
    }
}
