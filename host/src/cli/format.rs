//! The forms in which an analysis is printed.

use std::path;

use anyhow::{Context, bail};
use clap::ValueEnum;
use serde::Serialize;
use skipline_captions::{Cue, Word, write};

use super::timeline;
use crate::analysis::{Analysis, CUT_SUFFIX, Reason, seconds};
use crate::archive::Opened;
use crate::export::{self, Cuts};
use crate::sponsor::Probabilities;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    /// Captions, a timeline and the segments, for a person
    Text,
    /// One object a line
    Json,
    /// The captions as WebVTT
    Vtt,
    /// The captions as SubRip
    Srt,
    /// The segments as SponsorBlock's API gives them
    Sponsorblock,
    /// The sponsor reads as Kodi's commercial breaks
    Edl,
    /// Chapters as ffmpeg's metadata
    Chapters,
    /// The parts to keep, for ffmpeg; with --output, captions that match go beside it
    Ffconcat,
    /// What is said, without the sponsor reads
    Transcript,
}

/// What is asked for on top of a format.
#[derive(Clone, Copy, Default)]
pub struct Extras {
    /// For JSON.
    pub probabilities: bool,
    /// Subtitles are for the video without its reads.
    pub cut: bool,
}

impl Format {
    /// Whether the results of several videos can follow each other in one file.
    pub fn holds_many(self) -> bool {
        matches!(self, Self::Text | Self::Json)
    }

    pub fn is_subtitles(self) -> bool {
        matches!(self, Self::Vtt | Self::Srt)
    }

    /// Whether a program will jump or cut a media file by it.
    pub fn is_for_media(self) -> bool {
        matches!(self, Self::Edl | Self::Chapters | Self::Ffconcat)
    }

    /// After a video's stem. Kodi would take a `.txt` for subtitles.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Text => ".timeline",
            Self::Json => ".skipline.json",
            Self::Vtt => ".vtt",
            Self::Srt => ".srt",
            Self::Sponsorblock => ".sponsorblock.json",
            Self::Edl => ".edl",
            Self::Chapters => ".ffmeta",
            Self::Ffconcat => ".ffconcat",
            Self::Transcript => ".transcript",
        }
    }

    /// Of a file that was cut, there is only the reason, and any captions that were cut with it.
    pub fn suits_cut_file(self, opened: &Opened) -> bool {
        self.holds_many() || (opened.cues().is_some() && (self.is_subtitles() || self == Self::Transcript))
    }

    pub fn render(self, opened: &Opened, analysis: &Analysis, extras: Extras) -> anyhow::Result<String> {
        if opened.is_cut && !self.suits_cut_file(opened) {
            bail!(Reason::already_cut().message);
        }
        let cuts = Cuts::of(&analysis.segments);
        let subtitles = |write: fn(&[Cue]) -> String| {
            let cues = opened.cues().context("no captions are stored for this video")?;
            anyhow::Ok(if extras.cut { write(&cuts.retimed(cues)) } else { write(cues) })
        };
        Ok(match self {
            Self::Text => timeline::render(analysis),
            Self::Json => json(opened, analysis, extras.probabilities)?,
            Self::Vtt => subtitles(write::vtt)?,
            Self::Srt => subtitles(write::srt)?,
            Self::Sponsorblock => export::sponsorblock(&analysis.video_id, &analysis.segments, opened.length()),
            Self::Edl => export::edl(&cuts),
            Self::Chapters => {
                export::ffmetadata(&analysis.segments, &opened.chapters, opened.length().unwrap_or(analysis.duration))
            }
            Self::Ffconcat => {
                let media = opened.media.as_ref().context("no media file was found to cut: name it with --media")?;
                export::ffconcat(&cuts, &path::absolute(media)?, opened.media_length)?
            }
            Self::Transcript => export::transcript(opened.words(), &cuts),
        })
    }
}

/// Players do not take these for the whole video's, and do take them for a cut that is named `STEM (cut)`.
pub fn cut_captions_suffix() -> String {
    format!("{CUT_SUFFIX}{}", Format::Srt.suffix())
}

fn json(opened: &Opened, analysis: &Analysis, with_words: bool) -> serde_json::Result<String> {
    #[derive(Serialize)]
    struct Line<'a> {
        #[serde(flatten)]
        analysis: &'a Analysis,
        #[serde(skip_serializing_if = "Option::is_none")]
        words: Option<Vec<WordRow<'a>>>,
    }
    let rows =
        || opened.answer.scores().map(|scores| word_rows(&scores.words, &scores.probabilities)).unwrap_or_default();
    Ok(serde_json::to_string(&Line { analysis, words: with_words.then(rows) })? + "\n")
}

#[derive(Serialize)]
struct WordRow<'a> {
    text: &'a str,
    start: f64,
    probabilities: Probabilities,
}

fn word_rows<'a>(words: &'a [Word], probabilities: &[Probabilities]) -> Vec<WordRow<'a>> {
    let row = |(word, probabilities): (&'a Word, &Probabilities)| WordRow {
        text: &word.text,
        start: seconds(word.start),
        probabilities: probabilities.map(|probability| (probability * 1e5).round() / 1e5),
    };
    words.iter().zip(probabilities).map(row).collect()
}
