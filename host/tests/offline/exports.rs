use serde_json::{Value, json};
use skipline::analysis::millis;
use skipline::sponsor::TAIL_SECONDS;
use skipline_captions::{Word, read_str};

use crate::shelf::{EXAMPLE, ID, LENGTH, Shelf, named, succeeded};

/// As `docs/offline.md` has it.
const EXACT_CUT: &str = "-vf select=concatdec_select -af aselect=concatdec_select,aresample=async=1";

fn probe(shelf: &Shelf, name: &str) -> Value {
    let mut ffprobe = shelf.command("ffprobe");
    serde_json::from_str(&succeeded(
        ffprobe.args(["-of", "json", "-show_format", "-show_chapters"]).arg(shelf.path(name)),
    ))
    .unwrap()
}

fn number(text: &Value) -> f64 {
    text.as_str().unwrap().parse().unwrap()
}

fn words_outside((start, end): (f64, f64)) -> Vec<Word> {
    let words = read_str(EXAMPLE).unwrap().words.into_iter();
    words.filter(|word| !(millis(start)..=millis(end - TAIL_SECONDS)).contains(&word.start)).collect()
}

fn texts(words: &[Word]) -> Vec<&str> {
    words.iter().map(|word| word.text.as_str()).collect()
}

#[test]
fn ffmpeg_cuts_to_the_expected_length_and_the_captions_follow() {
    let shelf = Shelf::with_download();
    shelf.text(&["analyze", "-o", "talk.ffconcat", "--", &named(".en.json3")]);
    let (start, end) = shelf.read_span();
    let mut ffmpeg = shelf.command("ffmpeg");
    ffmpeg.args("-f concat -safe 0 -segment_time_metadata 1 -i talk.ffconcat".split(' ')).args(EXACT_CUT.split(' '));
    succeeded(ffmpeg.args(["-c:v", "mpeg4", "-c:a", "flac", "talk (cut).mkv"]));
    let length = number(&probe(&shelf, "talk (cut).mkv")["format"]["duration"]);
    assert!((length - (LENGTH - (end - start))).abs() < 0.3, "{length}");

    let (captions, kept) = (shelf.read("talk (cut).srt"), words_outside((start, end)));
    let retimed = read_str(&captions).unwrap().words;
    assert_eq!(texts(&retimed), texts(&kept));
    let whole = read_str(&shelf.text(&["show", ID, "--format=srt"])).unwrap().words;
    let moved = f64::from(whole.last().unwrap().end - retimed.last().unwrap().end) / 1e3;
    assert!((moved - (end - start)).abs() < 0.002, "{moved}");

    assert_eq!(shelf.text(&["show", ID, "--format=srt", "--cut"]), captions);
    assert_eq!(shelf.text(&["show", ID, "--format=ffconcat"]), shelf.read("talk.ffconcat"));
    shelf.write("mine (cut).srt", "mine");
    assert_eq!(shelf.run(&["show", ID, "-o", "mine.ffconcat"]).code, Some(1));
    assert_eq!(shelf.read("mine (cut).srt"), "mine");
}

#[test]
fn ffmpeg_reads_our_chapters_and_titles_stay_text() {
    let shelf = Shelf::with_download();
    let chapters =
        json!([{"start_time": 0, "title": "a=b; #1 \"酸種\"\n[CHAPTER]"}, {"start_time": 80, "title": r"C:\"}]);
    shelf.write(&named(".info.json"), json!({"id": ID, "duration": LENGTH, "chapters": chapters}).to_string());
    shelf.write("list", shelf.text(&["analyze", "--format=chapters", "--", &named(".mkv")]));
    let mut ffmpeg = shelf.command("ffmpeg");
    succeeded(
        ffmpeg.arg("-i").arg(shelf.path(&named(".mkv"))).args("-i list -map_chapters 1 -c copy marked.mkv".split(' ')),
    );

    let (probed, (start, end)) = (probe(&shelf, "marked.mkv"), shelf.read_span());
    let found = Vec::from_iter(probed["chapters"].as_array().unwrap().iter().map(|chapter| {
        (
            number(&chapter["start_time"]),
            number(&chapter["end_time"]),
            chapter["tags"]["title"].as_str().unwrap().trim(),
        )
    }));
    assert_eq!(found, [(0.0, start, "a=b; #1 \"酸種\" [CHAPTER]"), (start, end, "Sponsor"), (end, LENGTH, r"C:\")]);
}

#[test]
fn analyze_and_show_give_the_same_exports() {
    let shelf = Shelf::with_download();
    let export = |format| {
        let analysed = shelf.text(&["analyze", "--format", format, "--", &named(".en.json3")]);
        assert_eq!(shelf.text(&["show", ID, "--format", format]), analysed);
        analysed
    };
    let [edl, sponsorblock, transcript, vtt] = ["edl", "sponsorblock", "transcript", "vtt"].map(export);
    let (start, end) = shelf.read_span();
    assert_eq!(edl, format!("{start:.3} {end:.3} 3\n"));
    assert_eq!(serde_json::from_str::<Value>(&sponsorblock).unwrap()[0]["segment"], json!([start, end]));
    assert_eq!(Vec::from_iter(transcript.split_whitespace()), texts(&words_outside((start, end))));
    assert!(!transcript.contains("meal kit") && vtt.contains("meal"));
}

#[test]
fn no_list_of_times_is_made_for_a_file_that_was_already_cut() {
    let shelf = Shelf::with_download();
    shelf.text(&["analyze", "."]);
    shelf.media(&named(".mkv"), LENGTH - 40.0);
    for format in ["--format=edl", "--format=chapters", "--format=ffconcat"] {
        for arguments in [&["show", ID, format][..], &["analyze", format, "--", &named(".en.json3")]] {
            let ran = shelf.run(arguments);
            assert!(ran.code == Some(1) && ran.stdout.is_empty() && ran.stderr.contains("already cut"), "{ran:?}");
        }
    }
}

#[test]
fn the_outputs_name_gives_its_format_and_no_input_is_overwritten() {
    let shelf = Shelf::new();
    shelf.write("v.json3", EXAMPLE);
    for (name, opening) in [("v.ffmeta", ";FFMETADATA1"), ("v.sponsorblock.json", "[{"), ("V.JSON", "{")] {
        shelf.text(&["analyze", "v.json3", "-o", name]);
        assert!(shelf.read(name).starts_with(opening), "{name}");
    }
    assert!(shelf.text(&["analyze", "v.json3", "--format=vtt", "-o", "-"]).starts_with("WEBVTT"));

    shelf.write("notes", "Buy flour.");
    for wrong in [&["-o", "v.ass"][..], &["-o", "cut.mkv"], &["notes", "-o", "notes"], &["--video-id="]] {
        assert_eq!(shelf.run(&[&["analyze", "v.json3"], wrong].concat()).code, Some(2), "{wrong:?}");
    }
    assert_eq!(shelf.read("notes"), "Buy flour.");
}
