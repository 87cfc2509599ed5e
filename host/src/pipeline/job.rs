//! One track to analyse, and the only place that decides what the cache may answer for it.

use skipline_captions::{Encoding, Language, ReadError, Track, Word, language_of};
use skipline_linebreak::DEFAULT_WIDTH;

use super::stamp::{Role, Stamp};
use super::{Answer, Choice, Detected, LaidOut};
use crate::analysis::{CUT_SUFFIX, Reason, seconds};
use crate::cache::{Cache, Facts, Key, Privacy};
use crate::home::Home;

#[derive(Clone)]
pub struct Options {
    pub segments: bool,
    pub captions: bool,
    pub model: Choice,
    pub line_model: Choice,
    pub width: usize,
    pub track_label: Option<String>,
    /// `auto` takes a published detector only if it runs on a GPU.
    pub spare_cpu: bool,
    /// False neither reuses nor stores a result. Corrections still apply: they are no cache.
    pub use_cache: bool,
    pub privacy: Privacy,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            segments: true,
            captions: true,
            model: Choice::Auto,
            line_model: Choice::Auto,
            width: DEFAULT_WIDTH,
            track_label: None,
            spare_cpu: false,
            use_cache: true,
            privacy: Privacy::Normal,
        }
    }
}

/// A caption file, unread.
pub struct Source {
    pub bytes: Vec<u8>,
    /// Overrules the guess.
    pub encoding: Option<&'static Encoding>,
    /// Overrules the text.
    pub language: Option<Language>,
    /// A tag from the file's name or the site.
    pub language_hint: Option<String>,
}

pub struct Reading {
    pub track: Track,
    pub language: Language,
}

impl Source {
    pub fn read(&self) -> Result<Reading, ReadError> {
        let track = skipline_captions::read(&self.bytes, self.encoding)?;
        let language = self.language.unwrap_or_else(|| language_of(&track, self.language_hint.as_deref()));
        Ok(Reading { track, language })
    }
}

impl Reading {
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.track.words.iter().map(|word| word.text.as_str())
    }

    pub fn spoken(&self) -> f64 {
        spoken(&self.track.words)
    }
}

/// When the last word ends.
pub fn spoken(words: &[Word]) -> f64 {
    seconds(words.iter().map(|word| word.end).max().unwrap_or(0))
}

pub struct Job {
    pub options: Options,
    pub(super) detector: Stamp,
    pub(super) line_breaker: Stamp,
    /// Of the file as it is, so that a cached answer need not read it.
    source: Key,
}

pub enum Half {
    Segments(Detected),
    Captions(LaidOut),
}

/// A half that was just computed.
pub struct Made {
    pub half: Half,
    /// Another model ran than the stamp names. The result is kept apart, so that the right one gets another try.
    pub(super) substitute: bool,
    pub(super) notes: Vec<String>,
}

impl Job {
    pub fn new(home: &Home, source: &Source, options: Options) -> Self {
        let overruled = (source.encoding.map(Encoding::name), source.language.map(|language| language.name()));
        Self {
            detector: Stamp::new(Role::Detector, &options.model, &home.models_dir()),
            line_breaker: Stamp::new(Role::LineBreaker, &options.line_model, &home.models_dir()),
            source: Key::of(&(Key::of_bytes(&source.bytes), overruled, &source.language_hint)),
            options,
        }
    }

    /// The answer as far as the cache has it. A cache that fails costs a note, never the answer.
    pub fn recall(&self, cache: &mut Cache, video_id: String, facts: Facts) -> Answer {
        let mut answer = Answer::new(video_id, facts);
        if self.options.use_cache
            && let Err(error) = self.reuse(cache, &mut answer)
        {
            answer.note_cache_error(&error);
        }
        answer.cached = !self.lacks_segments(&answer) && !self.lacks_captions(&answer);
        answer.read_corrections(cache);
        answer
    }

    /// For a video that has only a file's stem for an id. The facts that are stored under it may be a namesake's,
    /// and the media file's length is what will tell the two apart.
    pub fn recall_by_stem(&self, cache: &mut Cache, stem: String, facts: Facts, media_length: Option<f64>) -> Answer {
        let mut answer = self.recall(cache, stem, Facts::default());
        answer.facts = Facts { duration: facts.duration.or(media_length), spoken: spoken(answer.words()), ..facts };
        answer
    }

    /// For captions that seem cut along with their file. They are shown, and must not pass for the whole video's.
    /// They may just as well end early, so nothing is skipped by them.
    pub fn recall_for_cut(&self, cache: &mut Cache, video_id: &str, facts: Facts) -> Answer {
        let mut answer = self.recall(cache, format!("{video_id}{CUT_SUFFIX}"), Facts { duration: None, ..facts });
        answer.detected = Some(Detected { stamp: self.detector.clone(), scores: Err(Reason::already_cut()) });
        answer.cached = !self.lacks_captions(&answer);
        answer
    }

    fn reuse(&self, cache: &mut Cache, answer: &mut Answer) -> Result<(), crate::cache::Error> {
        let (results, video_id, mut used) = (&mut cache.results, &answer.video_id, Vec::new());
        let Some(stored) = results.facts(video_id)? else { return Ok(()) };
        answer.facts.fill_from(stored);
        if self.options.segments {
            // Where `auto` passed over a model once, it would again.
            for substitute in [false, true].into_iter().take(1 + usize::from(self.may_spare_cpu())) {
                let key = self.segments_key(substitute);
                answer.detected = results.get(video_id, key)?;
                if answer.detected.is_some() {
                    used.push(key);
                    break;
                }
            }
        }
        if self.options.captions {
            let key = self.captions_key(false);
            answer.laid_out = results.get(video_id, key)?;
            used.push(key);
        }
        answer.reused = Some(used);
        Ok(())
    }

    pub fn lacks_segments(&self, answer: &Answer) -> bool {
        self.options.segments && answer.detected.is_none()
    }

    pub fn lacks_captions(&self, answer: &Answer) -> bool {
        self.options.captions && answer.laid_out.is_none()
    }

    /// Adds a half to the answer and to the cache.
    pub fn keep(&self, cache: &mut Cache, made: Made, reading: &Reading, answer: &mut Answer) {
        answer.facts.spoken = answer.facts.spoken.max(reading.spoken());
        let (results, Answer { video_id, facts, .. }) = (&mut cache.results, &*answer);
        let stored = match &made.half {
            _ if !self.options.use_cache => Ok(()),
            Half::Segments(entry) => results.put(video_id, facts, self.segments_key(made.substitute), entry),
            Half::Captions(entry) => results.put(video_id, facts, self.captions_key(made.substitute), entry),
        };
        match made.half {
            Half::Segments(entry) => answer.detected = Some(entry),
            Half::Captions(entry) => answer.laid_out = Some(entry),
        }
        if let Err(error) = stored {
            answer.note_cache_error(&error);
        }
        answer.note(made.notes.into_iter().chain(cache.take_notes()));
    }

    pub(super) fn may_spare_cpu(&self) -> bool {
        self.options.spare_cpu && self.options.model == Choice::Auto
    }

    fn segments_key(&self, substitute: bool) -> Key {
        Key::of(&(self.source, self.detector.essence(), substitute))
    }

    fn captions_key(&self, substitute: bool) -> Key {
        Key::of(&(self.source, self.line_breaker.essence(), substitute, self.options.width, &self.options.track_label))
    }
}
