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
use crate::text::is_blank;

type Reader = fn(&str) -> Result<Document, ReadError>;

/// Each answers `NotCaptions` for a file that is not its own. SRT, which has no signature, comes last.
const READERS: [Reader; 5] = [json::parse, xml::parse, webvtt::parse, ass::parse, srt::parse];

pub fn parse(text: &str) -> Result<Document, ReadError> {
    let text = text.trim_start_matches('\u{FEFF}');
    let text = inside_code_fence(text).unwrap_or(text);
    if is_blank(text) {
        return Err(ReadError::Empty);
    }
    let unknown = || Err(if text.contains('\0') { ReadError::NotText } else { ReadError::NotCaptions });
    READERS
        .iter()
        .map(|read| read(text))
        .find(|result| !matches!(result, Err(ReadError::NotCaptions)))
        .unwrap_or_else(unknown)
}

/// A translation that was copied from a chat comes in a Markdown code block.
fn inside_code_fence(text: &str) -> Option<&str> {
    let fenced = text.trim().strip_prefix("```")?.strip_suffix("```")?;
    Some(fenced.trim_start_matches(|c: char| c.is_ascii_alphanumeric()))
}
