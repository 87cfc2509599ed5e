//! The way out: one thread writes frames, and each request gets exactly one final reply.

use std::io::Write;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, SyncSender};
use std::time::Instant;
use std::{io, slice};

use serde::Serialize;

use super::admission::Ticket;
use super::frame::{self, MAX_REPLY_BYTES};
use super::lane::lock;
use super::reply::{ErrorCode, Failure, PartialReply};
use super::request::RequestId;
use crate::analysis::Segment;

/// Replies that may wait for the browser. Past that, whoever replies waits too.
const WAITING_REPLIES: usize = 512;
/// Cues or videos in one reply, unless they are too long for that.
pub const BATCH: usize = 200;

#[derive(Clone)]
pub struct Outbox(SyncSender<Post>);

enum Post {
    Reply(Vec<u8>),
    /// Dropped once all that came before it is written.
    Marker(#[expect(dead_code)] SyncSender<()>),
}

#[derive(Serialize)]
struct Addressed<T> {
    id: Option<RequestId>,
    #[serde(flatten)]
    reply: T,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Final<T> {
    Done(T),
    Error(Failure),
}

impl Outbox {
    /// Also gives the writer's loop, which ends when the browser stops listening.
    pub fn new(mut output: impl Write) -> (Self, impl FnOnce() -> io::Result<()>) {
        let (sender, posts) = mpsc::sync_channel(WAITING_REPLIES);
        let write_all = move || {
            posts.into_iter().try_for_each(|post| match post {
                Post::Reply(body) => frame::write(&mut output, &body),
                Post::Marker(_) => Ok(()),
            })
        };
        (Self(sender), write_all)
    }

    /// The final reply to a request that is not taken up.
    pub fn refuse(&self, id: Option<RequestId>, failure: Failure) {
        self.send(id, Final::<()>::Error(failure));
    }

    /// Waits until every reply so far is written, but not for a browser that has stopped reading.
    pub fn flush(&self, deadline: Instant) {
        let (marker, written) = mpsc::sync_channel(0);
        if self.0.try_send(Post::Marker(marker)).is_ok() {
            let _ = written.recv_timeout(deadline.saturating_duration_since(Instant::now()));
        }
    }

    /// False if the reply is too long for a browser.
    fn send(&self, id: Option<RequestId>, reply: impl Serialize) -> bool {
        let body = serde_json::to_vec(&Addressed { id, reply }).expect("replies are plain data");
        let fits = body.len() <= MAX_REPLY_BYTES;
        if fits {
            // The writer ends only when the browser has gone.
            let _ = self.0.send(Post::Reply(body));
        }
        fits
    }
}

/// Answers one request. Nothing follows its final reply, and dropping it without one sends an error.
pub struct Responder {
    pub id: RequestId,
    outbox: Mutex<Option<Outbox>>,
    ended: AtomicBool,
    _ticket: Option<Ticket>,
}

impl Responder {
    pub fn new(id: RequestId, outbox: &Outbox, ticket: Option<Ticket>) -> Self {
        Self { id, outbox: Mutex::new(Some(outbox.clone())), ended: AtomicBool::new(false), _ticket: ticket }
    }

    /// Set by the final reply. Work that is still going on for this request should stop.
    pub fn ended(&self) -> &AtomicBool {
        &self.ended
    }

    pub fn has_ended(&self) -> bool {
        self.ended.load(Ordering::Relaxed)
    }

    pub fn send(&self, reply: PartialReply) {
        if !self.try_send(reply) {
            self.fail(too_long());
        }
    }

    /// Segments replace the earlier ones, so they cannot be split. If thousands are too long for one reply, they
    /// lose their openings, and then the weaker half.
    pub fn send_segments(&self, mut segments: Vec<Segment>) {
        while !self.try_send(PartialReply::Segments { segments: &segments }) {
            if segments.iter().any(|segment| !segment.opening.is_empty()) {
                segments.iter_mut().for_each(|segment| segment.opening.clear());
            } else {
                segments.sort_by(|a, b| b.score.total_cmp(&a.score));
                segments.truncate(segments.len() / 2);
                segments.sort_by(|a, b| a.start.total_cmp(&b.start));
            }
        }
    }

    /// Sends `items` in order, in as many replies as it takes.
    pub fn send_batches<'a, T>(&self, items: &'a [T], reply: impl Fn(&'a [T]) -> PartialReply<'a>) {
        for batch in items.chunks(BATCH) {
            if !self.try_send(reply(batch)) {
                batch.iter().for_each(|item| self.send(reply(slice::from_ref(item))));
            }
        }
    }

    fn try_send(&self, reply: PartialReply) -> bool {
        lock(&self.outbox).as_ref().is_none_or(|outbox| outbox.send(Some(self.id), reply))
    }

    /// False if the request had already ended.
    pub fn finish(&self, outcome: Result<impl Serialize, Failure>) -> bool {
        self.ended.store(true, Ordering::Relaxed);
        let Some(outbox) = lock(&self.outbox).take() else { return false };
        if let Err(failure) = &outcome
            && failure.code.is_fault()
        {
            log::error!("{}", failure.message);
        }
        if !outbox.send(Some(self.id), outcome.map_or_else(Final::Error, Final::Done)) {
            outbox.refuse(Some(self.id), too_long());
        }
        true
    }

    pub fn fail(&self, failure: Failure) -> bool {
        self.finish(Err::<(), _>(failure))
    }
}

impl Drop for Responder {
    fn drop(&mut self) {
        self.fail(Failure::new(ErrorCode::Internal, "Something went wrong inside Skipline. Its log may say what."));
    }
}

fn too_long() -> Failure {
    Failure::new(ErrorCode::TooLarge, "Part of the answer is longer than a browser accepts.")
}
