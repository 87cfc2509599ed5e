//! The encoders alone, warm, on the sequences that real jobs give them.

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use serde::Serialize;
use skipline_engine::seeded::{Seeded, Shape};
use skipline_engine::{Engine, Error, GpuModel, KernelTime, Model, Plan, Program};
use skipline_linebreak::{DEFAULT_WIDTH, wrap};
use skipline_models::Tensor;
use skipline_models::catalog::Published;

use super::videos::{self, Stages};
use super::{Args, timed};
use crate::bilingual::Bilingual;
use crate::sponsor::Detector;

/// Speech at 165 words a minute, in the published detector's tokens.
const TOKENS_PER_MINUTE: usize = 230;
/// An hour of Chinese, at 4.5 characters a second.
const SENTENCE: &str = "今天我們要來看看放了快一年的麵種到底還能不能拿來烤麵包";
const SENTENCES_PER_HOUR: usize = 600;
/// Ids that every vocabulary has.
const VOCABULARY: usize = 64;

#[derive(Default, Serialize)]
pub struct Timed {
    pub model: String,
    pub on_gpu: bool,
    /// With the GPU open. A first load ever also imports and proves the model.
    pub load_ms: Option<f64>,
    pub work: Vec<Work>,
    /// For the first of `work`: counted from the plan, so known without a GPU too.
    pub counts: Option<Counts>,
    pub kernels: Vec<KernelTime>,
    pub gpu_memory_mb: Option<f64>,
    pub longest_submission_ms: Option<f64>,
}

#[derive(Serialize)]
pub struct Work {
    pub name: String,
    /// Tokens in each sequence.
    pub lengths: Vec<usize>,
    pub ms: Option<f64>,
}

#[derive(Serialize)]
pub struct Counts {
    pub dispatches: usize,
    pub flops: u64,
    pub bytes: u64,
}

/// A model from a file, on either route, or seeded weights on the GPU.
enum Runner {
    Loaded(Model),
    Seeded(Box<GpuModel>),
}

pub fn chosen(args: &Args, engine: &Engine, models_dir: &Path) -> anyhow::Result<(Stages, Vec<Timed>)> {
    let (identity, files) = args.model.or_installed(&[Published::Base], models_dir).detector(models_dir)?;
    let (load_ms, detector) = once(|| Detector::load(&files, engine))?;
    let stages = videos::stages(&detector)?;
    let model = detector.into_model();
    let work = detector_work(model.max_tokens(), &args.minutes);
    let mut all = vec![measure(identity.name, load_ms, work, Runner::Loaded(model))?];

    let line_breaker = args.line_model.or_installed(&[Published::Bilingual], models_dir).line_breaker(models_dir)?;
    if let (identity, Some(files)) = line_breaker {
        let (load_ms, mut breaker) = once(|| Bilingual::load(&files, engine))?;
        let never = AtomicBool::new(false);
        let (ms, _) = timed(|| {
            wrap(&[SENTENCE; SENTENCES_PER_HOUR], DEFAULT_WIDTH, Some(&mut breaker.scoring(&never)))
                .map_err(anyhow::Error::from_boxed)
        })?;
        let mut measured = measure(identity.name, load_ms, vec![chinese()], Runner::Loaded(breaker.into_model()))?;
        measured.work.push(Work { name: "the same, with head and layout".into(), ms: Some(ms), ..chinese() });
        all.push(measured);
    }
    Ok((stages, all))
}

pub fn seeded(shape: Shape, minutes: &[u32], engine: &Engine) -> anyhow::Result<Timed> {
    let program = Program::compile(&Seeded::new(0).published(shape)).map_err(anyhow::Error::msg)?;
    let model = format!("{shape:?} shape, seeded").to_lowercase();
    let work = match shape {
        Shape::Base | Shape::Large => detector_work(program.plan.max_tokens, minutes),
        Shape::Bilingual => vec![chinese()],
    };
    let Some(gpu) = engine.gpu()? else {
        return Ok(Timed { model, counts: Some(counts(&program.plan, &work[0])), work, ..Timed::default() });
    };
    let tiling = engine.tiling(&gpu);
    let (load_ms, on_gpu) = once(|| GpuModel::new(gpu, &program, tiling))?;
    measure(model, load_ms, work, Runner::Seeded(on_gpu.into()))
}

fn measure(model: String, load_ms: f64, mut work: Vec<Work>, mut runner: Runner) -> anyhow::Result<Timed> {
    let ids = Seeded::new(0).ids(work.iter().flat_map(|work| &work.lengths).copied().max().unwrap_or(0), VOCABULARY);
    let sequences = |work: &Work| Vec::from_iter(work.lengths.iter().map(|&length| &ids[..length]));
    for work in &mut work {
        work.ms = Some(timed(|| Ok(runner.run(&sequences(work))?))?.0);
    }
    let kernels = runner.on_gpu().map(|gpu| gpu.profile(&sequences(&work[0]))).transpose()?.unwrap_or_default();
    let gpu = runner.on_gpu().map(|gpu| &*gpu);
    Ok(Timed {
        model,
        on_gpu: gpu.is_some(),
        load_ms: Some(load_ms),
        counts: gpu.map(|gpu| counts(gpu.plan(), &work[0])),
        kernels,
        gpu_memory_mb: gpu.map(|gpu| gpu.bytes() as f64 / 1e6),
        longest_submission_ms: gpu.map(|gpu| gpu.pace().longest.as_secs_f64() * 1e3),
        work,
    })
}

impl Runner {
    fn run(&mut self, sequences: &[&[u32]]) -> Result<Tensor, Error> {
        match self {
            Self::Loaded(model) => model.run(sequences, &AtomicBool::new(false)),
            Self::Seeded(model) => model.run(sequences, &AtomicBool::new(false)),
        }
    }

    fn on_gpu(&mut self) -> Option<&mut GpuModel> {
        match self {
            Self::Loaded(model) => model.on_gpu_mut(),
            Self::Seeded(model) => Some(model),
        }
    }
}

fn detector_work(max_tokens: usize, minutes: &[u32]) -> Vec<Work> {
    let video = |minutes: &u32| {
        let (tokens, window) = (*minutes as usize * TOKENS_PER_MINUTE, max_tokens - 2);
        let starts = (0..tokens.saturating_sub(window) + window / 2).step_by(window / 2);
        let lengths = starts.map(|start| window.min(tokens - start) + 2).collect();
        Work { name: format!("{minutes}-minute video"), lengths, ms: None }
    };
    let window = Work { name: "one window".into(), lengths: vec![max_tokens], ms: None };
    [window].into_iter().chain(minutes.iter().map(video)).collect()
}

fn chinese() -> Work {
    Work {
        name: "an hour of Chinese".into(),
        lengths: vec![SENTENCE.chars().count() + 2; SENTENCES_PER_HOUR],
        ms: None,
    }
}

fn counts(plan: &Plan, work: &Work) -> Counts {
    let tokens: usize = work.lengths.iter().sum();
    let kernels = || plan.dispatches.iter().map(|dispatch| &dispatch.kernel);
    Counts {
        dispatches: plan.dispatches.len() * tokens.div_ceil(skipline_engine::BATCH_TOKENS),
        flops: kernels().flat_map(|kernel| work.lengths.iter().map(|&length| kernel.flops(length))).sum(),
        bytes: kernels().map(|kernel| kernel.bytes(tokens)).sum(),
    }
}

fn once<T>(load: impl FnOnce() -> Result<T, Error>) -> Result<(f64, T), Error> {
    let began = Instant::now();
    load().map(|loaded| (began.elapsed().as_secs_f64() * 1e3, loaded))
}
