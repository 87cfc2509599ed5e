//! Reads a video's files and asks the cache: all that comes before a model runs.

use std::path::Path;

use anyhow::Context;
use skipline_captions::{Encoding, Language, ReadError, name};

use super::info::Info;
use super::{Opened, Sidecars, Video, file_name, tracks};
use crate::cache::{Cache, Facts};
use crate::files::{read_input, shown};
use crate::home::Home;
use crate::pipeline::{Answer, Job, Options, Source, Wanted, spoken};

/// How our own JSON begins, which has `segments` as Whisper's does.
const OWN_JSON: &[u8] = br#"{"video_id":"#;

pub struct Opener<'a> {
    pub home: &'a Home,
    pub options: Options,
    pub encoding: Option<&'static Encoding>,
    pub language: Option<Language>,
    /// For captions that come from the cache alone. None takes them as they are stored.
    pub stored_width: Option<usize>,
}

/// A video, as far as it is known before its track is.
struct Subject {
    id: String,
    /// False for a mere stem, under which the cache may hold another video's length.
    is_unique: bool,
    facts: Facts,
    media_length: Option<f64>,
}

impl<'a> Opener<'a> {
    pub fn new(home: &'a Home, options: Options) -> Self {
        Self { home, options, encoding: None, language: None, stored_width: None }
    }

    /// From the best track, else from the cache. None if there is neither.
    pub fn open(&self, cache: &mut Cache, video: &Video, media_length: Option<f64>) -> anyhow::Result<Option<Opened>> {
        let (info, unread) = match video.info.as_deref().map(Info::read).transpose() {
            // It holds the length that shows a cut, so only a file that is not checked can do without it.
            Err(error) if media_length.is_some() => return Err(error),
            Err(error) => (Info::default(), Some(format!("Not used: {error:#}."))),
            Ok(info) => (info.unwrap_or_default(), None),
        };
        let id = video.id.clone().or_else(|| info.id.clone());
        let is_unique = id.is_some();
        let subject =
            Subject { id: id.unwrap_or_else(|| file_name(&video.base)), is_unique, facts: info.facts(), media_length };

        let opened = match &video.chosen_track {
            Some(path) => {
                let mut open = || self.open_track(cache, &subject, path, read_input(path)?);
                Some(open().with_context(|| shown(path))?)
            }
            None => self.open_best_track(cache, &subject, video, info.language.as_deref())?,
        };
        let opened = match opened {
            None if self.options.use_cache => self.look_up(cache, subject)?,
            opened => opened,
        };
        Ok(opened.map(|mut opened| {
            opened.answer.notes.extend(unread);
            Opened { media: video.media.clone(), media_length, chapters: info.chapters.unwrap_or_default(), ..opened }
        }))
    }

    fn open_best_track(
        &self,
        cache: &mut Cache,
        subject: &Subject,
        video: &Video,
        spoken: Option<&str>,
    ) -> anyhow::Result<Option<Opened>> {
        let sidecars = Sidecars::of(&video.base).ok();
        for path in tracks::ranked(&video.tracks, spoken) {
            let bytes = read_input(path).with_context(|| shown(path))?;
            if bytes.starts_with(OWN_JSON) || sidecars.as_ref().is_some_and(|sidecars| sidecars.wrote(path, &bytes)) {
                continue;
            }
            let is_other_data = |error: &anyhow::Error| {
                tracks::is_doubtful(path) && !matches!(error.downcast_ref(), Some(ReadError::Damaged { .. }))
            };
            match self.open_track(cache, subject, path, bytes) {
                Err(error) if is_other_data(&error) => {}
                opened => return opened.map(Some).with_context(|| shown(path)),
            }
        }
        Ok(None)
    }

    /// The track is parsed only if the cache lacks a half.
    fn open_track(&self, cache: &mut Cache, subject: &Subject, path: &Path, bytes: Vec<u8>) -> anyhow::Result<Opened> {
        let language_hint = name::parse(&file_name(path)).language;
        let source = Source { bytes, encoding: self.encoding, language: self.language, language_hint };
        let job = Job::new(self.home, &source, self.options.clone());
        let (id, facts) = (subject.id.clone(), subject.facts.clone());
        let answer = match subject.is_unique {
            true => job.recall(cache, id, facts),
            false => job.recall_by_stem(cache, id, facts, subject.media_length),
        };
        let reading = (!answer.cached).then(|| source.read()).transpose()?;

        let spoken = spoken(reading.as_ref().map_or(answer.words(), |reading| &reading.track.words));
        let own = Facts { spoken, ..Facts::default() };
        let mut known = if subject.is_unique { answer.facts.clone() } else { subject.facts.clone() };
        known.fill_from(own.clone());

        let opened = match reading {
            _ if !subject.is_cut_from(&known) => {
                Opened { pending: reading.map(|reading| (job, reading)), ..Opened::of(answer) }
            }
            Some(reading) if tracks::may_be_cut(path) && !subject.is_cut_from(&own) => {
                let answer = job.recall_for_cut(cache, &subject.id, subject.facts.clone());
                Opened { is_cut: true, pending: Some((job, reading)), ..Opened::of(answer) }
            }
            _ => subject.already_cut(known),
        };
        Ok(Opened { track: Some(path.to_owned()), ..opened })
    }

    fn look_up(&self, cache: &mut Cache, subject: Subject) -> anyhow::Result<Option<Opened>> {
        let wanted = Wanted { segments: true, captions: true, track_label: None, width: self.stored_width };
        let found = Answer::look_up(cache, self.home, &subject.id, wanted)?;
        Ok(found.filter(|answer| subject.may_be(&answer.facts)).map(|mut answer| {
            answer.facts.fill_from(subject.facts.clone());
            if subject.is_cut_from(&answer.facts) { subject.already_cut(answer.facts) } else { Opened::of(answer) }
        }))
    }
}

impl Subject {
    fn may_be(&self, stored: &Facts) -> bool {
        self.is_unique || !self.media_length.is_some_and(|length| stored.is_shorter_than(length))
    }

    fn is_cut_from(&self, video: &Facts) -> bool {
        self.media_length.is_some_and(|length| video.is_longer_than(length))
    }

    fn already_cut(&self, facts: Facts) -> Opened {
        Opened { is_cut: true, ..Opened::of(Answer::new(self.id.clone(), facts)) }
    }
}
