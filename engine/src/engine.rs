//! Chooses where a model runs, and moves it to the CPU when the GPU cannot be trusted with it.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, Weak};

use skipline_models::{Graph, ModelFile, Tensor, import};

use crate::cpu::CpuModel;
use crate::gpu::{self, Gpu, GpuModel, GpuOptions};
use crate::seeded::Seeded;
use crate::store::Store;
use crate::{Disagreement, Error, Program, Tiling};

/// Longer than a band and no multiple of a tile, yet a tenth of a window's work.
const PROOF_TOKENS: usize = 203;
const BASE_WIDTH: usize = 768;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    /// A hardware GPU if it can be used, else the CPU.
    #[default]
    Auto,
    /// Any adapter, software too, and never the CPU route.
    Gpu,
    Cpu,
}

/// An ONNX encoder with the inputs `input_ids` and `attention_mask`, which gives a row per token.
#[derive(Clone, Debug)]
pub struct ModelSpec {
    pub file: ModelFile,
    pub max_tokens: usize,
    /// The ids that open and close a sequence, and the one that fills a graph of fixed length.
    pub first: u32,
    pub last: u32,
    pub pad: u32,
}

/// Clones share one GPU, which is opened on first need and closed when the last model on it is dropped.
#[derive(Clone)]
pub struct Engine {
    device: Device,
    software: bool,
    store: Store,
    gpu: Arc<Mutex<Weak<Gpu>>>,
}

pub struct Model {
    route: Route,
    spec: ModelSpec,
    falls_back: bool,
    note: Option<String>,
}

enum Route {
    Gpu(Box<GpuModel>),
    Cpu(Box<CpuModel>),
}

impl Engine {
    /// Touches neither the GPU nor `folder`, where packed weights and verdicts will be kept.
    pub fn new(device: Device, folder: PathBuf) -> Self {
        Self { device, software: device == Device::Gpu, store: Store { folder, writable: true }, gpu: Arc::default() }
    }

    /// Lets `Auto` take a software adapter too, so that its fallbacks can be tried on a machine with no GPU.
    pub fn with_software_adapters(self) -> Self {
        Self { software: true, ..self }
    }

    /// The same engine, leaving no trace on disk.
    pub fn without_writing(&self) -> Self {
        Self { store: Store { writable: false, ..self.store.clone() }, ..self.clone() }
    }

    /// The GPU that models would run on. Hold on to it to spare the next load from opening it again.
    pub fn gpu(&self) -> Result<Option<Arc<Gpu>>, Error> {
        if self.device == Device::Cpu {
            return Ok(None);
        }
        let mut shared = self.gpu.lock().expect("opening the GPU does not panic");
        if let Some(gpu) = shared.upgrade().filter(|gpu| gpu.check().is_ok()) {
            return Ok(Some(gpu));
        }
        let open = || Gpu::open(GpuOptions { software: self.software, baseline: false });
        let mut opened = None;
        // A broken driver can crash as it loads, so the first opening is a trial like any other.
        self.store.verdict("open", self.insists(), || Ok(_ = opened.insert(open())))?;
        let gpu = opened.unwrap_or_else(open)?;
        let gpu = gpu.map(|gpu| Arc::new(gpu.with_pipeline_cache(|adapter| self.store.pipelines(adapter))));
        *shared = gpu.as_ref().map(Arc::downgrade).unwrap_or_default();
        if gpu.is_none() && self.insists() {
            return Err(Error::Gpu("no GPU was found: install a Vulkan, Metal or DirectX 12 driver".into()));
        }
        Ok(gpu)
    }

    /// Found by a trial of a few seconds, once per adapter and driver.
    pub fn tiling(&self, gpu: &Arc<Gpu>) -> Tiling {
        // Its timings would say nothing, and take minutes.
        if gpu.is_software() {
            return Tiling::PORTABLE;
        }
        let trial = self.store.verdict(&format!("tiling {}", gpu.description()), false, || {
            gpu::fastest_tiling(Arc::clone(gpu), BASE_WIDTH, |gpu| self.sound(gpu))
        });
        trial.inspect_err(|error| log::warn!("no tiling was chosen: {error}")).unwrap_or(Tiling::PORTABLE)
    }

    /// Checks every kernel against its twin, and describes the GPU that passed. None if there is no GPU to use.
    pub fn self_test(&self) -> Result<Option<String>, Error> {
        let Some(gpu) = self.gpu()? else { return Ok(None) };
        let tiling = self.tiling(&gpu);
        gpu::self_test(&self.sound(&gpu)?, tiling)?;
        Ok(Some(format!("{}; {tiling}", gpu.description())))
    }

    /// Frees the disk space held for models that were removed.
    pub fn sweep(&self) {
        self.store.sweep();
    }

    /// The first load of a model on a GPU imports and proves it, which takes seconds.
    pub fn load(&self, spec: ModelSpec) -> Result<Model, Error> {
        let on_gpu = self.gpu().and_then(|gpu| gpu.map(|gpu| self.load_on(gpu, &spec)).transpose());
        let (route, note) = match on_gpu {
            Ok(Some(model)) => (Route::Gpu(Box::new(model)), None),
            Ok(None) => (cpu_route(&spec)?, None),
            Err(Error::Gpu(why) | Error::Wrong(why)) if !self.insists() => (cpu_route(&spec)?, Some(why)),
            Err(error) => return Err(error),
        };
        Ok(Model { route, spec, falls_back: !self.insists(), note })
    }

