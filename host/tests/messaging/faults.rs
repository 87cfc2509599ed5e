//! Bad input, and a disk that does not do its part.

use std::fs;

use serde_json::{Value, json};
use skipline::messaging::frame::MAX_REQUEST_BYTES;
use tempfile::tempdir;

use crate::browser::{Host, framed};
use crate::tracks::{EXAMPLE, analyze, lookup, saying, with};

/// Requests with a good id, and the error that each gets.
pub fn bad_requests() -> Vec<(Value, &'static str)> {
    let analyze_with = |fields| with(analyze("v", &saying("Hello.")), fields);
    let backward = json!({"kind": "reject", "span": {"start": 9, "end": 1}});
    vec![
        (json!({}), "bad_request"),
        (json!({"type": 5}), "bad_request"),
        (json!({"type": "dance"}), "unknown_type"),
        (json!({"type": "list", "protocol": 2}), "unsupported_protocol"),
        (json!({"type": "list", "limit": -1}), "bad_request"),
        (json!({"type": "analyze", "video_id": "v"}), "bad_request"),
        (json!({"type": "lookup"}), "bad_request"),
        (lookup(""), "bad_request"),
        (lookup(&"v".repeat(5000)), "bad_request"),
        (lookup("never seen"), "not_cached"),
        (analyze("v", ""), "bad_track"),
        (analyze("v", "<html>Sorry</html>"), "bad_track"),
        (analyze_with(json!({"base64": true})), "bad_request"),
        (analyze_with(json!({"width": 0})), "bad_request"),
        (analyze_with(json!({"sensitivity": 1.5})), "bad_request"),
        (analyze_with(json!({"playhead": -1})), "bad_request"),
        (analyze_with(json!({"duration": 1e300})), "bad_request"),
        (analyze_with(json!({"private": "yes"})), "bad_request"),
        (analyze_with(json!({"model": "../base"})), "bad_request"),
        (analyze_with(json!({"line_model": "base"})), "bad_request"),
        (json!({"type": "correct", "video_id": "v", "correction": backward}), "bad_request"),
        (json!({"type": "remove", "model": ".."}), "bad_request"),
        (json!({"type": "cancel"}), "bad_request"),
    ]
}

/// Frames whose id cannot be read.
pub const NAMELESS: [(&[u8], &str); 7] = [
    (b"", "bad_json"),
    (b"{\"id\": 1, ", "bad_json"),
    (b"\xff\xfe", "bad_json"),
    (b"[1]", "bad_request"),
    (b"null", "bad_request"),
    (b"{\"type\": \"hello\"}", "bad_request"),
    (b"{\"id\": 1.5, \"type\": \"hello\"}", "bad_request"),
];

#[test]
fn each_bad_request_gets_its_code_and_the_host_goes_on() {
    let home = tempdir().unwrap();
    let mut host = Host::start(&home);
    for (request, code) in bad_requests() {
        assert_eq!(host.ask(request.clone()).code(), code, "{request}");
    }
    for (body, code) in NAMELESS {
        host.write(&framed(body));
        let reply = host.next().unwrap();
        assert_eq!((&reply["id"], &reply["code"]), (&Value::Null, &json!(code)), "{body:?}");
    }
    host.write(&framed(format!("{{\"id\": 0, \"type\": \"list\", \"limit\": {}", "[".repeat(100_000)).as_bytes()));
    assert_eq!(host.next().unwrap()["code"], "bad_json");
    host.ask(json!({"type": "hello"})).done();
}

#[test]
fn long_text_never_makes_a_long_reply() {
    let home = tempdir().unwrap();
    let mut host = Host::start(&home);
    let long = "\u{1}".repeat(1 << 20);
    assert_eq!(host.ask(json!({"type": long})).code(), "unknown_type");
    assert_eq!(host.ask(json!({"type": "list", "limit": long})).code(), "bad_request");
    host.ask(with(analyze("v", &saying("Hello.")), json!({"title": long, "channel": long}))).done();
    assert_eq!(host.ask(json!({"type": "list"})).items("videos").len(), 1);
}

