use std::fs;
use std::path::Path;
use std::process::Command;

use serde::Deserialize;
use serde_json::json;

use crate::shelf::{ID, LENGTH, Ran, Shelf, named, succeeded};

const WATCHER: &str = concat!("--script=", env!("CARGO_MANIFEST_DIR"), "/tests/offline/watcher.lua");
/// Seconds of the example: a little before its read, within it, and a little after.
const BEFORE: f64 = 56.0;
const WITHIN: std::ops::Range<f64> = 70.0..95.0;
const AFTER: f64 = 109.0;

#[derive(Debug, Deserialize)]
struct Seen {
    time: f64,
    text: String,
}

struct Watched {
    seen: Vec<Seen>,
    terminal: String,
}

/// Plays from [`BEFORE`] to [`AFTER`], with no window and no sound.
fn watch(shelf: &Shelf, mut player: Command, options: &[&str]) -> Watched {
    fs::create_dir_all(shelf.mpv_home().join("script-opts")).unwrap();
    fs::write(shelf.mpv_home().join("script-opts/skipline.conf"), "wait=600\n").unwrap();
    player.args(["--vo=null", "--ao=null", "--quiet", "--speed=4", WATCHER]);
    let terminal = succeeded(player.args([format!("--start={BEFORE}"), format!("--end={AFTER}")]).args(options));
    let seen =
        terminal.lines().filter_map(|line| line.strip_prefix("seen ")).map(|line| serde_json::from_str(line).unwrap());
    Watched { seen: seen.collect(), terminal }
}

impl Watched {
    fn heard_the_read(&self) -> bool {
        self.seen.iter().any(|seen| WITHIN.contains(&seen.time))
    }

    fn assert_jumped_and_captioned(&self, shelf: &Shelf) {
        let (Self { seen, terminal }, (start, end)) = (self, shelf.read_span());
        assert!(!self.heard_the_read() && terminal.matches("Sponsor skipped").count() == 1, "{terminal}");
        let landed = seen.iter().find(|seen| seen.time > WITHIN.end).unwrap().time;
        assert!(seen[0].time < start && (end - 0.2..end + 3.0).contains(&landed), "{terminal}");

        let ours = shelf.text(&["show", ID, "--format=srt"]) + &shelf.text(&["show", ID, "--format=srt", "--cut"]);
        let is_ours = |seen: &&Seen| !seen.text.is_empty() && ours.contains(&format!("\n{}\n\n", seen.text));
        let captioned = Vec::from_iter(seen.iter().filter(is_ours).map(|seen| seen.time));
        assert!(captioned.iter().any(|&time| time < start) && captioned.iter().any(|&time| time > end), "{terminal}");
    }
}

fn play(shelf: &Shelf, options: &[&str]) -> Watched {
    watch(shelf, shelf.skipline(&["play", &named(".mkv")]), options)
}

fn install_script(shelf: &Shelf) {
    fs::create_dir_all(shelf.mpv_home().join("scripts")).unwrap();
    fs::write(shelf.mpv_home().join("scripts/skipline.lua"), shelf.text(&["play", "--print-script"])).unwrap();
}

fn mpv(shelf: &Shelf) -> Command {
    let mut mpv = shelf.command("mpv");
    mpv.arg(format!("./{}", named(".mkv")));
    mpv
}

#[test]
fn play_jumps_over_the_read_and_shows_our_lines_in_place_of_the_sites() {
    let shelf = Shelf::with_download();
    shelf.write(&named(".en.vtt"), "WEBVTT\n\n00:00.000 --> 02:30.000\nthe site's own\n");
    // With the script installed too, each is still done once.
    install_script(&shelf);
    play(&shelf, &[]).assert_jumped_and_captioned(&shelf);
}

