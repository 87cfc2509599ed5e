//! Requests that need the cache and nothing else, in the order they came.

use super::fields;
use super::lane::Worker;
use super::outbox::Responder;
use super::reply::{Corrected, ErrorCode, Failure, Forgotten, Listed, PartialReply, Summary};
use super::request::{Correct, List, Lookup};
use super::telling::send_halves;
use crate::cache::{Cache, Correction, Privacy};
use crate::home::Home;
use crate::pipeline::{Answer, Wanted, corrected};

pub enum Errand {
    Lookup(Lookup),
    Correct(Correct),
    List(List),
    /// One video or all, and whether their corrections go too.
    Forget(Option<String>, Option<bool>),
}

/// One thread's two ways into the cache.
pub struct Desk {
    pub home: Home,
    normal: Cache,
    private: Cache,
}

impl Worker for Desk {
    type Task = (Responder, Errand);

    fn step(&mut self, (responder, errand): Self::Task) -> Option<Self::Task> {
        match errand {
            Errand::Lookup(request) => {
                if let Err(failure) = self.look_up(&responder, request) {
                    responder.fail(failure);
                }
            }
            Errand::Correct(request) => _ = responder.finish(self.correct(&responder, request)),
            Errand::List(request) => _ = responder.finish(self.list(&responder, request)),
            Errand::Forget(video_id, corrections) => {
                let forgotten = self.normal.forget(video_id.as_deref(), corrections.unwrap_or(false));
                responder.finish(forgotten.map(|forgotten| Forgotten { forgotten }).map_err(Failure::storage));
            }
        }
        None
    }

    fn rest(&mut self) {
        self.normal.close();
    }
}

impl Desk {
    pub fn new(home: &Home) -> Self {
        Self {
            home: home.clone(),
            normal: Cache::new(home, Privacy::Normal),
            private: Cache::new(home, Privacy::Private),
        }
    }

    pub fn cache(&mut self, privacy: Privacy) -> &mut Cache {
        match privacy {
            Privacy::Normal => &mut self.normal,
            Privacy::Private => &mut self.private,
        }
    }

    fn stored(&mut self, private: Option<bool>, video_id: &str, wanted: Wanted) -> Result<Option<Answer>, Failure> {
        let home = self.home.clone();
        Answer::look_up(self.cache(private.into()), &home, video_id, wanted).map_err(Failure::storage)
    }

    fn look_up(&mut self, responder: &Responder, request: Lookup) -> Result<(), Failure> {
        let (video_id, is_unique) = fields::video_id(request.video_id, request.file_name.as_ref())?;
        let wanted = Wanted {
            segments: request.segments.unwrap_or(true),
            captions: request.captions.unwrap_or(true),
            track_label: request.track_label.as_ref().map(|label| label.0.as_str()),
            width: request.width.map(|width| width.0),
        };
        let is_namesake = |answer: &Answer| {
            !is_unique && request.media_duration.is_some_and(|media| answer.facts.is_shorter_than(media.0))
        };
        let answer = self.stored(request.private, &video_id, wanted)?.filter(|answer| !is_namesake(answer));
        let answer =
            answer.ok_or_else(|| Failure::new(ErrorCode::NotCached, "This video has not been analysed yet."))?;
        if request.media_duration.is_some_and(|media| answer.facts.is_longer_than(media.0)) {
            responder.finish(Ok(Summary::already_cut(&answer)));
        } else {
            send_halves(responder, &answer, request.sensitivity.unwrap_or_default().0, 0);
            responder.finish(Ok(Summary::of(&answer)));
        }
        answer.mark_used(self.cache(request.private.into()));
        Ok(())
    }

    fn correct(&mut self, responder: &Responder, request: Correct) -> Result<Corrected, Failure> {
        let Correct { video_id, correction, segments, sensitivity, private } = request;
        if !correction.is_valid() {
            return Err(Failure::bad_request("a span must start at 0 or later, and end after its start"));
        }
        self.cache(private.into()).corrections.record(&video_id.0, &correction).map_err(Failure::storage)?;
        let stored = Privacy::from(private) == Privacy::Normal;

        // The correction is safe by now, whatever state the cache is in.
        let wanted = Wanted { segments: true, captions: false, track_label: None, width: None };
        let answer = self.stored(private, &video_id.0, wanted).ok().flatten();
        let words = answer.as_ref().map(Answer::words).unwrap_or_default();
        let cached = || answer.as_ref().map(|answer| answer.segments(sensitivity.unwrap_or_default().0));
        let segments = match segments.filter(|_| correction != Correction::Reset) {
            Some(seen) => Some(corrected(seen, &[correction], words)),
            None if stored => cached(),
            None => cached().map(|segments| corrected(segments, &[correction], words)),
        };
        if let Some(segments) = segments {
            responder.send_segments(segments);
        }
        Ok(Corrected { stored })
    }

    fn list(&mut self, responder: &Responder, List { offset, limit, private }: List) -> Result<Listed, Failure> {
        let cache = self.cache(private.into());
        let videos = cache.list(offset.unwrap_or(0), limit.unwrap_or(u32::MAX)).map_err(Failure::storage)?;
        responder.send_batches(&videos, |videos| PartialReply::Videos { videos });
        let (total, bytes) = cache.results.size().map_err(Failure::storage)?;
        Ok(Listed { total, bytes })
    }
}
