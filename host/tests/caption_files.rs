//! Real caption files, from their bytes to the captions and segments that a viewer gets.

mod outside;

use std::io::Write;
use std::process::{Command, Stdio};

use outside::{File, files};
use serde_json::Value;
use skipline_captions::{Cue, Origin, Track, language_of, name, read, read_str, write};
use skipline_linebreak::{DEFAULT_WIDTH, columns, cues};

impl File {
    fn track(&self) -> Track {
        read(&self.bytes, None).unwrap_or_else(|error| panic!("{}: {error}", self.name))
    }
}

/// The json3 of the same video as an automatic WebVTT or SRT file.
fn json3_of(file: &File) -> File {
    let video = file.name.split(['/', '.']).nth(1).unwrap();
    files(&format!("json3-asr/{video}.")).remove(0)
}

/// A track of under an hour as WebVTT with word times.
fn timed_vtt(track: &Track) -> File {
    let clock = |time: u32| format!("{:02}:{:02}.{:03}", time / 60_000, time / 1000 % 60, time % 1000);
    let mut vtt = String::from("WEBVTT\n");
    for line in track.words.chunks(7) {
        let (start, end) = (clock(line[0].start), clock(line[line.len() - 1].end));
        let timed: String = line.iter().map(|word| format!("<{}><c> {}</c>", clock(word.start), word.text)).collect();
        vtt += &format!("\n{start} --> {end}\n \n{timed}\n");
    }
    File { name: "timed.vtt".into(), bytes: vtt.into() }
}

fn words(track: &Track) -> Vec<&str> {
    track.words.iter().map(|word| word.text.as_str()).collect()
}

fn shown(cues: &[Cue]) -> String {
    cues.iter().flat_map(|cue| &cue.lines).flat_map(|line| line.split_whitespace()).collect()
}

fn analyze(file: &File) -> Value {
    let home = tempfile::tempdir().unwrap();
    let mut child = Command::new(env!("CARGO_BIN_EXE_skipline"))
        .args(["analyze", "-", "--format", "json", "--device", "cpu", "--model", "builtin"])
        .env("SKIPLINE_HOME", home.path())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(&file.bytes).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{}", file.name);
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
#[ignore = "needs SKIPLINE_TEST_DATA"]
fn outside_captions_hold_every_word_in_order_and_fit() {
    for file in files("") {
        let (name, track) = (&file.name, file.track());
        let cues = cues(&track, DEFAULT_WIDTH, None).unwrap();
        assert!(shown(&cues) == words(&track).concat(), "{name}");
        assert!(cues.iter().flat_map(|cue| [cue.start, cue.end]).is_sorted(), "{name}");
        for cue in &cues {
            assert!(cue.start < cue.end && (1..=2).contains(&cue.lines.len()), "{name}: {cue:?}");
            assert!(cue.lines.iter().all(|line| columns(line) <= DEFAULT_WIDTH), "{name}: {cue:?}");
        }
        for export in [write::vtt(&cues), write::srt(&cues)] {
            assert!(words(&read_str(&export).unwrap()).concat() == shown(&cues), "{name}");
        }
    }
}

#[test]
#[ignore = "needs SKIPLINE_TEST_DATA"]
fn outside_words_hold_no_syntax() {
    for file in files("") {
        let text = words(&file.track()).join(" ");
        for syntax in ["-->", "<c>", "<i>", "</font>", "&amp;", "&#", "&gt;", "&nbsp;", "{\\", "\\N", "\u{FFFD}"] {
            assert!(!text.contains(syntax), "{}: {syntax}", file.name);
        }
    }
}

/// The published detector splits each piece at white space and spreads the words up to the next piece.
#[test]
#[ignore = "needs SKIPLINE_TEST_DATA"]
fn outside_json3_gives_the_published_detectors_words_and_starts() {
    for file in files(".json3") {
        let json: Value = serde_json::from_slice(&file.bytes).unwrap();
        let number = |value: &Value| value.as_u64().unwrap_or(0);
        let mut expected = Vec::new();
        for event in json.get("events").unwrap_or(&json).as_array().unwrap() {
            let start = number(&event["tStartMs"]);
            let segs = event["segs"].as_array().into_iter().flatten();
            let pieces = segs.map(|seg| (seg["utf8"].as_str().unwrap_or(""), start + number(&seg["tOffsetMs"])));
            let pieces: Vec<_> = pieces.filter(|(text, _)| !text.trim().is_empty()).collect();
            for (index, &(text, at)) in pieces.iter().enumerate() {
                let end = pieces.get(index + 1).map_or(start + number(&event["dDurationMs"]), |next| next.1);
                let (span, count) = (end.saturating_sub(at), text.split_whitespace().count() as u64);
                expected.extend(text.split_whitespace().zip(0..).map(|(word, nth)| (word, at + span * nth / count)));
            }
        }
        let track = file.track();
        assert!(track.words.iter().map(|word| (word.text.as_str(), word.start.into())).eq(expected), "{}", file.name);
    }
}

#[test]
#[ignore = "needs SKIPLINE_TEST_DATA"]
fn outside_rolling_files_give_the_words_of_their_json3() {
    for file in files("vtt-asr/").iter().chain(&files(".rolling.srt")) {
        assert!(words(&file.track()) == words(&json3_of(file).track()), "{}", file.name);
    }
}

#[test]
#[ignore = "needs SKIPLINE_TEST_DATA"]
fn outside_webvtt_gives_the_segments_of_its_json3() {
    for file in files("vtt-asr/") {
        assert_eq!(analyze(&file)["segments"], analyze(&json3_of(&file))["segments"], "{}", file.name);
    }
    // None of those videos has a sponsor.
    let sponsored = &files("json3-asr/b1m-dubai")[0];
    let segments = &analyze(sponsored)["segments"];
    assert_eq!(segments[0]["category"], "sponsor");
    assert_eq!(&analyze(&timed_vtt(&sponsored.track()))["segments"], segments);
}

#[test]
#[ignore = "needs SKIPLINE_TEST_DATA"]
fn outside_origins_and_languages() {
    let automatic = ["asr", "whisper-json/", ".rolling.", "overlapping"].map(|pattern| (pattern, Origin::Automatic));
    let authored = ["manual", "ass/", "ttml/", "srv1/", "kurzgesagt"].map(|pattern| (pattern, Origin::Authored));
    for (pattern, origin) in automatic.into_iter().chain(authored) {
        for file in files(pattern) {
            assert_eq!(file.track().origin, origin, "{}", file.name);
        }
    }
    for file in files("") {
        let Some(tag) = name::parse(&file.name).language else { continue };
        // With a label that is wrong for all but the English ones, so the text has to tell.
        let language = language_of(&Track { language: None, ..file.track() }, Some("en"));
        assert_eq!(language.is_english(), tag.ends_with("en"), "{}", file.name);
        assert_eq!(language.is_chinese(), tag.starts_with("zh"), "{}", file.name);
    }
}

#[test]
#[ignore = "needs SKIPLINE_TEST_DATA"]
fn outside_a_german_track_gets_captions_and_the_reason_for_no_segments() {
    let analysis = analyze(&files("manual.de.srt")[0]);
    assert_eq!(analysis["segments"], Value::Array(Vec::new()));
    assert!(analysis["captions"].as_array().unwrap().len() > 50);
    assert_eq!(analysis["reason"]["code"], "not_english");
}
