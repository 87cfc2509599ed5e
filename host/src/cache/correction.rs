//! What a viewer can say about a video's segments, and what follows from it.
//!
//! A correction names a stretch of time, not a detected segment, so it still holds when another
//! model or sensitivity draws the edges elsewhere.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::analysis::{Category, Segment, millis, seconds};

/// What is left of a trimmed segment is dropped if it has fewer seconds than this.
const SHORTEST_REMAINDER: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Span {
    pub start: f64,
    pub end: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Correction {
    /// New edges, or a new category, for a segment.
    Move {
        from: Span,
        to: Span,
        category: Category,
    },
    /// Not a sponsor.
    Reject {
        span: Span,
    },
    Add {
        span: Span,
        category: Category,
    },
    /// Take back every correction of this video.
    Reset,
}

impl Span {
    fn is_valid(self) -> bool {
        0.0 <= self.start && millis(self.start) < millis(self.end) && self.end <= seconds(u32::MAX)
    }
}

impl Correction {
    /// Whether each span starts at 0 or later and ends after its start.
    pub fn is_valid(&self) -> bool {
        match *self {
            Self::Move { from, to, .. } => from.is_valid() && to.is_valid(),
            Self::Reject { span } | Self::Add { span, .. } => span.is_valid(),
            Self::Reset => true,
        }
    }

    /// Keeps `segments` in order. `opening` gives the first words of a span.
    pub fn apply(&self, segments: &mut Vec<Segment>, opening: impl Fn(Span) -> String) {
        let (erased, added) = match *self {
            Self::Move { from, to, category } => (Some(from), Some((to, category))),
            Self::Reject { span } => (Some(span), None),
            Self::Add { span, category } => (None, Some((span, category))),
            Self::Reset => (None, None),
        };
        for span in erased.into_iter().chain(added.map(|(span, _)| span)) {
            *segments = segments.drain(..).flat_map(|segment| erase(segment, span, &opening)).collect();
        }
        if let Some((span @ Span { start, end }, category)) = added {
            let place = segments.partition_point(|segment| segment.start < start);
            segments
                .insert(place, Segment { category, start, end, score: 1.0, confident: true, opening: opening(span) });
        }
    }
}

/// A segment that lies half or more in `span` is the one that the viewer meant, and goes whole.
/// Any other loses only the overlap.
fn erase(segment: Segment, span: Span, opening: impl Fn(Span) -> String) -> Vec<Segment> {
    let overlap = segment.end.min(span.end) - segment.start.max(span.start);
    if overlap <= 0.0 {
        return vec![segment];
    }
    if 2.0 * overlap >= segment.end - segment.start {
        return Vec::new();
    }
    [Span { start: segment.start, end: span.start }, Span { start: span.end, end: segment.end }]
        .into_iter()
        .filter(|rest| rest.end - rest.start >= SHORTEST_REMAINDER)
        .map(|rest| Segment { start: rest.start, end: rest.end, opening: opening(rest), ..segment.clone() })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn span(start: f64, end: f64) -> Span {
        Span { start, end }
    }

    fn corrected(detected: &[(f64, f64)], corrections: &[Correction]) -> Vec<(f64, f64)> {
        let category = Category::Sponsor;
        let segment =
            |&(start, end): &_| Segment { category, start, end, score: 0.8, confident: false, opening: "".into() };
        let mut segments = detected.iter().map(segment).collect();
        corrections.iter().for_each(|correction| correction.apply(&mut segments, |_| String::new()));
        segments.iter().map(|segment| (segment.start, segment.end)).collect()
    }

    #[test]
    fn a_rejection_holds_when_another_model_moves_the_edges() {
        let reject = [Correction::Reject { span: span(60.0, 120.0) }];
        assert_eq!(corrected(&[(60.0, 120.0), (300.0, 330.0)], &reject), [(300.0, 330.0)]);
        assert_eq!(corrected(&[(55.0, 126.0)], &reject), []);
        assert_eq!(corrected(&[(59.5, 400.0)], &reject), [(120.0, 400.0)]);
        assert_eq!(corrected(&[(10.0, 60.0)], &reject), [(10.0, 60.0)]);
    }

    #[test]
    fn moved_edges_hold_whatever_is_detected() {
        let moved = [Correction::Move { from: span(60.0, 120.0), to: span(65.0, 80.0), category: Category::Sponsor }];
        for detected in [&[(60.0, 120.0)][..], &[(57.0, 125.0)], &[(61.0, 90.0), (95.0, 119.0)], &[]] {
            assert_eq!(corrected(detected, &moved), [(65.0, 80.0)]);
        }
    }

    #[test]
    fn the_later_correction_wins() {
        let add = Correction::Add { span: span(10.0, 20.0), category: Category::Selfpromo };
        let reject = Correction::Reject { span: span(10.0, 20.0) };
        assert_eq!(corrected(&[(50.0, 60.0)], &[add, reject]), [(50.0, 60.0)]);
        assert_eq!(corrected(&[(50.0, 60.0)], &[reject, add, add]), [(10.0, 20.0), (50.0, 60.0)]);
    }

    #[test]
    fn empty_backward_and_endless_spans_are_not_valid() {
        for bad in [span(5.0, 5.0), span(6.0, 5.0), span(-1.0, 5.0), span(0.0, 1e300), span(f64::NAN, 1.0)] {
            assert!(!Correction::Reject { span: bad }.is_valid(), "{bad:?}");
        }
    }
}
