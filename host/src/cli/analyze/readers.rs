//! Opens videos on other threads, so that the models never wait for a disk, ffprobe or a parser.

use std::sync::mpsc;
use std::thread;

use anyhow::{Context, anyhow};

use crate::archive::{Lengths, Opened, Opener, Video};
use crate::cache::{Cache, Privacy};
use crate::files::shown;

const MOST_THREADS: usize = 4;

pub struct Readers<'a> {
    pub opener: Opener<'a>,
    pub lengths: Lengths,
    /// Else a caption file that is named by itself is taken as it is, whatever lies beside it.
    pub measures_all: bool,
}

type Outcome = anyhow::Result<Option<Opened>>;

impl Readers<'_> {
    /// Calls `take` in order, and stops at its first error. A folder that could not be listed comes as no video.
    pub fn for_each(
        &self,
        videos: &[anyhow::Result<Video>],
        mut take: impl FnMut(Option<&Video>, Outcome) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS).min(videos.len());
        thread::scope(|scope| {
            // Each thread takes every nth video and stays at most two ahead, so the order is kept and memory bounded.
            let start = |first| {
                let (sender, receiver) = mpsc::sync_channel(1);
                scope.spawn(move || {
                    let mut cache = Cache::new(self.opener.home, Privacy::Normal);
                    let mut own = videos.iter().skip(first).step_by(threads);
                    own.all(|video| sender.send(self.open(&mut cache, video)).is_ok())
                });
                receiver
            };
            let receivers = Vec::from_iter((0..threads).map(start));
            let mut turns = videos.iter().zip(receivers.iter().cycle());
            turns.try_for_each(|(video, receiver)| take(video.as_ref().ok(), receiver.recv()?))
        })
    }

    fn open(&self, cache: &mut Cache, video: &anyhow::Result<Video>) -> Outcome {
        let video = video.as_ref().map_err(|error| anyhow!("{error:#}"))?;
        let media = video.media.as_ref().filter(|_| self.measures_all || video.chosen_track.is_none());
        let length = media.map(|media| self.lengths.of(media).with_context(|| shown(media))).transpose()?;
        let mut opened = self.opener.open(cache, video, length.and_then(Result::ok))?;
        if let Some((opened, Err(why))) = opened.as_mut().zip(length) {
            opened.answer.notes.push(why.to_owned());
        }
        Ok(opened)
    }
}
