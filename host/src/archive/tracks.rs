//! Which of a video's caption files is the original.

use std::path::{Path, PathBuf};

use skipline_captions::{Language, name};

use super::{file_name, rank_in};

/// Those that time each word come first.
const FORMATS: [&str; 13] =
    ["json3", "srv3", "vtt", "json", "ttml", "dfxp", "xml", "srv2", "srv1", "ass", "ssa", "srt", "sbv"];

pub fn may_be_track(path: &Path) -> bool {
    let kind = path.file_stem().and_then(|stem| Path::new(stem).extension()).unwrap_or_default();
    rank_in(&FORMATS, path).is_some() && !["live_chat", "skipline", "sponsorblock"].iter().any(|other| kind == *other)
}

/// Most files with these extensions are not captions.
pub fn is_doubtful(path: &Path) -> bool {
    rank_in(&["json", "xml"], path).is_some()
}

/// The formats that yt-dlp cuts along with a video.
pub fn may_be_cut(path: &Path) -> bool {
    rank_in(&["srt", "vtt", "ass"], path).is_some()
}

/// The likeliest original first. `spoken` is the language of the sound, if known.
pub fn ranked<'a>(tracks: &'a [PathBuf], spoken: Option<&str>) -> Vec<&'a Path> {
    let spoken = spoken.and_then(Language::from_tag);
    let mut ranked = Vec::from_iter(tracks.iter().map(PathBuf::as_path));
    ranked.sort_by_cached_key(|path| {
        let name = file_name(path);
        let tag = name::parse(&name).language.unwrap_or_default();
        let language = Language::from_tag(&tag);
        // yt-dlp's `en-de` is English from German. A region is in capitals.
        let source = tag.split('-').nth(1).filter(|code| code.len() == 2 && code.chars().all(char::is_lowercase));
        let is_translated = source.is_some_and(|source| Language::from_tag(source) != language);
        let is_partial = name.to_lowercase().contains(".forced.");
        let is_spoken = spoken.is_some() && language == spoken;
        let is_english = language.is_some_and(|language| language.is_english());
        let merits = [!is_partial, !is_translated, is_spoken, tag.ends_with("-orig"), is_english, language.is_none()];
        (merits.map(|merit| !merit), rank_in(&FORMATS, path))
    });
    ranked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_original_track_comes_first() {
        let cases = [
            ("de.json3 en.json3 en-orig.vtt", None, "en-orig.vtt"),
            ("en.json3 de-orig.vtt", None, "de-orig.vtt"),
            ("de-orig.json3 en-orig.json3 fr-orig.json3", Some("fr-FR"), "fr-orig.json3"),
            ("en.vtt ja.vtt", Some("ja"), "ja.vtt"),
            ("ar.vtt en-US.srt srt", None, "en-US.srt"),
            ("en-de.vtt de.vtt", None, "de.vtt"),
            ("en.srt en.vtt en.json3", None, "en.json3"),
            ("en.forced.vtt en.srt", None, "en.srt"),
        ];
        let path = |suffix: &str| PathBuf::from(format!("Bread [aaaaaaaaaaa].{suffix}"));
        for (suffixes, spoken, first) in cases {
            assert_eq!(ranked(&Vec::from_iter(suffixes.split(' ').map(path)), spoken)[0], path(first));
        }
    }
}
