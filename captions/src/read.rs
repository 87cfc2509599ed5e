//! From a file's bytes to its track.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use crate::{MAX_TEXT_BYTES, MAX_TRACK_BYTES, ReadError, Track, formats, origin, rolling, text, words};

/// How much text the encoding is guessed from. The guesser reads a few megabytes a second.
const ENCODING_SAMPLE_BYTES: usize = 256 << 10;

/// Reads a caption file of any format.
pub fn read(bytes: &[u8], encoding: Option<&'static Encoding>) -> Result<Track, ReadError> {
    read_str(&decode(bytes, encoding)?)
}

/// The text of a file. A byte-order mark decides the encoding, then `encoding`, then the bytes.
pub fn decode<'a>(bytes: &'a [u8], encoding: Option<&'static Encoding>) -> Result<Cow<'a, str>, ReadError> {
    if bytes.len() > MAX_TRACK_BYTES {
        return Err(ReadError::TooLarge);
    }
    if bytes.starts_with(b"\x1f\x8b") || bytes.starts_with(b"PK\x03\x04") {
        return Err(ReadError::Compressed);
    }
    let (text, _, _) = encoding.unwrap_or_else(|| guess_encoding(bytes)).decode(bytes);
    Ok(text)
}

/// Reads the text of a caption file of any format.
pub fn read_str(text: &str) -> Result<Track, ReadError> {
    if text.len() > MAX_TRACK_BYTES {
        return Err(ReadError::TooLarge);
    }
    let document = formats::parse(text)?;
    let mut blocks = document.blocks;
    let rolled = rolling::merge_highlights(&mut blocks) | rolling::unroll(&mut blocks);
    blocks.retain(|block| !text::is_blank(&block.text));
    if blocks.iter().map(|block| block.text.len()).sum::<usize>() > MAX_TEXT_BYTES {
        return Err(ReadError::TooManyWords);
    }
    let origin = document.origin.unwrap_or_else(|| origin::judge(&blocks, rolled));
    blocks.sort_by_key(|block| block.start);
    // Styled tracks draw a cue several times over, for its outline and shadow.
    blocks.dedup();
    let words = words::from_blocks(blocks, origin)?;
    if words.is_empty() {
        return Err(ReadError::Empty);
    }
    Ok(Track { words, origin, language: document.language })
}

fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    if str::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    let sample_end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + ENCODING_SAMPLE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..sample_end], false);
    detector.guess(None, Utf8Detection::Allow)
}
