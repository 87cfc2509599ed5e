//! Whole videos, and the stages around the encoder. The speech is the example transcript, repeated.

use std::io::Write;
use std::process::{Command, Stdio};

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
        let output = command.stderr(Stdio::piped()).output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
        Ok(output.stdout)
    };
    let mut lengths = args.minutes.clone();
    // The system reports the peak of all children so far, so the short videos go first.
    lengths.sort();
    let video = |minutes| {
        let mut file = tempfile::NamedTempFile::new()?;
        file.write_all(track(minutes)?.as_bytes())?;
        // `install` and `models pull` spare a viewer the first load, which chooses tiles and proves the model.
        if minutes == args.minutes.iter().copied().min().unwrap_or(0) {
            analyze(&file)?;
        }
        let (ms, output) = timed(|| analyze(&file))?;
        let model = serde_json::from_slice::<Value>(&output)?["model"].as_str().unwrap_or_default().to_owned();
        Ok(Video { minutes, model, ms, peak_memory_mb: children_peak_mb() })
    };
    lengths.into_iter().map(video).collect()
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
fn children_peak_mb() -> Option<f64> {
    // SAFETY: `rusage` is plain integers, and `getrusage` only fills it.
    let (status, usage) = unsafe {
        let mut usage = std::mem::zeroed();
        (libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage), usage)
    };
    let unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    (status == 0).then_some(usage.ru_maxrss as f64 * unit / 1e6)
}

#[cfg(not(unix))]
fn children_peak_mb() -> Option<f64> {
    None
}
