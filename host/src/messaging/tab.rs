//! A request that runs for a while, and what the browser can still change about it.

use std::sync::atomic::{AtomicI64, AtomicU32, Ordering::Relaxed};

use skipline_captions::Millis;

use super::outbox::Responder;
use crate::analysis::millis;

/// Counts the times that any tab was made visible.
static SHOWINGS: AtomicI64 = AtomicI64::new(0);

pub struct Tab {
    pub responder: Responder,
    playhead: AtomicU32,
    /// The count of showings when this tab was last made visible. Hidden tabs have 0, and go in order of arrival.
    shown: AtomicI64,
}

impl Tab {
    pub fn new(responder: Responder) -> Self {
        Self { responder, playhead: AtomicU32::new(0), shown: AtomicI64::new(0) }
    }

    pub fn update(&self, playhead: Option<f64>, visible: Option<bool>) {
        if let Some(seconds) = playhead {
            self.playhead.store(millis(seconds), Relaxed);
        }
        if let Some(visible) = visible {
            self.shown.store(if visible { SHOWINGS.fetch_add(1, Relaxed) + 1 } else { 0 }, Relaxed);
        }
    }

    pub fn playhead(&self) -> Millis {
        self.playhead.load(Relaxed)
    }

    /// A cancelled request goes first, since all that is left is to free it.
    pub fn urgency(&self) -> i64 {
        if self.responder.has_ended() { i64::MAX } else { self.shown.load(Relaxed) }
    }
}
