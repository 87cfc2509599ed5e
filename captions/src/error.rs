//! The limits on a track, and why one is refused.

pub const MAX_TRACK_BYTES: usize = 64 << 20;
pub const MAX_HOURS: u32 = 48;
/// Bounds memory, which the size alone does not: a word of two bytes takes about seventy once read.
pub const MAX_WORDS: usize = 2_000_000;
/// The same for text without spaces. Two days of speech are 3 to 8 MB.
pub const MAX_TEXT_BYTES: usize = 16 << 20;
/// How deep JSON and XML may nest.
pub const MAX_DEPTH: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("the track is empty: it holds no words")]
    Empty,
    #[error("not a caption file (expected json3, srv1, srv3, TTML, WebVTT, SRT, SBV, ASS or Whisper JSON)")]
    NotCaptions,
    #[error("not a caption file: it is binary, or UTF-16 without a byte-order mark (then pass --encoding utf-16le)")]
    NotText,
    #[error("the file is compressed: unpack it first")]
    Compressed,
    #[error("damaged {format} at line {line}: {reason}")]
    Damaged { format: &'static str, line: usize, reason: String },
    #[error("the track is larger than the limit of {} MiB", MAX_TRACK_BYTES >> 20)]
    TooLarge,
    #[error("the track runs past the limit of {MAX_HOURS} hours")]
    TooLong,
    #[error("the track holds more than the limit of {} million words or cues, or {} MiB of text", MAX_WORDS / 1_000_000, MAX_TEXT_BYTES >> 20)]
    TooManyWords,
    #[error("the track is nested deeper than the limit of {MAX_DEPTH} levels")]
    TooDeep,
}

impl ReadError {
    /// `reason` may quote the file, so it is cut to one short line.
    pub(crate) fn damaged(format: &'static str, line: usize, reason: &str) -> Self {
        let reason = reason.chars().take(120).map(|c| if c.is_control() { ' ' } else { c }).collect();
        Self::Damaged { format, line, reason }
    }
}
