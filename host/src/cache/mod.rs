//! What Skipline remembers: each video's results, and the viewer's corrections. See `docs/cache.md`.

mod correction;

pub use correction::{Correction, Span};
use serde::Serialize;
use ts_rs::TS;

/// One line of the library.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct CachedVideo {
    pub video_id: String,
    pub title: Option<String>,
    pub channel: Option<String>,
    pub duration: f64,
    /// Seconds that are skipped by default, with the viewer's corrections.
    pub skippable: f64,
    /// When it was last used, in seconds since 1970.
    pub used: f64,
}
