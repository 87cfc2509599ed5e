//! Chapters in ffmpeg's metadata format.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::analysis::{Segment, millis};

/// One of the video's own chapters, as yt-dlp lists them.
#[derive(Clone, Debug, Deserialize)]
pub struct Chapter {
    pub start_time: f64,
    pub title: Option<String>,
}

/// Chapters from 0 to `length`: the segments, and around them the video's own, which the list would else replace.
pub fn ffmetadata(segments: &[Segment], own: &[Chapter], length: f64) -> String {
    let mut content = BTreeMap::from([(0, None)]);
    content.extend(own.iter().map(|chapter| (millis(chapter.start_time), chapter.title.as_deref())));
    let content_at = |time| content.range(..=time).next_back().and_then(|(_, title)| *title).unwrap_or("Content");

    let mut titles = BTreeMap::from_iter(content.keys().map(|&start| (start, content_at(start))));
    for segment in segments {
        let (start, end) = (millis(segment.start), millis(segment.end));
        titles.retain(|time, _| !(start..end).contains(time));
        titles.entry(end).or_insert_with(|| content_at(end));
        titles.insert(start, segment.label());
    }
    titles.split_off(&millis(length));

    let mut file = String::from(";FFMETADATA1\n");
    let ends = titles.keys().skip(1).copied().chain([millis(length)]);
    for ((start, title), end) in titles.iter().zip(ends) {
        file += &format!("[CHAPTER]\nTIMEBASE=1/1000\nSTART={start}\nEND={end}\ntitle={}\n", escaped(title));
    }
    file
}

fn escaped(title: &str) -> String {
    let mut value = String::new();
    for character in title.chars() {
        if "=;#\\".contains(character) {
            value.push('\\');
        }
        value.push(if character.is_control() { ' ' } else { character });
    }
    // ffmpeg takes even an escaped backslash to escape the line's end.
    if value.ends_with('\\') { value + " " } else { value }
}
