//! `skipline analyze FOLDER` over 1,000 videos, on the real binary: the first run, then runs from the cache.
//!
//! Each video has ten minutes of json3 captions, a translation, an `.info.json` of 300 kB and a media file. The detector is
//! a tiny one, to keep the first run short: cached runs load none. An argument names another program to time.

#[path = "../tests/tiny/mod.rs"]
mod tiny;
#[expect(dead_code)]
#[path = "../tests/messaging/tracks.rs"]
mod tracks;

use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use serde_json::json;

const VIDEOS: usize = 1000;
const RUNS: usize = 7;

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let program = env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let (program, model) = (program.as_deref().unwrap_or(env!("CARGO_BIN_EXE_skipline")), scratch.path().join("model"));
    tiny::write_detector(&model);
    fill(scratch.path());
    let run = |options: &[&str], cached: usize| {
        let mut skipline = Command::new(program);
        skipline.env("SKIPLINE_HOME", scratch.path().join("home")).args(["analyze", "--model"]).arg(&model);
        let started = Instant::now();
        let output = skipline.arg(scratch.path().join("archive")).args(options).output().unwrap();
        let summary = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && summary.contains(&format!("{VIDEOS} videos, {cached} from")), "{summary}");
        started.elapsed().as_secs_f64()
    };

    println!("first run, with --sidecars: {:.1} s", run(&["--sidecars"], 0));
    for options in [&[][..], &["--sidecars"], &["--format=json"]] {
        let mut times = Vec::from_iter((0..RUNS).map(|_| run(options, VIDEOS)));
        times.sort_by(f64::total_cmp);
        let [least, median, most] = [0, RUNS / 2, RUNS - 1].map(|rank| times[rank]);
        println!(
            "cached {:14} median {median:.2} s  (least {least:.2}, most {most:.2}, {RUNS} runs)",
            options.concat()
        );
    }
}

fn fill(scratch: &Path) {
    let (archive, media) = (scratch.join("archive"), scratch.join("blank.mkv"));
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args("-v error -f lavfi -i color=s=16x16:r=0.1:d=900".split(' ')).arg(&media);
    assert!(ffmpeg.status().expect("ffmpeg is installed").success());

    // Most of a real one is the addresses of its formats and translations.
    let formats = vec![json!({"ext": "vtt", "name": "English", "url": "x".repeat(450)}); 600];
    let (info, track) =
        (json!({"title": "Bread", "duration": 900, "formats": formats}).to_string(), tracks::lasting(10));
    for number in 0..VIDEOS {
        let folder = archive.join(format!("channel {}", number % 10));
        let path = |suffix| folder.join(format!("Bread [video{number:06}].{suffix}"));
        fs::create_dir_all(&folder).unwrap();
        fs::copy(&media, path("mkv")).unwrap();
        fs::write(path("info.json"), &info).unwrap();
        fs::write(path("en-orig.json3"), &track).unwrap();
        fs::write(path("de.vtt"), "WEBVTT\n\n00:01.000 --> 00:02.000\nHallo\n").unwrap();
    }
}
