//! Who waits for whom. Nothing here is timed: a long track keeps the detector busy, and the order of replies tells.

use std::fs;

use serde_json::{Value, json};
use tempfile::tempdir;

use crate::browser::{Host, skipline};
use crate::tracks::{EXAMPLE, analyze, lasting, lookup, with};

const ENDLESS_MINUTES: u64 = 20 * 60;

fn is_segments(reply: &Value) -> bool {
    reply["type"] == "segments"
}

fn has_segment_near(reply: &Value, seconds: f64) -> bool {
    let is_near = |segment: &Value| (segment["start"].as_f64().unwrap() - seconds).abs() < 300.0;
    reply["segments"].as_array().is_some_and(|segments| segments.iter().any(is_near))
}

#[test]
fn the_playhead_comes_first_and_the_end_is_the_command_lines_answer() {
    let (home, track) = (tempdir().unwrap(), lasting(90));
    let replies = Host::start(&home).ask(with(analyze("v", &track), json!({"playhead": 3600})));
    let partial = replies.of_type("segments");
    assert!(has_segment_near(partial[0], 3600.0) && !has_segment_near(partial[0], 0.0), "{}", partial[0]);
    let first_cues = replies.of_type("captions")[0]["captions"].as_array().unwrap();
    assert!(
        first_cues[0]["start"].as_f64() <= Some(3600.0) && first_cues.last().unwrap()["end"].as_f64() > Some(3600.0)
    );

    // What was once called confident never changes.
    let early = partial.iter().flat_map(|reply| reply["segments"].as_array().unwrap());
    for segment in early.filter(|segment| segment["confident"] == true) {
        assert!(replies.segments().contains(segment), "{segment}");
    }

    let file = home.path().join("v.json3");
    fs::write(&file, track).unwrap();
    let printed = skipline(&home)
        .args(["analyze", "--no-cache", "--device", "cpu", "--format", "json"])
        .arg(file)
        .output()
        .unwrap();
    let printed: Value = serde_json::from_slice(&printed.stdout).unwrap();
    let mut captions = replies.items("captions");
    captions.sort_by(|a, b| a["start"].as_f64().partial_cmp(&b["start"].as_f64()).unwrap());
    assert_eq!(printed["segments"], json!(replies.segments()));
    assert!(printed["captions"] == json!(captions));
}

#[test]
fn nothing_waits_for_a_long_detection_which_follows_a_seek_and_stops_when_cancelled() {
    let home = tempdir().unwrap();
    let mut host = Host::start(&home);
    host.ask(analyze("cached", EXAMPLE)).done();
    let long = host.send(analyze("long", &lasting(ENDLESS_MINUTES)));
    host.until(long, is_segments).unwrap();
    host.until(long, |reply| reply["type"] == "captions").unwrap();

    for request in [json!({"type": "hello"}), lookup("cached"), analyze("cached", EXAMPLE), json!({"type": "list"})] {
        host.ask(request).done();
    }
    assert_eq!(host.ask(json!({"type": "playhead", "target": long, "playhead": 70_000})).done()["running"], true);
    let so_far = host.until(long, |reply| has_segment_near(reply, 70_000.0)).unwrap();
    assert!(!so_far.0.iter().any(|reply| has_segment_near(reply, 60_000.0)));

    let cancel = json!({"type": "cancel", "target": long});
    assert_eq!(host.ask(cancel.clone()).done()["running"], true);
    assert_eq!(host.finish(long).code(), "cancelled");
    assert_eq!(host.ask(cancel).done()["running"], false);
    host.ask(with(analyze("next", EXAMPLE), json!({"visible": false}))).done();
    assert!(host.ask(lookup("long")).done()["model"].is_null());
}

#[test]
fn the_tab_made_visible_last_goes_first() {
    let home = tempdir().unwrap();
    let mut host = Host::start(&home);
    let long = host.send(with(analyze("long", &lasting(ENDLESS_MINUTES)), json!({"captions": false})));
    host.until(long, is_segments).unwrap();
    let hidden = host.send(with(analyze("hidden", EXAMPLE), json!({"visible": false})));
    host.ask(analyze("newest", EXAMPLE)).done();
    assert!(!host.has_ended(hidden));

    host.ask(json!({"type": "playhead", "target": hidden, "visible": true})).done();
    host.finish(hidden).done();
    assert!(!host.has_ended(long));
}

#[test]
fn closing_the_port_ends_the_host_in_the_middle_of_work() {
    let home = tempdir().unwrap();
    let mut host = Host::start(&home);
    let long = host.send(analyze("long", &lasting(ENDLESS_MINUTES)));
    host.until(long, is_segments).unwrap();
    host.close();
    assert!(host.try_finish(long).is_none());
}

#[test]
fn a_flood_of_tracks_is_turned_away_and_a_lookup_is_not() {
    let home = tempdir().unwrap();
    let mut host = Host::start(&home);
    let long = host.send(with(analyze("long", &lasting(ENDLESS_MINUTES)), json!({"captions": false})));
    host.until(long, is_segments).unwrap();
    let hidden = json!({"visible": false, "captions": false});
    let flood: Vec<_> = (0..300).map(|_| host.send(with(analyze("v", EXAMPLE), hidden.clone()))).collect();
    assert_eq!(host.finish(flood[299]).code(), "busy");
    assert_eq!(host.ask(lookup("unknown")).code(), "not_cached");
}
