//! Plays the browser's part: starts the real binary and talks to it over pipes.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::{BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use serde_json::{Value, json};
use skipline::messaging::frame::{self, Frame, MAX_REPLY_BYTES};

/// Only so that a hang fails.
const PATIENCE: Duration = Duration::from_secs(300);
pub const ORIGIN: &str = "chrome-extension://eoljpphklokcbgfbbfpfolmedpmdofpo/";

pub fn binary() -> OsString {
    env::var_os("SKIPLINE_BINARY").unwrap_or_else(|| env!("CARGO_BIN_EXE_skipline").into())
}

pub fn skipline(home: impl AsRef<Path>) -> Command {
    let mut command = Command::new(binary());
    // A fast GPU would finish the long tracks that keep the detector busy.
    command.env("SKIPLINE_HOME", home.as_ref()).env("SKIPLINE_DEVICE", "cpu");
    command
}

pub fn framed(body: &[u8]) -> Vec<u8> {
    [&(body.len() as u32).to_ne_bytes(), body].concat()
}

/// Every reply to one request, the final one last.
#[derive(Debug, Default)]
pub struct Replies(pub Vec<Value>);

impl Replies {
    pub fn of_type(&self, kind: &str) -> Vec<&Value> {
        self.0.iter().filter(|reply| reply["type"] == kind).collect()
    }

    #[track_caller]
    pub fn done(&self) -> &Value {
        let last = self.0.last().unwrap();
        assert_eq!(last["type"], "done", "{last}");
        last
    }

    #[track_caller]
    pub fn code(&self) -> &str {
        let last = self.0.last().unwrap();
        assert!(last["type"] == "error" && last["message"].is_string(), "{last}");
        last["code"].as_str().unwrap()
    }

    #[track_caller]
    pub fn segments(&self) -> &Vec<Value> {
        self.of_type("segments").last().expect("no segments were sent")["segments"].as_array().unwrap()
    }

    /// The items of all batches of one type, as they came.
    pub fn items(&self, kind: &str) -> Vec<Value> {
        self.of_type(kind).iter().flat_map(|batch| batch[kind].as_array().unwrap().clone()).collect()
    }
}

pub fn is_final(reply: &Value) -> bool {
    reply["type"] == "done" || reply["type"] == "error"
}

pub struct Host {
    pub child: Child,
    pub stdin: Option<ChildStdin>,
    frames: Receiver<Frame>,
    peeked: Option<Frame>,
    unclaimed: HashMap<i64, Replies>,
    last_id: i64,
}

impl Host {
    pub fn start(home: impl AsRef<Path>) -> Self {
        Self::spawn(skipline(home).arg(ORIGIN))
    }

    pub fn spawn(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut stdout = BufReader::new(child.stdout.take().unwrap());
        let (sender, frames) = mpsc::channel();
        thread::spawn(move || {
            let frames = std::iter::repeat_with(|| frame::read(&mut stdout).unwrap());
            frames.take_while(|frame| *frame != Frame::End).try_for_each(|frame| sender.send(frame)).ok()
        });
        Self { stdin: child.stdin.take(), child, frames, peeked: None, unclaimed: HashMap::new(), last_id: 0 }
    }

    /// Writing to a dead host is no failure here: it shows as a missing reply.
    pub fn write(&mut self, bytes: &[u8]) {
        self.stdin.as_mut().unwrap().write_all(bytes).ok();
    }

    /// Gives the request the next id.
    pub fn send(&mut self, mut request: Value) -> i64 {
        self.last_id += 1;
        request["id"] = json!(self.last_id);
        self.write(&framed(request.to_string().as_bytes()));
        self.last_id
    }

    /// The next frame, checked as a browser checks it. `None` once the host has gone.
    pub fn receive(&mut self) -> Option<Vec<u8>> {
        match self.peeked.take().map_or_else(|| self.frames.recv_timeout(PATIENCE), Ok) {
            Ok(Frame::Body(body)) if body.len() <= MAX_REPLY_BYTES => Some(body),
            Ok(_) => panic!("a browser would close the port"),
            Err(RecvTimeoutError::Disconnected) => None,
            Err(RecvTimeoutError::Timeout) => panic!("the host does not answer"),
        }
    }

    pub fn has_reply_by(&mut self, deadline: Instant) -> bool {
        self.peeked =
            deadline.checked_duration_since(Instant::now()).and_then(|left| self.frames.recv_timeout(left).ok());
        self.peeked.is_some()
    }

    pub fn next(&mut self) -> Option<Value> {
        self.receive().map(|body| serde_json::from_slice(&body).unwrap())
    }

    /// Reads until a reply to `id` is `wanted`, and gives all replies to `id` so far.
    pub fn until(&mut self, id: i64, wanted: impl Fn(&Value) -> bool) -> Option<&Replies> {
        while !self.unclaimed.entry(id).or_default().0.iter().any(&wanted) {
            let reply = self.next()?;
            let earlier = &mut self.unclaimed.entry(reply["id"].as_i64().unwrap()).or_default().0;
            assert!(!earlier.last().is_some_and(is_final), "{reply} follows a final reply");
            earlier.push(reply);
        }
        self.unclaimed.get(&id)
    }

    pub fn has_ended(&self, id: i64) -> bool {
        self.unclaimed.get(&id).is_some_and(|replies| replies.0.last().is_some_and(is_final))
    }

    pub fn try_finish(&mut self, id: i64) -> Option<Replies> {
        self.until(id, is_final)?;
        self.unclaimed.remove(&id)
    }

    #[track_caller]
    pub fn finish(&mut self, id: i64) -> Replies {
        self.try_finish(id).expect("the host has gone")
    }

    #[track_caller]
    pub fn ask(&mut self, request: Value) -> Replies {
        let id = self.send(request);
        self.finish(id)
    }

    /// Closes the port and waits for a clean exit.
    pub fn close(&mut self) {
        self.stdin = None;
        assert!(self.child.wait().unwrap().success());
    }

    /// A field of the process's status, in kB.
    pub fn memory(&self, field: &str) -> u64 {
        status(format!("/proc/{}", self.child.id()).as_ref(), field)
    }

    pub fn has_loaded_a_gpu_driver(&self) -> bool {
        fs::read_to_string(format!("/proc/{}/maps", self.child.id())).unwrap().contains("vulkan")
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

pub fn status(process: &Path, field: &str) -> u64 {
    let status = fs::read_to_string(process.join("status")).unwrap();
    status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().next()?.parse().ok()).unwrap()
}
