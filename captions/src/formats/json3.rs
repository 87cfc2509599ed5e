//! YouTube's json3.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::markup;
use crate::block::{Block, Document, millis};
use crate::{Origin, ReadError};

#[derive(Deserialize)]
pub struct Event {
    #[serde(rename = "tStartMs")]
    start: Option<f64>,
    #[serde(rename = "dDurationMs", default)]
    duration: f64,
    /// Only automatic tracks write into a scrolling window.
    #[serde(rename = "wWinId")]
    window: Option<IgnoredAny>,
    #[serde(default)]
    segs: Vec<Seg>,
}

#[derive(Deserialize)]
struct Seg {
    #[serde(default)]
    utf8: String,
    #[serde(rename = "tOffsetMs", default)]
    offset: f64,
}

impl Event {
    pub fn is_json3(&self) -> bool {
        self.start.is_some() || !self.segs.is_empty()
    }
}

pub fn document(events: Vec<Event>) -> Result<Document, ReadError> {
    let mut document = Document::default();
    for event in events.into_iter().filter(|event| !event.segs.is_empty()) {
        let start = event.start.unwrap_or(0.0);
        let mut block = Block::new(millis(start), millis(start + event.duration));
        // Without a window or offsets, the pieces are runs of one style and have no times of their own.
        let timed = event.window.is_some() || event.segs.iter().any(|seg| seg.offset != 0.0);
        let has_tags = event.segs.iter().any(|seg| seg.utf8.contains("</"));
        for seg in &event.segs {
            if timed {
                block.mark(millis(start + seg.offset), None);
            }
            if has_tags {
                markup::append_html(&mut block, &seg.utf8);
            } else {
                block.text.push_str(&seg.utf8);
            }
        }
        if event.window.is_some() || block.has_word_times() {
            document.origin = Some(Origin::Automatic);
        }
        document.push(block)?;
    }
    Ok(document)
}
