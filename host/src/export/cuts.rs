//! The stretches that are jumped or cut by default, and what they do to captions.

use std::ops::Range;

use skipline_captions::{Cue, Millis};

use crate::analysis::{Segment, millis};
use crate::sponsor::TAIL_SECONDS;

/// Less than this between two reads is not worth keeping.
const TOUCHING: Millis = 500;

/// In order, and apart.
pub struct Cuts(Vec<Range<Millis>>);

impl Cuts {
    pub fn of(segments: &[Segment]) -> Self {
        let skipped = segments.iter().filter(|segment| segment.is_skipped_by_default());
        let mut spans = Vec::from_iter(skipped.map(|segment| millis(segment.start)..millis(segment.end)));
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|next, last| {
            let touches = next.start <= last.end.saturating_add(TOUCHING);
            if touches {
                last.end = last.end.max(next.end);
            }
            touches
        });
        Self(spans)
    }

    pub fn spans(&self) -> &[Range<Millis>] {
        &self.0
    }

    /// Whether the word that starts at `said` is a read's. A read ends a fixed time after its last word starts, so
    /// the first word of content can start within it.
    pub fn holds(&self, said: Millis) -> bool {
        let tail_end = said.saturating_add(millis(TAIL_SECONDS));
        self.ending_after(said).first().is_some_and(|span| span.start <= said && tail_end <= span.end)
    }

    /// How much is cut before `time`.
    pub fn before(&self, time: Millis) -> Millis {
        self.0.iter().take_while(|span| span.start < time).map(|span| span.end.min(time) - span.start).sum()
    }

    /// What is left of `0..end`.
    pub fn kept(&self, end: Millis) -> Vec<Range<Millis>> {
        let starts = [0].into_iter().chain(self.0.iter().map(|span| span.end));
        let ends = self.0.iter().map(|span| span.start.min(end)).chain([end]);
        starts.zip(ends).map(|(start, end)| start..end).filter(|part| !part.is_empty()).collect()
    }

    /// The captions of the video once it is cut.
    pub fn retimed(&self, cues: &[Cue]) -> Vec<Cue> {
        let moved = |time| time - self.before(time);
        let retimed = cues.iter().map(|cue| plain(moved(cue.start)..moved(cue.end), self.lines_heard(cue)));
        retimed.flatten().collect()
    }

    /// The captions for a player that jumps. A read's words show only to a viewer who goes back into it.
    pub fn as_played(&self, cues: &[Cue]) -> Vec<Cue> {
        let mut played = Vec::new();
        for cue in cues {
            let (heard, mut from) = (self.lines_heard(cue), cue.start);
            for span in self.ending_after(cue.start).iter().take_while(|span| span.start < cue.end) {
                let inside = span.start.max(from)..span.end.min(cue.end);
                played.extend(plain(from..inside.start, heard.clone()));
                from = inside.end;
                played.extend(plain(inside, cue.lines.clone()));
            }
            played.extend(plain(from..cue.end, heard));
        }
        played
    }

    fn ending_after(&self, time: Millis) -> &[Range<Millis>] {
        &self.0[self.0.partition_point(|span| span.end <= time)..]
    }

    fn lines_heard(&self, cue: &Cue) -> Vec<String> {
        let (mut heard, mut words, mut is_cut) = (String::new(), cue.word_starts.iter().peekable(), false);
        for (place, character) in (0..).zip(cue.lines.join("\n").chars()) {
            while let Some((_, said)) = words.next_if(|(start, _)| *start <= place) {
                is_cut = self.holds(*said);
            }
            if !is_cut || character == '\n' {
                heard.push(character);
            }
        }
        heard.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
    }
}

/// A cue for a subtitle file, which has no word times. None if it would show nothing.
fn plain(time: Range<Millis>, lines: Vec<String>) -> Option<Cue> {
    let shows = !time.is_empty() && !lines.is_empty();
    shows.then_some(Cue { start: time.start, end: time.end, lines, word_starts: Vec::new() })
}
