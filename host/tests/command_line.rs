//! `analyze`, `wrap` and `bench`, run as a user runs them.

mod tiny;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;
use tiny::fixture;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/sourdough.en.json3");

/// The working folder and the home of one test.
struct Scratch(TempDir);

impl Scratch {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    fn run(&self, arguments: &[&str]) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_skipline"));
        command.env("SKIPLINE_HOME", self.0.path().join("home")).current_dir(self.0.path());
        command.args(arguments).output().unwrap()
    }

    fn text(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.text(&[arguments, &["--format", "json"]].concat())).unwrap()
    }

    fn assert_fails_in_one_line(&self, arguments: &[&str], naming: &str) {
        let output = self.run(arguments);
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(1) && output.stdout.is_empty(), "{arguments:?}: {error}");
        assert!(error.lines().count() == 1 && error.contains(naming), "{arguments:?}: {error}");
    }

    fn detector(&self, folder: &str) {
        tiny::write_detector(&self.0.path().join(folder));
    }

    fn line_breaker(&self, folder: &str) {
        let pieces = "[PAD] [UNK] [CLS] [SEP] the we bread 今 天 我 們 麵 包 ，".replace(' ', "\n");
        self.write(&format!("{folder}/vocab.txt"), pieces);
        self.write(&format!("{folder}/onnx/encoder.onnx"), fixture("albert-eager-17-relu"));
        self.write(&format!("{folder}/onnx/head.onnx"), fixture("head"));
    }
}

fn probabilities(analysis: &Value) -> Vec<f64> {
    let rows = analysis["words"].as_array().unwrap().iter().map(|word| word["probabilities"].as_array().unwrap());
    rows.flatten().map(|probability| probability.as_f64().unwrap()).collect()
}

/// The analysis on the GPU, once it is shown to agree with the CPU route.
fn on_both_routes(scratch: &Scratch, model: &str) -> Value {
    let on = |device| {
        scratch.json(&["analyze", EXAMPLE, "--probabilities", "--no-cache", "--model", model, "--device", device])
    };
    let (gpu, cpu) = (on("gpu"), on("cpu"));
    assert_eq!([&gpu["device"], &cpu["device"]], ["gpu", "cpu"]);
    let (found, expected) = (probabilities(&gpu), probabilities(&cpu));
    assert!(found.len() > 2000 && found.len() == expected.len());
    assert!(found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 0.01));
    gpu
}

#[test]
fn the_examples_read_is_found_on_our_kernels() {
    let analysis = on_both_routes(&Scratch::new(), "auto");
    let [read] = &analysis["segments"].as_array().unwrap()[..] else { panic!("{}", analysis["segments"]) };
    let near = |edge: &str, seconds: f64| (read[edge].as_f64().unwrap() - seconds).abs() < 4.0;
    assert!(
        read["category"] == "sponsor" && read["confident"] == true && near("start", 61.5) && near("end", 102.5),
        "{read}"
    );
    assert_eq!([&analysis["video_id"], &analysis["model"]], ["sourdough", "builtin"]);
}

#[test]
fn a_folder_in_the_published_layout_runs_on_both_routes() {
    let scratch = Scratch::new();
    scratch.detector("tiny");
    assert_eq!(on_both_routes(&scratch, "tiny")["model"], "tiny");
}

#[test]
fn the_text_shows_captions_segments_and_the_time_saved() {
    let text = Scratch::new().text(&["analyze", EXAMPLE]);
    for part in ["0:00   so this is a sourdough", "─█", "sponsor, score 0.9", "Time saved: 0:4"] {
        assert!(text.contains(part), "no {part:?} in {text}");
    }
}

#[test]
fn a_short_or_foreign_track_gets_captions_and_a_reason() {
    let scratch = Scratch::new();
    let german = "Heute backen wir ein Brot aus einem Sauerteig, der fast ein Jahr im Kühlschrank stand. Zuerst gieße \
        ich die dunkle Flüssigkeit ab und nehme nur einen Löffel vom Boden des Glases. Dazu kommen warmes Wasser und \
        etwas Roggenmehl, und dann heißt es warten, bis sich nach fünf Tagen endlich wieder kleine Blasen zeigen.";
    for (text, code) in [("Hello \x1b[31mthere, and welcome back.", "too_short"), (german, "not_english")] {
        scratch.write("talk.srt", format!("1\n00:00:01,000 --> 00:00:40,000\n{text}\n"));
        let analysis = scratch.json(&["analyze", "talk.srt"]);
        assert!(analysis["reason"]["code"] == code && analysis["segments"] == json!([]), "{analysis}");
        assert!(text.starts_with(&analysis["captions"][0]["lines"][0].as_str().unwrap()[..5]));
        let printed = scratch.text(&["analyze", "talk.srt"]);
        assert!(printed.contains(analysis["reason"]["message"].as_str().unwrap()) && !printed.contains('\x1b'));
    }
}