#[test]
fn more_segments_than_a_reply_holds_lose_their_openings_and_then_the_weakest() {
    let home = tempdir().unwrap();
    let mut host = Host::start(&home);
    let segment = |at: u32| {
        let score = if at.is_multiple_of(2) { 0.9 } else { 0.7 };
        json!({"category": "sponsor", "start": 10 + at * 2, "end": 11 + at * 2, "score": score, "confident": true, "opening": "so ".repeat(50)})
    };
    let reject =
        json!({"type": "correct", "video_id": "v", "correction": {"kind": "reject", "span": {"start": 0, "end": 1}}});
    for (sent, kept, weakest) in [(8000, 8000, 0.7), (16_000, 8000, 0.9)] {
        let replies = host.ask(with(reject.clone(), json!({"segments": Vec::from_iter((0..sent).map(segment))})));
        assert_eq!(replies.segments().len(), kept);
        assert!(
            replies
                .segments()
                .iter()
                .all(|segment| segment["opening"] == "" && segment["score"].as_f64() >= Some(weakest))
        );
    }
}

#[test]
fn a_frame_past_the_limit_is_refused_before_it_arrives_and_never_held() {
    let home = tempdir().unwrap();
    let mut host = Host::start(&home);
    host.write(&(MAX_REQUEST_BYTES + (1 << 20)).to_ne_bytes());
    assert_eq!(host.next().unwrap()["code"], "too_large");
    let megabyte = vec![b' '; 1 << 20];
    (0..MAX_REQUEST_BYTES >> 20).for_each(|_| host.write(&megabyte));
    #[cfg(target_os = "linux")]
    assert!(host.memory("VmHWM:") < 30_000);
    host.write(&megabyte);
    host.ask(json!({"type": "hello"})).done();
}

fn assert_answers_but_stores_nothing(mut host: Host) {
    let replies = host.ask(analyze("new", EXAMPLE));
    assert!(replies.segments().len() == 1 && !replies.items("captions").is_empty());
    assert!(replies.done()["notes"].to_string().contains("cache"), "{}", replies.done());
    let correction = json!({"kind": "reject", "span": replies.segments()[0]});
    assert_eq!(host.ask(json!({"type": "correct", "video_id": "new", "correction": correction})).code(), "storage");
}

#[test]
fn a_home_that_cannot_be_made_still_gets_its_answer() {
    let file = tempfile::NamedTempFile::new().unwrap();
    assert_answers_but_stores_nothing(Host::start(file.path().join("home")));
}

#[cfg(unix)]
#[test]
fn a_disk_that_takes_no_more_still_gives_new_and_cached_answers() {
    use crate::browser::{ORIGIN, binary};
    let home = tempdir().unwrap();
    let mut host = Host::start(&home);
    host.ask(analyze("old", &saying("Hello."))).done();
    host.close();

    // With no file allowed a single byte, writes fail as on a full disk or in a read-only folder, for root too.
    let mut full = std::process::Command::new("sh");
    full.args(["-c", "trap '' XFSZ; ulimit -f 0; exec \"$0\" \"$1\""]).arg(binary()).arg(ORIGIN);
    let mut host = Host::spawn(full.env("SKIPLINE_HOME", home.path()).env("SKIPLINE_DEVICE", "cpu"));
    assert_eq!(host.ask(lookup("old")).items("captions").len(), 1);
    assert_answers_but_stores_nothing(host);
    assert_eq!(Host::start(&home).ask(lookup("old")).items("captions").len(), 1);
}

#[test]
fn hosts_that_meet_one_damaged_cache_set_it_aside_once() {
    let home = tempdir().unwrap();
    let damage = vec![7; 20_000];
    fs::write(home.path().join("cache.sqlite"), &damage).unwrap();
    let mut hosts: Vec<_> = (0..4).map(|_| Host::start(&home)).collect();
    let requests: Vec<_> = (0..4).map(|n| hosts[n].send(analyze(&n.to_string(), &saying("Hello.")))).collect();
    for (host, id) in hosts.iter_mut().zip(requests) {
        host.finish(id).done();
    }
    assert_eq!(hosts[0].ask(json!({"type": "list"})).done()["total"], 4);
    let files = fs::read_dir(&home).unwrap().map(|file| file.unwrap().path());
    let aside: Vec<_> = files.filter(|path| path.to_string_lossy().contains("damaged")).collect();
    assert!(aside.len() == 1 && fs::read(&aside[0]).unwrap() == damage, "{aside:?}");
    assert!(fs::read_to_string(home.path().join("host.log")).unwrap().contains("set aside"));
}
