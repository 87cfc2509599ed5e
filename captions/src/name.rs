//! What a caption file's name says of its video.

use crate::language;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileName {
    pub video_id: String,
    /// A language tag, as the name has it.
    pub language: Option<String>,
}

/// What media players allow after the language, as in `film.en.forced.srt`.
const TRACK_FLAGS: [&str; 5] = ["auto", "cc", "default", "forced", "sdh"];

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
    FileName { video_id: bracketed_id(title).unwrap_or(title).to_owned(), language }
}

fn split_suffix(name: &str) -> Option<(&str, &str)> {
    name.rsplit_once('.').filter(|(stem, suffix)| !stem.is_empty() && !suffix.contains([' ', ']']))
}

/// `[1080p]` and `[English]` are not ids: two videos would share one.
fn bracketed_id(title: &str) -> Option<&str> {
    const YOUTUBE_ID_LENGTH: usize = 11;
    let (_, id) = title.strip_suffix(']')?.rsplit_once('[')?;
    let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    let is_serial = id.len() >= 6 && id.contains(|c: char| c.is_ascii_digit()) && !id.contains("0p");
    (is_plain && (id.len() == YOUTUBE_ID_LENGTH || is_serial)).then_some(id)
}
