//! Cuts a forward pass into submissions short enough to leave room for the video's frames.

use std::ops::Range;
use std::time::Duration;

/// A frame lasts 16 ms. This leaves a margin under half of that.
const TARGET: Duration = Duration::from_millis(5);
/// Assumed until one is measured: a weak integrated GPU.
const FIRST_FLOPS_PER_SECOND: f64 = 2e11;
pub const MAX_PIECES: usize = 256;

/// A dispatch's size.
#[derive(Clone, Copy)]
pub struct Load {
    pub groups: u32,
    pub flops: u64,
}

/// Some row groups of one dispatch.
#[derive(Debug, PartialEq)]
pub struct Piece {
    pub dispatch: usize,
    pub groups: Range<u32>,
}

/// What the GPU has been seen to do.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    flops_per_second: f64,
    pub submissions: usize,
    pub longest: Duration,
}

impl Default for Pace {
    fn default() -> Self {
        Self { flops_per_second: FIRST_FLOPS_PER_SECOND, submissions: 0, longest: Duration::ZERO }
    }
}

impl Pace {
    pub(super) fn record(&mut self, flops: f64, took: Duration) {
        // Quick to slow down and slow to speed up: a long submission drops a frame, a short one costs little.
        if flops > 0.0 {
            let measured = flops / took.as_secs_f64().max(1e-5);
            self.flops_per_second = measured.clamp(self.flops_per_second / 2.0, self.flops_per_second * 1.5);
        }
        self.submissions += 1;
        self.longest = self.longest.max(took);
    }

    /// The submission that follows `last`, and its FLOPs. Empty at the end.
    pub(super) fn next(&self, loads: &[Load], last: Option<&Piece>) -> (Vec<Piece>, f64) {
        let budget = self.flops_per_second * TARGET.as_secs_f64();
        let (mut dispatch, mut first) = last.map_or((0, 0), |last| (last.dispatch, last.groups.end));
        let (mut pieces, mut flops) = (Vec::new(), 0.0);
        while let Some(load) = loads.get(dispatch).filter(|_| pieces.len() < MAX_PIECES) {
            let (per_group, left) = (load.flops as f64 / f64::from(load.groups), load.groups - first);
            let work = per_group * f64::from(left);
            // A cut dispatch fills the GPU less well, so only one that is too long on its own is cut, evenly.
            if flops > 0.0 && flops + work > budget {
                break;
            }
            let count = left.div_ceil((work / budget).ceil().max(1.0) as u32);
            pieces.extend((count > 0).then_some(Piece { dispatch, groups: first..first + count }));
            flops += per_group * f64::from(count);
            if count < left {
                break;
            }
            (dispatch, first) = (dispatch + 1, 0);
        }
        (pieces, flops)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_group_runs_once_in_order_and_submissions_keep_to_the_budget() {
        let mut random = fastrand::Rng::with_seed(1);
        let load = |_| Load { groups: random.u32(16..64), flops: random.u64(0..4) * random.u64(..2_000_000_000) };
        let loads: Vec<Load> = (0..600).map(load).collect();
        let (pace, mut done) = (Pace::default(), Vec::<Piece>::new());
        loop {
            let (pieces, flops) = pace.next(&loads, done.last());
            if pieces.is_empty() {
                break;
            }
            assert!(flops / FIRST_FLOPS_PER_SECOND < 0.008 && pieces.len() <= MAX_PIECES, "{flops} FLOPs");
            done.extend(pieces);
        }
        let ran = done.iter().flat_map(|piece| piece.groups.clone().map(|group| (piece.dispatch, group)));
        assert!(ran.eq(loads.iter().enumerate().flat_map(|(at, load)| (0..load.groups).map(move |group| (at, group)))));
    }

    #[test]
    fn submissions_follow_the_measured_speed() {
        let loads = [Load { groups: 1000, flops: 1_000_000_000_000 }];
        let mut pace = Pace::default();
        for speed in [8e12, 4e11] {
            (0..20).for_each(|_| pace.record(speed / 100.0, Duration::from_millis(10)));
            let seconds = pace.next(&loads, None).1 / speed;
            assert!((0.004..=0.0051).contains(&seconds), "{seconds} s at {speed}");
        }
    }
}