#[test]
fn the_script_does_the_same_for_those_who_start_mpv() {
    let shelf = Shelf::with_download();
    install_script(&shelf);
    watch(&shelf, mpv(&shelf), &[]).assert_jumped_and_captioned(&shelf);
    let unsubtitled = watch(&shelf, mpv(&shelf), &["--sid=no"]);
    assert!(!unsubtitled.heard_the_read() && unsubtitled.seen.iter().all(|seen| seen.text.is_empty()));
}

#[test]
fn a_cached_video_needs_no_track_no_model_files_and_no_gpu() {
    let shelf = Shelf::with_download();
    for file in ["detector_fp16.onnx", "detector_meta.json", "tokenizer/tokenizer.json"] {
        let builtin = Path::new(env!("CARGO_MANIFEST_DIR")).join("../models/builtin");
        shelf.write(&format!(".model/{file}"), fs::read(builtin.join(file)).unwrap());
    }
    shelf.text(&["analyze", ".", "--model=.model", "--device=cpu"]);
    fs::remove_dir_all(shelf.path(".model")).unwrap();
    assert_eq!(shelf.run(&["analyze", ".", "--model=.model"]).code, Some(1), "no analysis is possible now");

    let play = || watch(&shelf, shelf.skipline(&["play", "--model=.model", "--device=gpu", &named(".mkv")]), &[]);
    play().assert_jumped_and_captioned(&shelf);
    shelf.remove(&named(".en.json3"));
    play().assert_jumped_and_captioned(&shelf);
    assert!(shelf.text(&["show", ID]).contains(".model detector on the CPU, from the cache"));
}

#[test]
fn a_viewer_can_go_back_into_a_read() {
    let shelf = Shelf::with_download();
    for command in ["seek 75 absolute+exact", "script-binding skipline-toggle"] {
        let watched = play(&shelf, &[&format!("--script-opts=watcher-then={command}"), "--speed=10", "--end=125"]);
        assert!(
            watched.heard_the_read() && watched.terminal.matches("Sponsor skipped").count() == 1,
            "{}",
            watched.terminal
        );
    }
}

#[test]
fn a_file_that_was_already_cut_is_not_skipped_and_the_viewer_is_told() {
    let shelf = Shelf::with_download();
    shelf.write(&named(".info.json"), json!({"duration": LENGTH}).to_string());
    shelf.text(&["analyze", "."]);
    shelf.media(&named(".mkv"), LENGTH - 5.0);
    for sidecar in [".info.json", ".en.json3"] {
        shelf.remove(&named(sidecar));
        let watched = play(&shelf, &["--speed=20"]);
        assert!(watched.heard_the_read() && watched.terminal.contains("already cut"), "{}", watched.terminal);
    }
}

#[test]
fn mpv_loads_our_sidecar_by_itself() {
    let shelf = Shelf::with_download();
    shelf.write(&named(".en.vtt"), "WEBVTT\n\n00:00.000 --> 02:30.000\nthe site's own\n");
    shelf.text(&["analyze", ".", "--sidecars"]);
    let (watched, ours) = (watch(&shelf, mpv(&shelf), &["--end=60"]), shelf.read(&named(".srt")));
    assert!(watched.seen.iter().any(|seen| !seen.text.is_empty() && ours.contains(&seen.text)), "{}", watched.terminal);
}

#[test]
fn what_is_missing_is_named() {
    let shelf = Shelf::new();
    shelf.media(&named(".mkv"), LENGTH);
    assert!(play(&shelf, &["--end=57"]).terminal.contains("no captions beside it and is not in the cache"));
    shelf.write(&named(".en.srt"), "Buy flour.");
    assert!(play(&shelf, &["--end=57"]).terminal.contains(".en.srt: not a caption file"));

    let ran = Ran::from(shelf.skipline(&["play", "--", &named(".mkv")]).env("PATH", shelf.path("")).output().unwrap());
    assert!(ran.code == Some(1) && ran.stderr.contains("mpv was not found"), "{ran:?}");
    assert!(shelf.run(&["play", "gone.mkv"]).stderr.contains("gone.mkv: No such file"));
}
