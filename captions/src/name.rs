//! What a caption file's name says of its video.

use crate::language;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileName {
    pub video_id: String,
    /// False if `video_id` is only the stem, which other videos may share.
    pub has_id: bool,
    /// A language tag, as the name has it.
    pub language: Option<String>,
}

/// What media players allow after the language, as in `film.en.forced.srt`.
const TRACK_FLAGS: [&str; 5] = ["auto", "cc", "default", "forced", "sdh"];
/// What media managers and release groups put in brackets.
const QUALITIES: [&str; 13] =
    ["360p", "480p", "576p", "720p", "1080p", "x1080", "1440p", "2160p", "x264", "x265", "h264", "h265", "10bit"];
const YOUTUBE_ID_LENGTH: usize = 11;

/// Reads yt-dlp's `TITLE [ID].LANG.FMT`. Of any other name, the id is the stem without its language tag.
pub fn parse(file_name: &str) -> FileName {
    let stem = split_suffix(file_name).map_or(file_name, |(stem, _)| stem);
    let is_flag = |suffix: &str| TRACK_FLAGS.iter().any(|flag| suffix.eq_ignore_ascii_case(flag));
    let unflagged = split_suffix(stem).filter(|(_, suffix)| is_flag(suffix)).map_or(stem, |(stem, _)| stem);
    let (title, language) = match split_suffix(unflagged) {
        Some((title, tag)) if language::is_tag(tag) => (title, Some(tag.to_owned())),
        // After an id, yt-dlp writes nothing but a track's code, even one that names no language.
        Some((title, _)) if bracketed_id(title).is_some() => (title, None),
        _ => (stem, None),
    };
    let id = bracketed_id(title);
    FileName { video_id: id.unwrap_or(title).to_owned(), has_id: id.is_some(), language }
}

fn split_suffix(name: &str) -> Option<(&str, &str)> {
    name.rsplit_once('.').filter(|(stem, suffix)| !stem.is_empty() && !suffix.contains([' ', ']']))
}

/// `[WEBDL-1080p]`, `[Documentary]` and `[Season1]` are not ids: two videos would share one.
fn bracketed_id(title: &str) -> Option<&str> {
    let (_, id) = title.strip_suffix(']')?.rsplit_once('[')?;
    let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    let has_digit = id.contains(|c: char| c.is_ascii_digit());
    let is_label = QUALITIES.iter().any(|quality| id.to_ascii_lowercase().contains(quality));
    let is_id = match id.len() {
        YOUTUBE_ID_LENGTH => !is_label && (has_digit || id.ends_with(ends_youtube_id) || !is_wording(id)),
        length => !is_label && length >= 6 && has_digit && !is_wording(id),
    };
    (is_plain && is_id).then_some(id)
}

/// A YouTube id is 64 bits in base64, so its last character is one of sixteen.
fn ends_youtube_id(last: char) -> bool {
    "AEIMQUYcgkosw048".contains(last)
}

/// Whether `text` is capitalised words and short numbers, as `S01E02` and `2024-01-15` are.
fn is_wording(text: &str) -> bool {
    let kind = |byte: &u8| (byte.is_ascii_alphabetic(), byte.is_ascii_digit());
    text.as_bytes().chunk_by(|a, b| kind(a) == kind(b)).all(|run| match run {
        [b'A'..=b'Z', rest @ ..] => rest.iter().all(u8::is_ascii_lowercase),
        _ => !run[0].is_ascii_alphabetic() && run.len() <= 4,
    })
}
