//! The bound on requests that wait or run.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::frame::MAX_REQUEST_BYTES;
use super::logging::Silence;
use super::reply::{ErrorCode, Failure};

const MAX_BYTES: usize = 2 * MAX_REQUEST_BYTES as usize;

/// Each kind of work has its own, so that a flood of tracks does not turn away a lookup.
pub struct Admission {
    held: Arc<AtomicUsize>,
    /// What even the shortest request counts for, which bounds their number.
    least_share: usize,
}

/// A request's place. Dropping it frees the place.
pub struct Ticket {
    held: Arc<AtomicUsize>,
    share: usize,
    _silence: Option<Silence>,
}

impl Admission {
    pub fn new(max_requests: usize) -> Self {
        Self { held: Arc::default(), least_share: MAX_BYTES / max_requests }
    }

    /// The log is silent for as long as a private request has its ticket.
    pub fn admit(&self, bytes: usize, private: bool) -> Result<Ticket, Failure> {
        let share = bytes.max(self.least_share);
        let ticket = Ticket { held: self.held.clone(), share, _silence: private.then(Silence::begin) };
        if self.held.fetch_add(share, Ordering::Relaxed) + share > MAX_BYTES {
            return Err(Failure::new(ErrorCode::Busy, "Skipline has too much waiting. Try again in a moment."));
        }
        Ok(ticket)
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.held.fetch_sub(self.share, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_number_and_size_are_bounded_until_a_ticket_is_dropped() {
        for (bytes, admitted) in [(10, 8), (MAX_REQUEST_BYTES as usize, 2)] {
            let admission = Admission::new(8);
            let mut tickets: Vec<_> = (0..20).filter_map(|_| admission.admit(bytes, false).ok()).collect();
            assert_eq!(tickets.len(), admitted);
            tickets.pop();
            assert!(admission.admit(bytes, false).is_ok());
        }
    }
}
