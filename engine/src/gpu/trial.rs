//! Checks kernels against their twins on this adapter, and finds the tiling that it runs fastest.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use skipline_models::{Activation, Encoder, Step, Tensor};

use super::{Gpu, GpuModel};
use crate::kernels::Tiling;
use crate::seeded::{Seeded, heads};
use crate::{Disagreement, Error, Program, twin};

const VOCABULARY: usize = 256;
/// Shorter in tests, which have only a software adapter.
const WINDOW: usize = if cfg!(test) { 256 } else { 2048 };

/// Runs a small encoder that uses every kernel.
pub fn self_test(gpu: &Arc<Gpu>, tiling: Tiling) -> Result<(), Error> {
    Trial::new(Seeded::new(0).modern_bert(128, 192, 2))?.checked(gpu, tiling).map(drop)
}

/// The GEMM is chosen first, then attention. Drivers overclaim matrix units, so each candidate is checked first.
/// `width` is that of the timed layers. `sound` replaces a device that a candidate has made fail.
pub fn fastest_tiling(
    mut gpu: Arc<Gpu>,
    width: usize,
    sound: impl Fn(&Arc<Gpu>) -> Result<Arc<Gpu>, Error>,
) -> Result<Tiling, Error> {
    let (mut seeded, mut best) = (Seeded::new(0), Tiling::PORTABLE);
    let mut trial = |steps: &dyn Fn(&mut Seeded) -> Vec<Step>| {
        let mut steps = steps(&mut seeded);
        // Few columns out, so that reading back is no part of the time.
        steps.push(Step::Dense { linear: seeded.linear(width, 32), activation: Activation::None });
        Trial::new(seeded.encoder(VOCABULARY, width, WINDOW, steps))
    };
    let (gemms, attentions) = (gpu.gemm_tilings(), gpu.attention_tilings());
    let mut fastest = |trial: Trial, candidates: Vec<Tiling>| {
        let times = candidates.into_iter().map(|tiling| {
            let time = sound(&gpu).and_then(|sound| {
                gpu = sound;
                trial.time(&gpu, tiling)
            });
            log::info!("{tiling:?}: {time:?}");
            time.map(|time| (time, tiling))
        });
        let best = times.min_by_key(|timed| timed.as_ref().map_or(Duration::MAX, |(time, _)| *time));
        best.expect("the portable tiling is always a candidate").map(|(_, tiling)| tiling)
    };
    let feed_forward = trial(&|seeded| vec![seeded.gated(width, width / 2 * 3); 2])?;
    best = fastest(feed_forward, gemms.into_iter().map(|gemm| Tiling { gemm, ..best }).collect())?;
    let attention = trial(&|seeded| {
        Vec::from([None, Some(64)].map(|reach| seeded.attention(width, None, heads(64, reach, None))))
    })?;
    fastest(attention, attentions.into_iter().map(|attention| Tiling { attention, ..best }).collect())
}

struct Trial {
    program: Program,
    ids: Vec<u32>,
    expected: Tensor,
    whole_window: OnceCell<Tensor>,
}

impl Trial {
    fn new(encoder: Encoder) -> Result<Self, Error> {
        let ids = Seeded::new(1).ids(WINDOW, VOCABULARY);
        let expected = twin::forward(&encoder, &Self::awkward(&ids));
        Ok(Self {
            program: Program::compile(&encoder).map_err(|why| Error::Gpu(why.into()))?,
            ids,
            expected,
            whole_window: OnceCell::new(),
        })
    }

    fn awkward(ids: &[u32]) -> [&[u32]; 2] {
        [&ids[..3], &ids[3..134]]
    }

    fn checked(&self, gpu: &Arc<Gpu>, tiling: Tiling) -> Result<GpuModel, Error> {
        let mut model = GpuModel::new(Arc::clone(gpu), &self.program, tiling)?;
        let found = model.run(&Self::awkward(&self.ids), &AtomicBool::new(false))?;
        Disagreement::between(&found, &self.expected).check_kernels()?;
        Ok(model)
    }

    /// A race shows only on a full GPU, so the timed runs must agree too, with the first candidate's.
    fn time(&self, gpu: &Arc<Gpu>, tiling: Tiling) -> Result<Duration, Error> {
        let (mut model, mut best) = (self.checked(gpu, tiling)?, Duration::MAX);
        // The first runs raise the clocks and let the submissions grow.
        for _ in 0..6 {
            let began = Instant::now();
            let found = model.run(&[&self.ids], &AtomicBool::new(false))?;
            best = best.min(began.elapsed());
            Disagreement::between(&found, self.whole_window.get_or_init(|| found.clone())).check_kernels()?;
        }
        Ok(best)
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::GpuOptions;

    #[test]
    fn a_candidate_that_loses_the_device_rules_out_only_itself() {
        let open = || Arc::new(Gpu::open(GpuOptions { software: true, baseline: true }).unwrap().unwrap());
        let (gpu, candidates) = (open(), Cell::new(0));
        let gemms = gpu.gemm_tilings();
        let only_the_last_gemm_works = |gpu: &Arc<Gpu>| {
            let gpu = if gpu.check().is_ok() { Arc::clone(gpu) } else { open() };
            if candidates.replace(candidates.get() + 1) + 1 < gemms.len() {
                gpu.lose();
            }
            Ok(gpu)
        };
        assert_eq!(Some(&fastest_tiling(gpu, 64, only_the_last_gemm_works).unwrap().gemm), gemms.last());
    }
}
