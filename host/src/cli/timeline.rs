//! An analysis as text for a person.

use std::fmt::{self, Write};

use crate::analysis::{Analysis, Caption, Category, ReasonCode, Segment};

const BAR_CELLS: usize = 60;

pub fn render(analysis: &Analysis) -> String {
    let mut text = String::new();
    write(&mut text, analysis).expect("a string can be written to");
    // Captions come from strangers, and a terminal obeys control characters.
    text.replace(|character: char| character.is_control() && character != '\n', "\u{fffd}")
}

/// The segments come last, where a long video leaves them on screen.
fn write(out: &mut String, analysis: &Analysis) -> fmt::Result {
    let end = clock(analysis.duration);
    for caption in &analysis.captions {
        let mark = segment_over(caption, &analysis.segments).map_or(' ', symbol);
        for (at, line) in caption.lines.iter().enumerate() {
            let time = if at == 0 { clock(caption.start) } else { String::new() };
            writeln!(out, "{time:>width$} {mark} {line}", width = end.len())?;
        }
    }

    writeln!(out, "\n{}: {} captions{}", analysis.video_id, analysis.captions.len(), provenance(analysis))?;
    if let Some(reason) = &analysis.reason {
        return writeln!(out, "No segments. {}", reason.message);
    }
    writeln!(out, "\n0:00 {} {end}\n", bar(analysis))?;
    for segment in &analysis.segments {
        let (name, action) = match segment.category {
            Category::Sponsor if segment.confident => ("sponsor", "skipped"),
            Category::Sponsor => ("sponsor", "unsure, so only offered"),
            Category::Selfpromo => ("self-promotion", "only marked"),
        };
        let (from, to) = (clock(segment.start), clock(segment.end));
        writeln!(out, "{} {from} to {to}  {name}, score {:.2}, {action}", symbol(segment), segment.score)?;
        writeln!(out, "  \"{} …\"\n", segment.opening)?;
    }
    match saved(&analysis.segments) {
        _ if analysis.segments.is_empty() => writeln!(out, "No sponsor reads found."),
        0.0 => writeln!(out, "Nothing is skipped."),
        saved => writeln!(out, "Time saved: {} of {end}.", clock(saved.round())),
    }
}

/// One video of an archive.
pub fn line(analysis: &Analysis, name: &str) -> String {
    let outcome = match analysis.reason.as_ref().map(|reason| reason.code) {
        Some(ReasonCode::TooShort) => "too short".into(),
        Some(ReasonCode::NotEnglish) => "not English".into(),
        Some(ReasonCode::AlreadyCut) => "already cut".into(),
        None if analysis.model.is_none() => "not searched".into(),
        None if saved(&analysis.segments) == 0.0 => "nothing to skip".into(),
        None => format!("{} skipped", clock(saved(&analysis.segments).round())),
    };
    format!("{outcome:>15}  {name}\n")
}

pub fn saved(segments: &[Segment]) -> f64 {
    let skipped = segments.iter().filter(|segment| segment.is_skipped_by_default());
    skipped.map(|segment| segment.end - segment.start).sum()
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn provenance(analysis: &Analysis) -> String {
    let place = analysis.adapter.as_deref().unwrap_or("the CPU");
    let detector = analysis.model.as_ref().map(|model| format!(", {model} detector on {place}")).unwrap_or_default();
    detector + if analysis.cached { ", from the cache" } else { "" }
}

fn bar(analysis: &Analysis) -> String {
    let cell = analysis.duration / BAR_CELLS as f64;
    let touching = |at: f64| analysis.segments.iter().find(|s| s.start < (at + 1.0) * cell && s.end > at * cell);
    (0..BAR_CELLS).map(|at| touching(at as f64).map_or('─', symbol)).collect()
}

fn segment_over<'a>(caption: &Caption, segments: &'a [Segment]) -> Option<&'a Segment> {
    let middle = (caption.start + caption.end) / 2.0;
    segments[segments.partition_point(|segment| segment.end <= middle)..]
        .first()
        .filter(|segment| segment.start <= middle)
}

fn symbol(segment: &Segment) -> char {
    if segment.is_skipped_by_default() { '█' } else { '░' }
}

pub fn clock(seconds: f64) -> String {
    let seconds = seconds as u64;
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}