#[test]
fn bad_input_is_one_line() {
    let scratch = Scratch::new();
    for (name, bytes) in [("empty.vtt", &b"WEBVTT\n"[..]), ("nothing.srt", b""), ("notes.txt", b"Buy flour.\n")] {
        scratch.write(name, bytes);
        scratch.assert_fails_in_one_line(&["analyze", name], name);
    }
    scratch.assert_fails_in_one_line(&["analyze", "missing.vtt"], "missing.vtt");
}

#[test]
fn a_damaged_model_is_one_line() {
    let scratch = Scratch::new();
    let cut = fixture("modernbert-eager-17")[..9000].to_vec();
    let damage = [
        ("detector_fp16.onnx", cut),
        ("detector_fp16.onnx", fixture("albert-eager-17-relu")),
        ("detector_meta.json", b"{}".to_vec()),
        ("tokenizer/tokenizer.json", b"{\"model\":".to_vec()),
    ];
    for (file, bytes) in damage {
        scratch.detector("tiny");
        scratch.write(&format!("tiny/{file}"), bytes);
        for device in ["cpu", "gpu"] {
            scratch.assert_fails_in_one_line(&["analyze", EXAMPLE, "--model", "tiny", "--device", device], file);
        }
    }
    scratch.assert_fails_in_one_line(&["analyze", EXAMPLE, "--model", "nowhere"], "nowhere");
}

#[test]
fn a_published_model_that_is_missing_gives_way_and_says_so() {
    let analysis = Scratch::new().json(&["analyze", EXAMPLE, "--model", "large"]);
    assert!(analysis["model"] == "builtin" && analysis["notes"][0].as_str().unwrap().contains("models pull large"));
}

#[test]
fn the_input_is_never_overwritten() {
    let scratch = Scratch::new();
    let path = scratch.write("talk.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nHello\n");
    let before = fs::read(&path).unwrap();
    assert!(!scratch.run(&["analyze", "talk.vtt", "--output", "./talk.vtt"]).status.success());
    assert_eq!(fs::read(&path).unwrap(), before);
}

#[test]
fn a_line_breaker_in_the_published_layout_gives_the_same_lines_on_both_routes() {
    let scratch = Scratch::new();
    scratch.line_breaker("tiny");
    let passages =
        ["今天我們烤麵包，".repeat(40), String::new(), "We bake the bread 今天 and we eat the bread".repeat(3)];
    scratch.write("passages.txt", passages.join("\n"));
    for decode in [&["--greedy"][..], &[]] {
        let on = |device| {
            scratch.text(&[&["wrap", "passages.txt", "--format=json", "--line-model=tiny", device], decode].concat())
        };
        let wrapped = on("--device=gpu");
        // Over repeated text the search has ties, which rounding may settle either way.
        assert!(decode.is_empty() || wrapped == on("--device=cpu"));
        assert_eq!(wrapped.lines().count(), passages.len());
        for (lines, passage) in wrapped.lines().zip(&passages) {
            let lines: Vec<String> = serde_json::from_str(lines).unwrap();
            assert_eq!(lines.concat().replace(' ', ""), passage.replace(' ', ""));
            assert!(lines.iter().all(|line| skipline_linebreak::columns(line) <= 42), "{lines:?}");
        }
    }
}

#[test]
fn the_benchmark_reports_every_kernel_of_a_model() {
    let scratch = Scratch::new();
    scratch.detector("tiny");
    let report = scratch.json(&["bench", "--model=tiny", "--device=gpu", "--minutes=1", "--shapes"]);
    let encoder = &report["encoders"][0];
    let dispatches = encoder["kernels"].as_array().unwrap().iter().map(|kernel| kernel["dispatches"].as_u64().unwrap());
    // Embedding and its norm, two layers of seven less the first's norm, and the head's four.
    assert_eq!([dispatches.sum(), encoder["counts"]["dispatches"].as_u64().unwrap()], [19, 19]);
    assert_eq!(encoder["work"][1]["lengths"], json!([72, 72, 72, 72, 72, 57]));
}
