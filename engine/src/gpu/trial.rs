//! Checks kernels against their twins on this adapter, and finds the tiling that it runs fastest.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use skipline_models::{Activation, Encoder, Step, Tensor};

use super::{Gpu, GpuModel};
use crate::kernels::Tiling;
use crate::seeded::{Seeded, heads};
use crate::{Disagreement, Error, Program, twin};

const VOCABULARY: usize = 256;
const WINDOW: usize = 2048;

/// Runs a small encoder that uses every kernel.
pub fn self_test(gpu: &Arc<Gpu>, tiling: Tiling) -> Result<(), Error> {
    Trial::new(Seeded::new(0).modern_bert(128, 192, 2))?.checked(gpu, tiling).map(drop)
}

/// The GEMM is chosen first, then attention. Drivers overclaim matrix units, so each candidate is checked first.
pub fn fastest_tiling(gpu: &Arc<Gpu>) -> Result<Tiling, Error> {
    let (mut seeded, mut best) = (Seeded::new(0), Tiling::PORTABLE);
    // Its timings would say nothing, and take minutes.
    if gpu.is_software() {
        return Ok(best);
    }
    let mut trial = |steps: &dyn Fn(&mut Seeded) -> Vec<Step>| {
        let mut steps = steps(&mut seeded);
        // Four columns out, so that reading back is no part of the time.
        steps.push(Step::Dense { linear: seeded.linear(768, 4), activation: Activation::None });
        Trial::new(seeded.encoder(VOCABULARY, 768, WINDOW, steps))
    };
    let gemms = gpu.gemm_tilings().into_iter().map(|gemm| Tiling { gemm, ..best });
    best = trial(&|seeded| vec![seeded.gated(768, 1152); 2])?.fastest(gpu, gemms)?;
    let attentions = gpu.attention_tilings().into_iter().map(|attention| Tiling { attention, ..best });
    trial(&|seeded| Vec::from([None, Some(64)].map(|reach| seeded.attention(768, None, heads(64, reach, None)))))?
        .fastest(gpu, attentions)
}

struct Trial {
    program: Program,
    ids: Vec<u32>,
    expected: Tensor,
}

impl Trial {
    fn new(encoder: Encoder) -> Result<Self, Error> {
        let ids = Seeded::new(1).ids(WINDOW, VOCABULARY);
        let expected = twin::forward(&encoder, &Self::awkward(&ids));
        Ok(Self { program: Program::compile(&encoder).map_err(|why| Error::Gpu(why.into()))?, ids, expected })
    }

    fn awkward(ids: &[u32]) -> [&[u32]; 2] {
        [&ids[..3], &ids[3..134]]
    }

    fn checked(&self, gpu: &Arc<Gpu>, tiling: Tiling) -> Result<GpuModel, Error> {
        let mut model = GpuModel::new(Arc::clone(gpu), &self.program, tiling)?;
        let found = model.run(&Self::awkward(&self.ids), &AtomicBool::new(false))?;
        Disagreement::between(&found, &self.expected).check("the GPU fails the kernels' self-test")?;
        Ok(model)
    }

    fn time(&self, gpu: &Arc<Gpu>, tiling: Tiling) -> Result<Duration, Error> {
        let (mut model, mut best) = (self.checked(gpu, tiling)?, Duration::MAX);
        // The first runs raise the clocks and let the submissions grow.
        for _ in 0..4 {
            let began = Instant::now();
            model.run(&[&self.ids], &AtomicBool::new(false))?;
            best = best.min(began.elapsed());
        }
        Ok(best)
    }

    fn fastest(&self, gpu: &Arc<Gpu>, candidates: impl Iterator<Item = Tiling>) -> Result<Tiling, Error> {
        let times = candidates.map(|tiling| (self.time(gpu, tiling), tiling));
        let times = times.inspect(|(time, tiling)| log::info!("{tiling}: {time:?}"));
        let best = times.min_by_key(|(time, _)| time.as_ref().copied().unwrap_or(Duration::MAX));
        best.map_or(Ok(Tiling::PORTABLE), |(time, tiling)| time.map(|_| tiling))
    }
}