    fn insists(&self) -> bool {
        self.device == Device::Gpu
    }

    fn load_on(&self, gpu: Arc<Gpu>, spec: &ModelSpec) -> Result<GpuModel, Error> {
        let mut reference = Reference { spec, graph: None };
        let program = match self.store.program(spec) {
            Some(program) => program,
            None => {
                let program = reference.compile()?;
                self.store.keep_program(spec, &program);
                program
            }
        };
        let tiling = self.tiling(&gpu);
        let model = match self.proven(self.sound(&gpu)?, &program, tiling, &mut reference) {
            Err(Error::Gpu(_) | Error::Wrong(_)) if tiling != Tiling::PORTABLE => {
                self.proven(self.sound(&gpu)?, &program, Tiling::PORTABLE, &mut reference)?
            }
            outcome => outcome?,
        };
        if let Some((adapter, data)) = model.gpu().new_pipelines() {
            self.store.keep_pipelines(adapter, &data);
        }
        Ok(model)
    }

    /// `gpu`, opened anew if it has failed: a kernel that one driver refuses must not rule out the others.
    fn sound(&self, gpu: &Arc<Gpu>) -> Result<Arc<Gpu>, Error> {
        gpu.check().map(|()| Arc::clone(gpu)).or_else(|fault| self.gpu()?.ok_or(fault))
    }

    /// The program on the GPU, once that has given the graph's own numbers for the same tokens.
    fn proven(
        &self,
        gpu: Arc<Gpu>,
        program: &Program,
        tiling: Tiling,
        reference: &mut Reference,
    ) -> Result<GpuModel, Error> {
        let spec = reference.spec;
        let subject = format!("proof {} {} {tiling:?}", spec.file.stamp()?, gpu.description());
        let upload = || GpuModel::new(Arc::clone(&gpu), program, tiling);
        if let Some(verdict) = self.store.remembered(&subject, self.insists()) {
            return verdict.and_then(|()| upload());
        }
        let words = Seeded::new(0).ids(spec.max_tokens.min(PROOF_TOKENS).saturating_sub(2), program.plan.vocabulary);
        let (probe, never) = ([&[spec.first], &words[..], &[spec.last]].concat(), AtomicBool::new(false));
        // Outside the attempt, which is to blame the driver alone.
        let expected = reference.graph()?.run(&[&probe], &never)?;
        let mut proven = None;
        self.store.verdict(&subject, self.insists(), || {
            let found = proven.insert(upload()?).run(&[&probe], &never)?;
            Disagreement::between(&found, &expected).check_import()
        })?;
        proven.map_or_else(upload, Ok)
    }
}

/// The ONNX graph behind a program, loaded only if it has to be imported or proven.
struct Reference<'a> {
    spec: &'a ModelSpec,
    graph: Option<CpuModel>,
}

impl Reference<'_> {
    fn graph(&mut self) -> Result<&CpuModel, Error> {
        let graph = match self.graph.take() {
            Some(graph) => graph,
            None => CpuModel::new(Graph::load_unfused(&self.spec.file)?, self.spec)?,
        };
        Ok(self.graph.insert(graph))
    }

    fn compile(&mut self) -> Result<Program, Error> {
        let ModelSpec { file, max_tokens, .. } = self.spec;
        let unrecognised = |why| Error::gpu("the GPU kernels do not recognise this graph", why);
        let encoder = import(file, &self.graph()?.graph, *max_tokens).map_err(|why| unrecognised(why.0))?;
        Program::compile(&encoder).map_err(unrecognised)
    }
}

fn cpu_route(spec: &ModelSpec) -> Result<Route, Error> {
    Ok(Route::Cpu(Box::new(CpuModel::new(Graph::load(&spec.file)?, spec)?)))
}

impl Model {
    /// A row for each token of each sequence, in order. Sequences include their opening and closing ids.
    pub fn run(&mut self, sequences: &[&[u32]], cancel: &AtomicBool) -> Result<Tensor, Error> {
        match &mut self.route {
            Route::Cpu(model) => model.run(sequences, cancel),
            Route::Gpu(model) => match model.run(sequences, cancel) {
                Err(Error::Gpu(why)) if self.falls_back => {
                    (self.route, self.note) = (cpu_route(&self.spec)?, Some(why));
                    self.run(sequences, cancel)
                }
                outcome => outcome,
            },
        }
    }

    pub fn max_tokens(&self) -> usize {
        self.spec.max_tokens
    }

    /// None on the CPU route.
    pub fn on_gpu(&self) -> Option<&GpuModel> {
        match &self.route {
            Route::Gpu(model) => Some(model),
            Route::Cpu(_) => None,
        }
    }

    pub fn on_gpu_mut(&mut self) -> Option<&mut GpuModel> {
        match &mut self.route {
            Route::Gpu(model) => Some(model),
            Route::Cpu(_) => None,
        }
    }

    /// Why it runs on the CPU although there is a GPU.
    pub fn note(&self) -> Option<&str> {
        self.note.as_deref()
    }
}
