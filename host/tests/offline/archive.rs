use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};

use serde_json::{Value, json};

use crate::shelf::{EXAMPLE, ID, LENGTH, Shelf, named};

const GREETING: &str = "1\n00:00:01,000 --> 00:00:03,000\nHello there.\n";

fn rows(lines: &str, field: &str) -> Value {
    lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()[field].take()).collect()
}

#[test]
fn a_folder_is_analysed_by_video_past_a_bad_file_and_resumed_from_the_cache() {
    let shelf = Shelf::new();
    shelf.write("a bad one.en.srt", "Buy flour.");
    shelf.write("b/Bread [aaaaaaaaaaa].en-orig.json3", EXAMPLE);
    shelf.write("b/Bread [aaaaaaaaaaa].de.srt", GREETING);
    shelf.write("b/Bread [aaaaaaaaaaa].en.srt", GREETING);
    shelf.write("b/Bread [aaaaaaaaaaa].live_chat.json", "{");
    shelf.write("b/package.json", r#"{"name": "x"}"#);
    shelf.write("c/No id.en.srt", GREETING);
    shelf.write("c/No id.info.json", json!({"id": "bbbbbbbbbbb", "title": "A title", "duration": 9}).to_string());
    shelf.write("c/Silent \x1b[2J.mp4", "");
    symlink("..", shelf.path("c/loop")).unwrap();

    for cached in [false, true] {
        let ran = shelf.run(&["analyze", ".", "--format=json"]);
        assert_eq!(rows(&ran.stdout, "video_id"), json!(["aaaaaaaaaaa", "bbbbbbbbbbb"]), "{ran:?}");
        assert_eq!(rows(&ran.stdout, "cached"), json!([cached, cached]));
        assert_eq!(rows(&ran.stdout, "segments")[0][0]["category"], "sponsor");
        let ending =
            "No captions (1):\n  ./c/Silent \u{fffd}[2J.mp4\n\nFailed (1):\n  ./a bad one.en.srt: not a caption file";
        assert!(ran.code == Some(1) && ran.stderr.contains(ending), "{ran:?}");
        shelf.write("b/Our result.json", ran.stdout.lines().next().unwrap());
    }
    assert!(shelf.text(&["cache", "list"]).contains("A title"));
    assert_eq!(fs::read_dir(shelf.path("c")).unwrap().count(), 4, "nothing is written unasked");
}

#[test]
fn sidecars_are_renewed_and_never_taken_for_a_track() {
    let shelf = Shelf::with_download();
    let ran = shelf.run(&["analyze", "--sidecars", "--", &named(".mkv")]);
    assert!(ran.code == Some(0) && ran.stderr.contains("Wrote 2 files"), "{ran:?}");
    assert_eq!(shelf.read(&named(".edl")), shelf.text(&["show", ID, "--format=edl"]));
    let mode = |suffix| fs::metadata(shelf.path(&named(suffix))).unwrap().mode();
    assert_eq!(mode(".srt"), mode(".en.json3"), "a media server can read them");
    assert!(!shelf.run(&["analyze", ".", "--sidecars"]).stderr.contains("Wrote"));

    shelf.text(&["analyze", ".", "--sidecars=srt,ffconcat,sponsorblock,json", "--width=20"]);
    assert_eq!(shelf.read(&named(".srt")), shelf.text(&["show", ID, "--format=srt", "--width=20"]));

    shelf.remove(&named(".en.json3"));
    shelf.text(&["cache", "clear"]);
    let ran = shelf.run(&["analyze", "."]);
    assert!(ran.code == Some(0) && ran.stdout.is_empty() && ran.stderr.contains("No captions (1)"), "{ran:?}");
}

#[test]
fn a_users_own_files_are_left_alone() {
    let shelf = Shelf::with_download();
    shelf.write(&named(".srt"), GREETING);
    shelf.write(&named(".edl"), "1 2 0\n");
    let ran = shelf.run(&["analyze", ".", "--sidecars"]);
    assert!(ran.stderr.contains(&format!("without --force (1):\n  ./{}", named(".edl"))), "{ran:?}");
    assert_eq!([shelf.read(&named(".srt")), shelf.read(&named(".edl"))], [GREETING, "1 2 0\n"]);
    assert!(shelf.read(&named(".skipline.srt")).contains("sourdough"));

    shelf.text(&["analyze", ".", "--sidecars", "--force"]);
    assert!(shelf.read(&named(".srt")) == GREETING && shelf.read(&named(".edl")).ends_with(" 3\n"));
    shelf.write(&named(".edl"), "60 100 3\n");
    shelf.text(&["analyze", ".", "--sidecars"]);
    assert_eq!(shelf.read(&named(".edl")), "60 100 3\n", "an edit makes a file the user's");
    assert_eq!(shelf.run(&["analyze", "-o", &format!("./{}", named(".mkv")), "."]).code, Some(2));
}

#[test]
fn a_track_that_needs_no_change_stays_the_users() {
    let shelf = Shelf::new();
    let track = "1\n00:00:30,000 --> 00:00:33,000\nHello there, and welcome.\n\n";
    shelf.write("v.srt", track);
    assert_eq!(shelf.text(&["analyze", "v.srt", "--format=srt"]), track);
    for (seconds, width) in [(40.0, "--width=42"), (40.0, "--width=15"), (5.0, "--width=42")] {
        shelf.media("v.mkv", seconds);
        shelf.text(&["analyze", ".", "--sidecars", width]);
        assert_eq!(shelf.read("v.srt"), track);
    }
}

#[test]
fn a_translation_leaves_the_skip_list() {
    let shelf = Shelf::with_download();
    shelf.write(&named(".de.srt"), GREETING.replace("Hello there", "Guten Morgen"));
    shelf.text(&["analyze", "--sidecars=edl", "--", &named(".en.json3"), &named(".de.srt")]);
    assert!(shelf.read(&named(".edl")).ends_with(" 3\n"));
}

#[test]
fn a_file_that_is_cut_later_loses_our_sidecars() {
    let shelf = Shelf::with_download();
    shelf.text(&["analyze", ".", "--sidecars"]);
    shelf.media(&named(".mkv"), LENGTH - 40.0);
    let ran = shelf.run(&["analyze", ".", "--sidecars"]);
    assert!(ran.code == Some(0) && ran.stderr.contains("already cut and not skipped (1)"), "{ran:?}");
    assert_eq!(fs::read_dir(shelf.path("")).unwrap().count(), 2);
}

#[test]
fn captions_that_were_cut_with_the_file_are_shown_and_do_not_pass_for_the_videos() {
    let shelf = Shelf::new();
    shelf.write("whole/v.json3", EXAMPLE);
    let captions = shelf.text(&["analyze", "whole/v.json3", "--format=vtt", "--video-id", ID]);
    let before = shelf.text(&["show", ID, "--format=json"]);
    shelf.media(&named(".mkv"), LENGTH);
    shelf.write(&named(".en.vtt"), captions);
    shelf.write(&named(".info.json"), json!({"duration": LENGTH + 30.0}).to_string());

    let line = shelf.text(&["analyze", "--sidecars", "--format=json", "--", &named(".mkv")]);
    assert!(rows(&line, "reason")[0]["code"] == "already_cut" && rows(&line, "segments") == json!([[]]), "{line}");
    assert!(shelf.read(&named(".srt")).contains("sourdough") && !shelf.path(&named(".edl")).exists());
    assert_eq!(shelf.text(&["show", ID, "--format=json"]), before);
}

#[test]
fn videos_of_the_same_name_are_not_taken_for_each_other() {
    let shelf = Shelf::new();
    shelf.write("a/01.en.json3", EXAMPLE);
    shelf.write("b/01.en.srt", GREETING);
    shelf.media("b/01.mkv", 5.0);
    shelf.media("a/01.mkv", LENGTH);
    shelf.media("c/01.mkv", LENGTH + 3.0);
    shelf.text(&["analyze", "a"]);
    assert!(shelf.run(&["analyze", "c", "--sidecars"]).stderr.contains("No captions (1)"));
    shelf.remove("a/01.en.json3");
    assert!(shelf.text(&["analyze", "a"]).contains("skipped  a/01.mkv"));
    assert_eq!(shelf.text(&["analyze", "b"]).trim(), "too short  b/01.mkv");
    shelf.write("d/01.en.srt", GREETING);
    assert_eq!(rows(&shelf.text(&["analyze", "d", "--format=json"]), "duration"), json!([3.0]));
}

#[test]
fn a_missing_ffprobe_is_named() {
    let shelf = Shelf::new();
    shelf.write("v.mkv", "");
    shelf.write("v.en.srt", GREETING);
    let output = shelf.skipline(&["analyze", "."]).env("PATH", shelf.path("")).output().unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("ffprobe was not found"));
}
