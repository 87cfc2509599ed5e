//! Whole videos, and the stages around the encoder. The speech is the example transcript, repeated.

use std::io::{self, Seek, Write};
use std::process::{Child, Command, ExitStatus, Stdio};

use anyhow::ensure;
use serde::Serialize;
use serde_json::{Value, json};
use skipline_linebreak::DEFAULT_WIDTH;

use super::{Args, timed};
use crate::analysis::Caption;
use crate::pipeline::Choice;
use crate::sponsor::{self, DEFAULT_SENSITIVITY, Detector};

const EXAMPLE: &str = include_str!("../../../../examples/sourdough.en.json3");
const EXAMPLE_MILLIS: u64 = 158_000;

/// `skipline analyze`, from process start to exit, with no cache.
#[derive(Serialize)]
pub struct Video {
    pub minutes: u32,
    pub model: String,
    pub ms: f64,
    /// Known on Unix only.
    pub peak_memory_mb: Option<f64>,
}

/// Milliseconds per hour of speech.
#[derive(Serialize)]
pub struct Stages {
    pub read: f64,
    pub tokenize: f64,
    pub decode: f64,
    pub layout: f64,
    pub serialize: f64,
}

pub fn from_process_start(args: &Args) -> anyhow::Result<Vec<Video>> {
    let model = if args.model == Choice::Auto { "auto".into() } else { args.model.name() };
    let analyze = |file: &tempfile::NamedTempFile| {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["analyze", "--no-cache", "--format=json", "--line-model=builtin"]);
        command.arg(format!("--model={model}")).arg(format!("--device={}", args.device.name())).arg(file.path());
        run(command)
    };
    let file_of = |minutes| -> anyhow::Result<_> {
        let mut file = tempfile::NamedTempFile::new()?;
        file.write_all(track(minutes)?.as_bytes())?;
        Ok(file)
    };
    // `install` and `models pull` spare a viewer the first load, which chooses tiles and proves the model.
    analyze(&file_of(1)?)?;
    let video = |&minutes| {
        let file = file_of(minutes)?;
        let (ms, (output, peak_memory_mb)) = timed(|| analyze(&file))?;
        let model = serde_json::from_str::<Value>(&output)?["model"].as_str().unwrap_or_default().to_owned();
        Ok(Video { minutes, model, ms, peak_memory_mb })
    };
    args.minutes.iter().map(video).collect()
}

/// What a command prints, and its peak memory in megabytes.
fn run(mut command: Command) -> anyhow::Result<(String, Option<f64>)> {
    let mut errors = tempfile::tempfile()?;
    let mut child = command.stdout(Stdio::piped()).stderr(errors.try_clone()?).spawn()?;
    let output = io::read_to_string(child.stdout.take().expect("it is piped"))?;
    let (status, peak_memory_mb) = wait(child)?;
    errors.rewind()?;
    ensure!(status.success(), "{}", io::read_to_string(errors)?.trim());
    Ok((output, peak_memory_mb))
}

pub fn stages(detector: &Detector) -> anyhow::Result<Stages> {
    let text = track(60)?;
    let (read, track) = timed(|| {
        let track = skipline_captions::read(text.as_bytes(), None)?;
        std::hint::black_box(skipline_captions::language_of(&track, None));
        Ok(track)
    })?;
    let (tokenize, _) = timed(|| Ok(detector.begin(&track.words)?))?;
    // A read of 100 words in every 1,000.
    let class = |at: usize| if at % 1000 < 100 { [0.02, 0.0, 0.98, 0.0, 0.0] } else { [0.98, 0.0, 0.02, 0.0, 0.0] };
    let probabilities = Vec::from_iter((0..track.words.len()).map(class));
    let (decode, _) =
        timed(|| Ok(sponsor::segments(&track.words, &probabilities, detector.thresholds(), DEFAULT_SENSITIVITY)))?;
    let (layout, cues) =
        timed(|| skipline_linebreak::cues(&track, DEFAULT_WIDTH, None).map_err(anyhow::Error::from_boxed))?;
    let captions = Vec::from_iter(cues.into_iter().map(Caption::from));
    let (serialize, _) = timed(|| Ok(serde_json::to_vec(&captions)?))?;
    Ok(Stages { read, tokenize, decode, layout, serialize })
}

fn track(minutes: u32) -> anyhow::Result<String> {
    let example: Value = serde_json::from_str(EXAMPLE)?;
    let mut events = Vec::new();
    for offset in (0..).step_by(EXAMPLE_MILLIS as usize) {
        for mut event in example["events"].as_array().into_iter().flatten().cloned() {
            let start = offset + event["tStartMs"].as_u64().unwrap_or(0);
            if start >= u64::from(minutes) * 60_000 {
                return Ok(format!(r#"{{"events":[{}]}}"#, events.join(",")));
            }
            event["tStartMs"] = json!(start);
            events.push(event.to_string());
        }
    }
    unreachable!("the offsets never end")
}

#[cfg(unix)]
fn wait(child: Child) -> io::Result<(ExitStatus, Option<f64>)> {
    let mut status = 0;
    // SAFETY: `rusage` is plain integers, and `wait4` only fills it and `status`.
    let (waited, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage), usage)
    };
    if waited < 0 {
        return Err(io::Error::last_os_error());
    }
    let unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    Ok((std::os::unix::process::ExitStatusExt::from_raw(status), Some(usage.ru_maxrss as f64 * unit / 1e6)))
}

#[cfg(not(unix))]
fn wait(mut child: Child) -> io::Result<(ExitStatus, Option<f64>)> {
    Ok((child.wait()?, None))
}
