//! The first stop of an `analyze`: it answers what the cache can, and hands each missing half to its lane.

use std::sync::Arc;
use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use skipline_captions::name;
use skipline_engine::Engine;
use skipline_linebreak::DEFAULT_WIDTH;

use super::desk::Desk;
use super::fields;
use super::halves::{Breaking, Detecting, LastDevice, Searching, Work};
use super::lane::{Lane, Worker};
use super::reply::{ErrorCode, Failure, ModelRole, Summary};
use super::request::Analyze;
use super::tab::Tab;
use super::telling::send_halves;
use crate::cache::Facts;
use crate::home::Home;
use crate::pipeline::{Answer, Choice, Detectors, Job, LineBreakers, Options, Source};

/// A title is only shown, so a long one is cut, not refused.
const MAX_TITLE_CHARS: usize = 300;

pub struct Order {
    pub tab: Arc<Tab>,
    pub request: Box<Analyze>,
}

pub struct Intake {
    desk: Desk,
    detector: Lane<Searching>,
    /// Apart from the published line breaker, which can take a minute on a CPU.
    builtin_breaker: Lane<Arc<Work>>,
    model_breaker: Lane<Arc<Work>>,
}

impl Worker for Intake {
    type Task = Order;

    fn urgency(order: &Order) -> i64 {
        order.tab.urgency()
    }

    fn step(&mut self, Order { tab, request }: Order) -> Option<Order> {
        if !tab.responder.has_ended()
            && let Err(failure) = self.take(&tab, *request)
        {
            tab.responder.fail(failure);
        }
        None
    }

    fn rest(&mut self) {
        self.desk.rest();
    }
}

impl Intake {
    /// Models are unloaded after `idle`.
    pub fn start(home: &Home, engine: &Engine, idle: Duration, last_device: LastDevice) -> Self {
        let breaker = || Lane::start(Breaking(LineBreakers::new(home, engine)), idle);
        let detector = Lane::start(Detecting { detectors: Detectors::new(home, engine), last_device }, idle);
        Self { desk: Desk::new(home), detector, builtin_breaker: breaker(), model_breaker: breaker() }
    }

    fn take(&mut self, tab: &Arc<Tab>, request: Analyze) -> Result<(), Failure> {
        let (options, facts) = (options(&request)?, facts(&request));
        let (video_id, is_unique) = fields::video_id(request.video_id, request.file_name.as_ref())?;
        let bytes = match request.base64 {
            Some(true) => BASE64_STANDARD.decode(request.track).map_err(Failure::bad_request)?,
            _ => request.track.into_bytes(),
        };
        let named = request.file_name.and_then(|file| name::parse(&file.0).language);
        let source = Source { bytes, encoding: None, language: None, language_hint: request.language.or(named) };
        let read = || {
            source
                .read()
                .map_err(|error| Failure::because(ErrorCode::BadTrack, "The captions could not be read", error))
        };

        let (home, sensitivity) = (self.desk.home.clone(), request.sensitivity.unwrap_or_default().0);
        let job = Job::new(&home, &source, options);
        let cache = self.desk.cache(job.options.privacy);
        let media_length = request.media_duration.map(|media| media.0);
        if let Some(media) = media_length {
            let own = Facts { spoken: read()?.spoken(), ..facts.clone() };
            if own.is_longer_than(media) {
                tab.responder.finish(Ok(Summary::already_cut(&Answer::new(video_id, own))));
                return Ok(());
            }
        }

        let is_cut = |media| cache.results.facts(&video_id).ok().flatten().is_some_and(|it| it.is_longer_than(media));
        let answer = if !is_unique {
            job.recall_by_stem(cache, video_id, facts, media_length)
        } else if media_length.is_some_and(is_cut) {
            job.recall_for_cut(cache, &video_id, facts)
        } else {
            job.recall(cache, video_id, facts)
        };
        send_halves(&tab.responder, &answer, sensitivity, tab.playhead());
        if answer.cached {
            tab.responder.finish(Ok(Summary::of(&answer)));
            answer.mark_used(cache);
            return Ok(());
        }
        let reading = read()?;
        answer.mark_used(cache);
        let (segments, captions) = (job.lacks_segments(&answer), job.lacks_captions(&answer));
        let breaker = match LineBreakers::resolve(&job.options.line_model, reading.texts(), &home.models_dir()) {
            Choice::Builtin => &self.builtin_breaker,
            _ => &self.model_breaker,
        };
        let work = Arc::new(Work::new(tab.clone(), home, job, reading, sensitivity, answer));
        if captions {
            breaker.push(work.clone());
        }
        if segments {
            self.detector.push(Searching::new(work));
        }
        Ok(())
    }
}

fn options(request: &Analyze) -> Result<Options, Failure> {
    Ok(Options {
        segments: request.segments.unwrap_or(true),
        captions: request.captions.unwrap_or(true),
        model: fields::choice(request.model.as_deref(), ModelRole::Detector)?,
        line_model: fields::choice(request.line_model.as_deref(), ModelRole::LineBreaker)?,
        width: request.width.map_or(DEFAULT_WIDTH, |width| width.0),
        track_label: request.track_label.as_ref().map(|label| label.0.clone()),
        spare_cpu: true,
        use_cache: true,
        privacy: request.private.into(),
    })
}

fn facts(request: &Analyze) -> Facts {
    let cut = |text: &Option<String>| text.as_ref().map(|text| text.chars().take(MAX_TITLE_CHARS).collect());
    // A player reports 0 until it knows.
    let duration = request.duration.map(|duration| duration.0).filter(|&duration| duration > 0.0);
    Facts { title: cut(&request.title), channel: cut(&request.channel), duration, spoken: 0.0 }
}
