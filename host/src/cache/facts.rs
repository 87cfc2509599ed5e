//! What is known of a video apart from its analysis.

/// Sites round a video's length, and containers differ by a few frames.
const DURATION_SLACK: f64 = 2.0;
/// A last caption often outlasts the video.
const SPOKEN_SLACK: f64 = 10.0;
/// The seconds by which a file may outlast the length that was stored for it, or else its last word.
const ROUNDING: f64 = 1.0;
const SILENT_ENDING: f64 = 60.0;

/// A missing field keeps its stored value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Facts {
    pub title: Option<String>,
    pub channel: Option<String>,
    /// The length as published.
    pub duration: Option<f64>,
    /// The end of the last word.
    pub spoken: f64,
}

impl Facts {
    pub fn length(&self) -> f64 {
        self.duration.unwrap_or(self.spoken)
    }

    /// Whether a media file of this many seconds must have been cut.
    pub fn is_longer_than(&self, media: f64) -> bool {
        media < self.duration.map_or(self.spoken - SPOKEN_SLACK, |duration| duration - DURATION_SLACK)
    }

    /// Whether a media file of this many seconds must be another video, if only its stem ties it to this one.
    /// Many files are called `01` or `video`. A shorter one counts as cut, so it is not skipped either.
    pub fn is_shorter_than(&self, media: f64) -> bool {
        media > self.duration.map_or(self.spoken + SILENT_ENDING, |duration| duration + ROUNDING)
    }

    pub fn fill_from(&mut self, stored: Self) {
        self.title = self.title.take().or(stored.title);
        self.channel = self.channel.take().or(stored.channel);
        self.duration = self.duration.or(stored.duration);
        self.spoken = self.spoken.max(stored.spoken);
    }
}
