//! YouTube's json3.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::json::Number;
use super::markup;
use crate::block::{Block, Document, millis};
use crate::{Origin, ReadError};

#[derive(Deserialize)]
pub struct Event {
    #[serde(rename = "tStartMs", default)]
    start: Number,
    #[serde(rename = "dDurationMs", default)]
    duration: Number,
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
    offset: Number,
}

impl Event {
    pub fn has_text(&self) -> bool {
        !self.segs.is_empty()
    }
}

pub fn document(events: Vec<Event>) -> Result<Document, ReadError> {
    let mut document = Document::default();
    for event in events.into_iter().filter(Event::has_text) {
        let start = event.start.0;
        let mut block = Block::new(millis(start), millis(start + event.duration.0));
        // Without a window or offsets, the pieces are runs of one style and have no times of their own.
        let timed = event.window.is_some() || event.segs.iter().any(|seg| seg.offset.0 != 0.0);
        let has_tags = event.segs.iter().any(|seg| seg.utf8.contains("</"));
        for seg in &event.segs {
            if timed {
                block.mark(millis(start + seg.offset.0), None);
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
