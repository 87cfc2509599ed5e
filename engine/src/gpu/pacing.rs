//! Cuts a forward pass into submissions short enough to leave room for the video's frames.

use std::ops::Range;
use std::time::Duration;

/// A frame lasts 16 ms. This leaves a margin under half of that.
const TARGET: Duration = Duration::from_millis(5);
/// Assumed until one is measured: a weak integrated GPU.
const FIRST_FLOPS_PER_SECOND: f64 = 2e11;
/// Waiting for another program's turn takes as long for any size, and must not shrink submissions without end.
const MAX_SLOWDOWN: f64 = 4.0;
pub const MAX_PIECES: usize = 256;

/// A dispatch's size.
#[derive(Clone, Copy)]
pub struct Load {
    pub groups: u32,
    pub flops: u64,
    /// Attention does fewer FLOPs a second than a GEMM, so each has a speed of its own.
    pub is_attention: bool,
}

/// Some row groups of one dispatch.
#[derive(Debug, PartialEq)]
pub struct Piece {
    pub dispatch: usize,
    pub groups: Range<u32>,
}

/// The seconds that a submission should spend in GEMMs, and in attention.
pub type Forecast = [f64; 2];

/// What the GPU has been seen to do.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    flops_per_second: [f64; 2],
    best: [f64; 2],
    pub longest: Duration,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            flops_per_second: [FIRST_FLOPS_PER_SECOND; 2],
            best: [FIRST_FLOPS_PER_SECOND; 2],
            longest: Duration::ZERO,
        }
    }
}

impl Pace {
    pub(super) fn record(&mut self, forecast: Forecast, took: Duration) {
        let expected: f64 = forecast.iter().sum();
        // Quick to slow down and slow to speed up: a long submission drops a frame, a short one costs little.
        let surprise = (expected / took.as_secs_f64().max(1e-5)).clamp(0.5, 1.25);
        for (kind, seconds) in forecast.into_iter().enumerate().filter(|(_, seconds)| *seconds > 0.0) {
            let speed = self.flops_per_second[kind] * surprise.powf(seconds / expected);
            self.best[kind] = self.best[kind].max(speed);
            self.flops_per_second[kind] = speed.max(self.best[kind] / MAX_SLOWDOWN);
        }
        self.longest = self.longest.max(took);
    }

    /// The submission that follows `last`. Empty at the end.
    pub(super) fn next(&self, loads: &[Load], last: Option<&Piece>) -> (Vec<Piece>, Forecast) {
        let budget = TARGET.as_secs_f64();
        let (mut dispatch, mut first) = last.map_or((0, 0), |last| (last.dispatch, last.groups.end));
        let (mut pieces, mut forecast) = (Vec::new(), [0.0; 2]);
        while let Some(load) = loads.get(dispatch).filter(|_| pieces.len() < MAX_PIECES) {
            let (kind, left) = (usize::from(load.is_attention), load.groups - first);
            let per_group = load.flops as f64 / self.flops_per_second[kind] / f64::from(load.groups);
            let (so_far, work) = (forecast[0] + forecast[1], per_group * f64::from(left));
            // A cut dispatch fills the GPU less well, so only one that is too long on its own is cut, evenly.
            if so_far > 0.0 && so_far + work > budget {
                break;
            }
            let count = left.div_ceil((work / budget).ceil().max(1.0) as u32);
            pieces.extend((count > 0).then_some(Piece { dispatch, groups: first..first + count }));
            forecast[kind] += per_group * f64::from(count);
            if count < left {
                break;
            }
            (dispatch, first) = (dispatch + 1, 0);
        }
        (pieces, forecast)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Plays base's layers on a GPU of these speeds, with two submissions in flight. Gives each one's seconds.
    fn play(pace: &mut Pace, speeds: [f64; 2], latency: f64) -> Vec<f64> {
        let load =
            |groups, gigaflops: f64, is_attention| Load { groups, flops: (gigaflops * 1e9) as u64, is_attention };
        let (norm, gemm) = (load(2048, 0.0, false), |gigaflops| load(32, gigaflops, false));
        let layer = |at| {
            [
                norm,
                gemm(7.2),
                load(64, if at % 3 == 0 { 12.9 } else { 0.8 }, true),
                gemm(2.4),
                norm,
                gemm(7.2),
                gemm(3.6),
            ]
        };
        let loads = Vec::from_iter((0..22).flat_map(layer));
        let (mut done, mut times, mut in_flight) = (Vec::<Piece>::new(), Vec::new(), None);
        loop {
            let (pieces, forecast) = pace.next(&loads, done.last());
            if pieces.is_empty() {
                break;
            }
            let seconds = |piece: &Piece| {
                let Load { groups, flops, is_attention } = loads[piece.dispatch];
                flops as f64 * piece.groups.len() as f64 / f64::from(groups) / speeds[usize::from(is_attention)]
            };
            let took = latency + pieces.iter().map(seconds).sum::<f64>();
            if let Some((forecast, took)) = in_flight.replace((forecast, took)) {
                pace.record(forecast, Duration::from_secs_f64(took));
            }
            times.push(took);
            done.extend(pieces);
        }
        let ran = done.iter().flat_map(|piece| piece.groups.clone().map(|group| (piece.dispatch, group)));
        assert!(ran.eq(loads.iter().enumerate().flat_map(|(at, load)| (0..load.groups).map(move |group| (at, group)))));
        times
    }

    #[test]
    fn every_group_runs_once_in_submissions_that_are_short_but_not_tiny() {
        for speeds in [[3e11, 2e11], [2e12, 2e12], [6e12, 1e12], [4e13, 1e13]] {
            let mut pace = Pace::default();
            let passes = [(); 3].map(|()| play(&mut pace, speeds, 0.0));
            let longest = passes.iter().flatten().copied().fold(0.0, f64::max);
            let mean = passes[2].iter().sum::<f64>() / passes[2].len() as f64;
            assert!(longest < 0.008 && mean > 0.0025, "{speeds:?}: longest {longest} s, mean {mean} s");
        }
    }

    #[test]
    fn waiting_for_a_turn_does_not_shrink_submissions_without_end() {
        let mut pace = Pace::default();
        let alone = [(); 2].map(|()| play(&mut pace, [6e12, 3e12], 0.0).len())[1];
        assert!(play(&mut pace, [6e12, 3e12], 0.008).len() < 6 * alone);
    }
}
