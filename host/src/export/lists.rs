//! Lists of times: for Kodi, for ffmpeg, and for whatever reads SponsorBlock's replies.

use std::path::Path;

use anyhow::{Context, ensure};
use serde_json::{Value, json};
use skipline_captions::Millis;
use skipline_models::short_digest;

use super::Cuts;
use crate::analysis::{Segment, millis, seconds};

/// Kodi skips a commercial break once, and lets the viewer go back into it.
const COMMERCIAL_BREAK: u8 = 3;

pub fn edl(cuts: &Cuts) -> String {
    let line = |start, end| format!("{:.3} {:.3} {COMMERCIAL_BREAK}\n", seconds(start), seconds(end));
    cuts.spans().iter().map(|span| line(span.start, span.end)).collect()
}

/// The parts of `media` to keep. Its path must be absolute.
pub fn ffconcat(cuts: &Cuts, media: &Path, length: Option<f64>) -> anyhow::Result<String> {
    let path = media.to_str().filter(|path| !path.contains(['\n', '\r']));
    let path = path.context("an ffconcat list cannot name a file whose path has a line break or is not Unicode")?;
    // Without `file:`, ffmpeg reads the path as an address relative to the list's.
    let file = format!("file 'file:{}'\n", path.replace('\'', r"'\''"));
    let end = length.map_or(Millis::MAX, millis);
    let parts = cuts.kept(end);
    ensure!(!parts.is_empty(), "the whole video is a sponsor read, so nothing would be left");
    let mut list = String::from("ffconcat version 1.0\n");
    for part in parts {
        list += &file;
        if part.start > 0 {
            list += &format!("inpoint {:.3}\n", seconds(part.start));
        }
        if part.end < end {
            list += &format!("outpoint {:.3}\n", seconds(part.end));
        }
    }
    Ok(list)
}

/// The reply to `GET /api/skipSegments`. It has no way to mark a doubt, so unsure segments are left out.
pub fn sponsorblock(video_id: &str, segments: &[Segment], length: Option<f64>) -> String {
    let row = |segment: &Segment| {
        json!({
            "category": segment.category,
            "actionType": "skip",
            "segment": [segment.start, segment.end],
            "UUID": short_digest(&format!("{video_id} {} {}", segment.start, segment.end)),
            // Clients drop a segment whose video is a second longer or shorter than theirs. 0 is "unknown".
            "videoDuration": length.unwrap_or(0.0),
            "locked": 0,
            "votes": 0,
            "description": "",
        })
    };
    format!("{}\n", Value::from_iter(segments.iter().filter(|segment| segment.confident).map(row)))
}
