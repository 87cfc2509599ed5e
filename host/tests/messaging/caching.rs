//! What is remembered, through both doors.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::tempdir;

use crate::browser::{Host, ORIGIN, skipline};
use crate::tracks::{EXAMPLE, analyze, lasting, lookup, saying, with};

/// The lines of JSON that a command prints.
pub fn printed(home: impl AsRef<Path>, arguments: &[&str]) -> Vec<Value> {
    let output = skipline(&home).current_dir(&home).args(arguments).args(["--format", "json"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect()
}

/// The path and bytes of every file.
fn contents(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let paths = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    let read = |path: &Path| vec![(path.display().to_string(), fs::read(path).unwrap())];
    let mut files: Vec<_> = paths.flat_map(|path| if path.is_dir() { contents(&path) } else { read(&path) }).collect();
    files.sort();
    files
}

fn correct(correction: Value) -> Value {
    json!({"type": "correct", "video_id": "v", "correction": correction})
}

fn spans(segments: &[Value]) -> Vec<(f64, f64)> {
    segments.iter().map(|segment| (segment["start"].as_f64().unwrap(), segment["end"].as_f64().unwrap())).collect()
}

#[test]
fn the_browser_and_the_command_line_share_one_cache() {
    let home = tempdir().unwrap();
    fs::write(home.path().join("v.json3"), EXAMPLE).unwrap();
    let fresh = printed(&home, &["analyze", "v.json3", "--probabilities"]).remove(0);
    assert_eq!(fresh["cached"], false);
    assert!(
        printed(&home, &["analyze", "v.json3", "--probabilities"])[0] == with(fresh.clone(), json!({"cached": true}))
    );
    assert_eq!(printed(&home, &["analyze", "v.json3", "--no-cache"])[0]["cached"], false);

    let mut host = Host::start(&home);
    for request in [analyze("v", EXAMPLE), lookup("v")] {
        let replies = host.ask(request);
        assert_eq!((&replies.done()["cached"], &replies.done()["stale"]), (&json!(true), &json!(false)));
        assert_eq!(json!(replies.segments()), fresh["segments"]);
        assert_eq!(json!(replies.items("captions")), fresh["captions"]);
    }
    assert!(host.ask(json!({"type": "hello"})).done()["device"].is_null(), "a model ran");

    assert_eq!(host.ask(analyze("v", &saying("Another track."))).done()["cached"], false);
    assert_eq!(printed(&home, &["show", "v"])[0]["captions"][0]["lines"], json!(["Another track."]));
    assert!(skipline(&home).args(["cache", "forget", "v"]).status().unwrap().success());
    assert_eq!(host.ask(lookup("v")).code(), "not_cached");
    assert_eq!(skipline(&home).args(["show", "v"]).output().unwrap().status.code(), Some(1));
}

#[test]
fn a_translation_analysed_later_does_not_hide_the_segments() {
    let home = tempdir().unwrap();
    let mut host = Host::start(&home);
    host.ask(analyze("v", EXAMPLE)).done();
    assert_eq!(host.ask(analyze("v", &saying("今天我們來聊聊怎麼做麵包。"))).done()["reason"]["code"], "not_english");
    assert_eq!(host.ask(lookup("v")).segments().len(), 1);
}

#[test]
fn a_lookup_keeps_a_video_from_eviction() {
    let home = tempdir().unwrap();
    let mut host = Host::spawn(skipline(&home).arg(ORIGIN).env("SKIPLINE_CACHE_MB", "1"));
    let track = lasting(60);
    for video_id in ["kept", "first", "2", "3", "4", "5", "6", "7"] {
        host.ask(with(analyze(video_id, &track), json!({"segments": false}))).done();
        host.ask(lookup("kept")).done();
    }
    assert_eq!(host.ask(lookup("first")).code(), "not_cached");
    assert!(host.ask(json!({"type": "list"})).done()["bytes"].as_u64() <= Some(1_000_000));
}

#[test]
fn a_new_sensitivity_needs_no_model() {
    let home = tempdir().unwrap();
    let mut host = Host::start(&home);
    // With most of its lead-in gone, the read's start is open to doubt.
    let mut track: serde_json::Value = serde_json::from_str(EXAMPLE).unwrap();
    let events = track["events"].as_array_mut().unwrap();
    events.retain(|event| !(58_000..72_000).contains(&event["tStartMs"].as_u64().unwrap()));
    let track = track.to_string();
    host.ask(analyze("v", &track)).done();
    let mut seconds_found = |sensitivity: f64| {
        let replies = host.ask(with(analyze("v", &track), json!({"sensitivity": sensitivity})));
        assert_eq!(replies.done()["cached"], true);
        assert_eq!(host.ask(with(lookup("v"), json!({"sensitivity": sensitivity}))).segments(), replies.segments());
        spans(replies.segments()).iter().map(|(start, end)| end - start).sum::<f64>()
    };
    assert!(seconds_found(0.0) < seconds_found(1.0));
}

#[test]
fn corrections_outlive_the_cache_and_reach_every_answer() {
    let home = tempdir().unwrap();
    let mut host = Host::start(&home);
    let found = host.ask(analyze("v", EXAMPLE)).segments().clone();
    let to = json!({"start": 70, "end": 95});
    let moved = host.ask(correct(json!({"kind": "move", "from": found[0], "to": to, "category": "sponsor"})));
    assert_eq!(spans(moved.segments()), [(70.0, 95.0)]);
    let added = host.ask(correct(json!({"kind": "add", "span": {"start": 0, "end": 5}, "category": "selfpromo"})));
    assert!(added.segments()[0]["opening"].as_str().unwrap().starts_with("so this is"));

    assert_eq!(host.ask(json!({"type": "clear"})).done()["forgotten"], 1);
    let again = host.ask(with(analyze("v", EXAMPLE), json!({"title": "Bread", "duration": 200})));
    assert_eq!((again.segments(), &again.done()["corrected"]), (added.segments(), &json!(true)));
    assert_eq!(printed(&home, &["show", "v"])[0]["segments"], json!(added.segments()));
    let listed = host.ask(json!({"type": "list"})).items("videos");
    assert_eq!(
        json!([listed[0]["title"], listed[0]["duration"], listed[0]["skippable"]]),
        json!(["Bread", 200.0, 25.0])
    );
    assert_eq!(printed(&home, &["cache", "list"]), listed);

    assert_eq!(spans(host.ask(correct(json!({"kind": "reject", "span": to}))).segments()), [(0.0, 5.0)]);
    assert_eq!(host.ask(correct(json!({"kind": "reset"}))).segments(), &found);
}

#[test]
fn private_requests_change_no_byte() {
    let home = tempdir().unwrap();
    let private = |request| with(request, json!({"private": true}));
    let browse = || {
        let mut host = Host::start(&home);
        let found = host.ask(private(analyze("v", EXAMPLE))).segments().clone();
        let reject = with(correct(json!({"kind": "reject", "span": found[0]})), json!({"segments": found}));
        let rejected = host.ask(private(reject));
        assert!(rejected.segments().is_empty() && rejected.done()["stored"] == false);
        assert_eq!(host.ask(private(analyze("w", "not captions"))).code(), "bad_track");
        host.ask(private(with(analyze("w", EXAMPLE), json!({"model": "large"})))).done();
        host.ask(private(json!({"type": "list"}))).done();
        let seen = host.ask(private(lookup("v")));
        host.close();
        seen
    };
    assert_eq!(browse().code(), "not_cached");
    assert_eq!(contents(home.path()), []);

    let mut host = Host::start(&home);
    host.ask(analyze("v", EXAMPLE)).done();
    host.close();
    let before = contents(home.path());
    assert_eq!(browse().segments().len(), 1);
    assert!(contents(home.path()) == before);
}

#[test]
fn a_video_id_is_only_text() {
    let folder = tempdir().unwrap();
    let home = folder.path().join("home");
    let mut host = Host::start(&home);
    let ids = ["../outside", "'; DROP TABLE videos; --", "%", "a\0b", "a\0c", "-dash", "影片\n\u{1b}[2J"];
    for (index, id) in ids.iter().enumerate() {
        host.ask(analyze(id, &saying(&format!("Video {index}.")))).done();
    }
    assert_eq!(printed(&home, &["show", "-dash"])[0]["video_id"], "-dash");
    assert!(!skipline(&home).args(["cache", "list"]).output().unwrap().stdout.contains(&0x1b));
    for (index, id) in ids.iter().enumerate() {
        assert_eq!(host.ask(lookup(id)).items("captions")[0]["lines"][0], format!("Video {index}."));
        assert_eq!(host.ask(json!({"type": "forget", "video_id": id})).done()["forgotten"], 1);
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}
