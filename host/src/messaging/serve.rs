//! The loop. It only reads and routes, so it notices a cancel or a closed port at once.

use std::convert::Infallible;
use std::io::{self, Read};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};
use std::{env, thread};

use skipline_engine::{Device, Engine};
use skipline_models::catalog::Published;

use super::admission::Admission;
use super::desk::{Desk, Errand};
use super::downloads::{self, Change, Downloads};
use super::frame::{self, Frame, MAX_REQUEST_BYTES};
use super::halves::LastDevice;
use super::intake::{Intake, Order};
use super::lane::Lane;
use super::outbox::{Outbox, Responder};
use super::reply::{ErrorCode, Failure, Hello, Targeted};
use super::request::{self, PROTOCOL, Request, RequestId};
use super::tab::Tab;
use super::{logging, process};
use crate::home::Home;

const MODELS_IDLE: Duration = Duration::from_secs(180);
/// Opening the cache is quick, but closing it waits for the disk: a burst of requests shares one connection.
const CACHE_IDLE: Duration = Duration::from_secs(2);
/// After the port closes, for a correction that is on its way to the disk.
const PARTING: Duration = Duration::from_millis(250);

/// Serves the browser on stdin and stdout, and ends the process when stdin closes.
pub fn serve() -> io::Result<Infallible> {
    process::use_one_heap();
    let home = Home::find()?;
    logging::start(&home);
    let (outbox, write_replies) = Outbox::new(process::take_stdout()?);
    thread::spawn(write_replies);
    let mut host = Host::new(home, outbox);
    if let Err(error) = host.read(&mut io::stdin().lock()) {
        log::error!("the browser's pipe failed: {error}");
    }
    host.part();
    process::exit_now()
}

/// A lane, and the bound on what waits for it.
struct Queue<T>(Lane<T>, Admission);

struct Host {
    home: Home,
    outbox: Outbox,
    analyses: Queue<Order>,
    errands: Queue<(Responder, Errand)>,
    downloads: Queue<(Arc<Tab>, Change, Published)>,
    last_device: LastDevice,
    running: Vec<Weak<Tab>>,
}

impl Host {
    fn new(home: Home, outbox: Outbox) -> Self {
        let device = match env::var("SKIPLINE_DEVICE").as_deref() {
            Ok("gpu") => Device::Gpu,
            Ok("cpu") => Device::Cpu,
            _ => Device::Auto,
        };
        let idle = env::var("SKIPLINE_IDLE_SECONDS").ok().and_then(|seconds| seconds.parse().ok());
        let (engine, last_device) = (Engine::new(device, home.engine_dir()), LastDevice::default());
        let intake = Intake::start(&home, &engine, idle.map_or(MODELS_IDLE, Duration::from_secs), last_device.clone());
        Self {
            analyses: Queue(Lane::start(intake, CACHE_IDLE), Admission::new(256)),
            errands: Queue(Lane::start(Desk::new(&home), CACHE_IDLE), Admission::new(4096)),
            downloads: Queue(Lane::start(Downloads { home: home.clone(), engine }, Duration::ZERO), Admission::new(16)),
            running: Vec::new(),
            home,
            outbox,
            last_device,
        }
    }

    fn read(&mut self, input: &mut impl Read) -> io::Result<()> {
        loop {
            match frame::read(input)? {
                Frame::End => return Ok(()),
                Frame::TooLong(length) => {
                    let message =
                        format!("The request has {length} bytes, and the limit is {} MiB.", MAX_REQUEST_BYTES >> 20);
                    self.outbox.refuse(None, Failure::new(ErrorCode::TooLarge, message));
                    frame::discard(input, length)?;
                }
                Frame::Body(body) => {
                    let routed = request::parse(&body).and_then(|(id, request)| {
                        self.route(id, request, body.len()).map_err(|failure| (Some(id), failure))
                    });
                    if let Err((id, failure)) = routed {
                        self.outbox.refuse(id, failure);
                    }
                }
            }
        }
    }

    fn route(&mut self, id: RequestId, request: Request, bytes: usize) -> Result<(), Failure> {
        let private = request.is_private();
        let admit = |to: &Admission| Ok(Responder::new(id, &self.outbox, Some(to.admit(bytes, private)?)));
        let at_once = || Responder::new(id, &self.outbox, None);
        let errand = |errand| admit(&self.errands.1).map(|responder| self.errands.0.push((responder, errand)));
        let download = |change, name: &str| {
            let model = name.parse().map_err(Failure::bad_request)?;
            let tab = Arc::new(Tab::new(admit(&self.downloads.1)?));
            self.downloads.0.push((tab.clone(), change, model));
            Ok::<_, Failure>(tab)
        };
        let mut started = None;
        match request {
            Request::Hello => _ = at_once().finish(Ok(self.hello())),
            Request::Analyze(request) => {
                let tab = started.insert(Arc::new(Tab::new(admit(&self.analyses.1)?)));
                tab.update(Some(request.playhead.map_or(0.0, |at| at.0)), Some(request.visible.unwrap_or(true)));
                self.analyses.0.push(Order { tab: tab.clone(), request });
            }
            Request::Playhead(moved) => {
                let playhead = moved.playhead.map(|at| at.0);
                let running = self.targets(moved.target).inspect(|tab| tab.update(playhead, moved.visible)).count() > 0;
                at_once().finish(Ok(Targeted { running }));
            }
            Request::Cancel(cancel) => {
                let cancelled = || Failure::new(ErrorCode::Cancelled, "It was cancelled.");
                let running = self.targets(cancel.target).filter(|tab| tab.responder.fail(cancelled())).count() > 0;
                at_once().finish(Ok(Targeted { running }));
            }
            Request::Lookup(request) => errand(Errand::Lookup(request))?,
            Request::Correct(request) => errand(Errand::Correct(request))?,
            Request::List(request) => errand(Errand::List(request))?,
            Request::Forget(request) => errand(Errand::Forget(Some(request.video_id.0), request.corrections))?,
            Request::Clear(request) => errand(Errand::Forget(None, request.corrections))?,
            Request::Pull(request) => started = Some(download(Change::Pull, &request.model)?),
            Request::Remove(request) => _ = download(Change::Remove, &request.model)?,
        }
        self.running.retain(|tab| tab.strong_count() > 0);
        self.running.extend(started.as_ref().map(Arc::downgrade));
        Ok(())
    }

    fn hello(&self) -> Hello {
        let (device, adapter) = self.last_device.get();
        let version = env!("CARGO_PKG_VERSION").to_owned();
        Hello { version, protocol: PROTOCOL, device, adapter, models: downloads::models(&self.home) }
    }

    fn targets(&self, id: RequestId) -> impl Iterator<Item = Arc<Tab>> {
        let tabs = self.running.iter().filter_map(Weak::upgrade);
        tabs.filter(move |tab| tab.responder.id == id && !tab.responder.has_ended())
    }

    /// Lets the quick lanes finish and close the cache. Models and downloads are not waited for.
    fn part(self) {
        let deadline = Instant::now() + PARTING;
        self.analyses.0.close(deadline);
        self.errands.0.close(deadline);
        self.outbox.flush(deadline);
    }
}
