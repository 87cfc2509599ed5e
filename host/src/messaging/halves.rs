//! The lanes that run models: one half of an analysis each. The half that ends last sends the final reply.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use skipline_captions::Millis;

use super::lane::{Worker, lock};
use super::reply::{ErrorCode, Failure, Summary};
use super::tab::Tab;
use super::telling::{send_captions, send_segments};
use crate::analysis::{DeviceKind, Segment};
use crate::cache::Cache;
use crate::home::Home;
use crate::pipeline::{Answer, Detectors, Half, Job, LineBreakers, Made, Reading, Search, corrected};

/// Until this much after the playhead is done, every step's segments are sent.
const IMMINENT: Millis = 60_000;
/// After that they can wait, and a long video costs no flood of replies.
const BETWEEN_REPORTS: Duration = Duration::from_millis(500);

/// What the two halves of one analysis share.
pub struct Work {
    tab: Arc<Tab>,
    home: Home,
    job: Job,
    reading: Reading,
    sensitivity: f64,
    progress: Mutex<Progress>,
}

struct Progress {
    answer: Answer,
    halves_left: u8,
    /// Held back, so that a broken detector does not cost the viewer the captions.
    failure: Option<Failure>,
}

impl Work {
    pub fn new(tab: Arc<Tab>, home: Home, job: Job, reading: Reading, sensitivity: f64, answer: Answer) -> Self {
        let halves_left = u8::from(job.lacks_segments(&answer)) + u8::from(job.lacks_captions(&answer));
        Self {
            tab,
            home,
            job,
            reading,
            sensitivity,
            progress: Mutex::new(Progress { answer, halves_left, failure: None }),
        }
    }

    fn cache(&self) -> Cache {
        Cache::new(&self.home, self.job.options.privacy)
    }

    /// The viewer may correct a segment while the detector still runs.
    fn with_corrections(&self, segments: Vec<Segment>) -> Vec<Segment> {
        let answer = &mut lock(&self.progress).answer;
        answer.read_corrections(&mut self.cache());
        corrected(segments, &answer.corrections, &self.reading.track.words)
    }

    /// Sends the half, then stores it, so that the viewer does not wait for the disk and `done` means stored.
    fn finish_half(&self, made: anyhow::Result<Made>) {
        let responder = &self.tab.responder;
        match made.as_ref().map(|made| &made.half) {
            Ok(Half::Captions(laid_out)) => send_captions(responder, laid_out, self.tab.playhead()),
            Ok(Half::Segments(detected)) => {
                send_segments(responder, self.with_corrections(detected.segments(self.sensitivity)), detected);
            }
            Err(_) => {}
        }
        let progress = &mut *lock(&self.progress);
        match made {
            Ok(made) => self.job.keep(&mut self.cache(), made, &self.reading, &mut progress.answer),
            Err(error) => progress.failure = Some(Failure::because(ErrorCode::Model, "The model could not run", error)),
        }
        progress.halves_left -= 1;
        if progress.halves_left == 0 {
            responder.finish(progress.failure.take().map_or_else(|| Ok(Summary::of(&progress.answer)), Err));
        }
    }
}

pub struct Breaking(pub LineBreakers);

impl Worker for Breaking {
    type Task = Arc<Work>;

    fn urgency(work: &Arc<Work>) -> i64 {
        work.tab.urgency()
    }

    fn step(&mut self, work: Arc<Work>) -> Option<Arc<Work>> {
        if !work.tab.responder.has_ended() {
            work.finish_half(self.0.lay_out(&work.job, &work.reading, work.tab.responder.ended()));
        }
        None
    }

    fn rest(&mut self) {
        self.0.unload();
    }
}

/// Where the detector last ran, and the GPU's name.
#[derive(Clone, Default)]
pub struct LastDevice(Arc<Mutex<(Option<DeviceKind>, Option<String>)>>);

impl LastDevice {
    pub fn get(&self) -> (Option<DeviceKind>, Option<String>) {
        lock(&self.0).clone()
    }
}

pub struct Detecting {
    pub detectors: Detectors,
    pub last_device: LastDevice,
}

pub struct Searching {
    work: Arc<Work>,
    search: Search,
    next_report: Instant,
}

impl Searching {
    pub fn new(work: Arc<Work>) -> Self {
        Self { work, search: Search::default(), next_report: Instant::now() }
    }
}

impl Worker for Detecting {
    type Task = Searching;

    fn urgency(task: &Searching) -> i64 {
        task.work.tab.urgency()
    }

    fn step(&mut self, mut task: Searching) -> Option<Searching> {
        let Work { tab, job, reading, sensitivity, .. } = &*task.work;
        if tab.responder.has_ended() {
            return None;
        }
        let playhead = tab.playhead();
        let is_imminent = !task.search.is_settled(playhead, playhead.saturating_add(IMMINENT));
        let Some(made) =
            self.detectors.advance(&mut task.search, job, reading, playhead, tab.responder.ended()).transpose()
        else {
            if is_imminent || Instant::now() >= task.next_report {
                let segments = task.work.with_corrections(task.search.segments(&reading.track.words, *sensitivity));
                tab.responder.send_segments(segments);
                task.next_report = Instant::now() + BETWEEN_REPORTS;
            }
            return Some(task);
        };
        if let Ok(Made { half: Half::Segments(detected), .. }) = &made
            && let Ok(scores) = &detected.scores
        {
            *lock(&self.last_device.0) = (Some(scores.device()), scores.adapter.clone());
        }
        task.work.finish_half(made.map_err(anyhow::Error::from));
        None
    }

    fn rest(&mut self) {
        self.detectors.unload();
    }
}
