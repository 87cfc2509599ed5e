//! What the JSON formats share: limits, errors, and telling one from the other.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};

use super::{json3, whisper};
use crate::block::Document;
use crate::{MAX_DEPTH, MAX_WORDS, ReadError};

#[derive(Deserialize)]
struct Root {
    events: Option<Vec<json3::Event>>,
    /// Marks json3, which has no `events` at all when the track is empty.
    #[serde(rename = "wireMagic")]
    wire_magic: Option<String>,
    /// Under the names of Whisper, whisper.cpp and Transformers.
    #[serde(alias = "transcription", alias = "chunks")]
    segments: Option<Vec<whisper::Segment>>,
    /// OpenAI's service can give words in place of segments.
    words: Option<Vec<whisper::Segment>>,
    language: Option<String>,
}

/// A time. Protocol Buffers, from which json3 is made, may write a number in quotes.
#[derive(Clone, Copy, Default)]
pub struct Number(pub f64);

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl Visitor<'_> for Number {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a time")
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self, E> {
        Ok(Self(number))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self, E> {
        Ok(Self(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self, E> {
        Ok(Self(number as f64))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        let number = text.parse().ok().filter(|number: &f64| number.is_finite());
        number.map(Self).ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }
}

/// Whether `text` opens like JSON, unlike `[Script Info]` or `{1}{25}`.
fn opens(text: &str) -> bool {
    let mut signs = text.chars().filter(|c| !c.is_whitespace());
    matches!((signs.next(), signs.next()), (Some('{'), Some('"' | '}')) | (Some('['), Some('{' | '[' | ']')))
}

pub fn parse(text: &str) -> Result<Document, ReadError> {
    if !opens(text) {
        return Err(ReadError::NotCaptions);
    }
    check_limits(text)?;
    // Python writes this for a confidence that it could not compute, though JSON has no such number.
    let text = &if text.contains("\": NaN") { text.replace("\": NaN", "\": null").into() } else { Cow::from(text) };
    if text.trim_start().starts_with('[') {
        return match deserialize::<Vec<json3::Event>>(text)? {
            events if events.is_empty() || events.iter().any(json3::Event::has_text) => json3::document(events),
            _ => whisper::document(deserialize(text)?, None),
        };
    }
    match deserialize(text)? {
        Root { events: Some(events), .. } => json3::document(events),
        Root { segments: Some(segments), language, .. } | Root { words: Some(segments), language, .. } => {
            whisper::document(segments, language)
        }
        Root { wire_magic: Some(_), .. } => Err(ReadError::Empty),
        _ => Err(ReadError::NotCaptions),
    }
}

fn deserialize<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, ReadError> {
    serde_json::from_str(text).map_err(|error| {
        if error.is_data() && !["\"tStartMs\"", "\"segments\""].iter().any(|key| text.contains(key)) {
            return ReadError::NotCaptions;
        }
        let message = if error.is_eof() { "the file is cut short".to_owned() } else { error.to_string() };
        let reason = message.rsplit_once(" at line ").map_or(message.as_str(), |(reason, _)| reason);
        ReadError::damaged("JSON", error.line(), reason)
    })
}

/// Runs before anything is allocated. `serde_json` sets no limit on depth in the fields that it skips.
fn check_limits(text: &str) -> Result<(), ReadError> {
    let (mut depth, mut containers, mut in_string) = (0usize, 0, false);
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => _ = bytes.next(),
            b'{' | b'[' if !in_string => {
                (depth, containers) = (depth + 1, containers + 1);
                if depth > MAX_DEPTH {
                    return Err(ReadError::TooDeep);
                } else if containers > MAX_WORDS {
                    return Err(ReadError::TooManyWords);
                }
            }
            b'}' | b']' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}
