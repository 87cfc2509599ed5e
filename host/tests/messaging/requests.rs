//! What each request answers.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpListener;

use base64::prelude::*;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::browser::{Host, ORIGIN, skipline};
use crate::tracks::{EXAMPLE, analyze, lasting, lookup, saying, with};

#[test]
fn both_browsers_get_a_hello_that_touches_no_gpu_and_no_file() {
    let home = tempdir().unwrap();
    for arguments in [[ORIGIN, "--parent-window=0"], ["/somewhere/org.skipline.host.json", "skipline@skipline"]] {
        let mut host = Host::spawn(skipline(&home).args(arguments));
        let replies = host.ask(json!({"type": "hello", "protocol": 999}));
        let hello = replies.done();
        assert_eq!((&hello["version"], &hello["protocol"]), (&json!(env!("CARGO_PKG_VERSION")), &json!(1)));
        let base = hello["models"].as_array().unwrap().iter().find(|model| model["name"] == "base").unwrap();
        assert!(base["installed"] == false && base["licence"].as_str().unwrap().contains("NC"));
        #[cfg(target_os = "linux")]
        assert!(!host.has_loaded_a_gpu_driver());
        host.close();
    }
    assert_eq!(fs::read_dir(&home).unwrap().count(), 0);
}

#[test]
fn the_smallest_analyze_finds_the_read_and_lays_out_captions() {
    let home = tempdir().unwrap();
    let replies = Host::start(&home).ask(analyze("v", EXAMPLE));
    assert_eq!((&replies.done()["model"], &replies.done()["cached"]), (&json!("builtin"), &json!(false)));
    let [read] = &replies.segments()[..] else { panic!("{:?}", replies.segments()) };
    assert!(read["start"].as_f64() < Some(80.0) && read["end"].as_f64() > Some(90.0) && read["opening"] != "");
    assert!(replies.items("captions")[0]["lines"][0].as_str().unwrap().starts_with("so this is"));
    assert_eq!(replies.of_type("layout")[0]["fits"], false);

    let curve = replies.of_type("curve")[0];
    let at = |seconds: f64| curve["values"][(seconds / curve["step"].as_f64().unwrap()) as usize].as_f64().unwrap();
    assert!(at(10.0) < 0.5 && at(85.0) > 0.5);
}

#[test]
fn one_track_is_searched_and_others_are_displayed() {
    let home = tempdir().unwrap();
    let mut host = Host::start(&home);
    let searched = host.ask(with(analyze("v", EXAMPLE), json!({"captions": false})));
    assert!(searched.of_type("layout").is_empty() && searched.of_type("captions").is_empty());
    for (label, text) in [("de", "Guten Tag"), ("fr", "Bonjour")] {
        let shown = host.ask(with(analyze("v", &saying(text)), json!({"segments": false, "track_label": label})));
        assert!(shown.of_type("segments").is_empty() && shown.done()["model"].is_null());
    }
    for (label, text) in [(json!("de"), "Guten Tag"), (Value::Null, "Bonjour")] {
        let found = host.ask(with(lookup("v"), json!({"track_label": label})));
        assert_eq!(found.items("captions")[0]["lines"], json!([text]));
        assert_eq!(found.segments(), searched.segments());
    }
    assert!(host.ask(with(lookup("v"), json!({"track_label": "it"}))).of_type("layout").is_empty());
}

#[test]
fn an_authors_track_fits_until_the_lines_are_too_narrow() {
    let home = tempdir().unwrap();
    let mut host = Host::start(&home);
    let track = saying("This line was broken\nby the person who wrote it.");
    assert_eq!(host.ask(analyze("v", &track)).of_type("layout")[0]["fits"], true);
    for request in [lookup("v"), analyze("v", &track)] {
        let narrow = host.ask(with(request, json!({"width": 20})));
        assert_eq!(narrow.of_type("layout")[0]["fits"], false);
        let lines: Vec<_> =
            narrow.items("captions").iter().flat_map(|cue| cue["lines"].as_array().unwrap().clone()).collect();
        assert!(lines.len() > 2 && lines.iter().all(|line| line.as_str().unwrap().len() <= 20), "{lines:?}");
    }
}

#[test]
fn another_language_gets_captions_and_the_reason_for_no_segments() {
    let home = tempdir().unwrap();
    let mut host = Host::start(&home);
    let text = saying(&"今天我們來聊聊怎麼做麵包。".repeat(10));
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for request in [with(analyze("v", &BASE64_STANDARD.encode(utf16)), json!({"base64": true})), lookup("v")] {
        let replies = host.ask(request);
        assert_eq!(replies.done()["reason"]["code"], "not_english");
        assert!(replies.segments().is_empty());
        assert!(replies.items("captions")[0]["lines"][0].as_str().unwrap().starts_with("今天"));
    }
}

#[test]
fn a_downloaded_file_is_found_by_its_name_and_not_skipped_if_it_was_cut() {
    let home = tempdir().unwrap();
    let mut host = Host::start(&home);
    host.ask(with(analyze("abcdefghijk", EXAMPLE), json!({"duration": 600}))).done();
    let file = json!({"type": "lookup", "file_name": "Bread [abcdefghijk].webm"});
    assert_eq!(host.ask(with(file.clone(), json!({"media_duration": 599.5}))).segments().len(), 1);
    let cut = host.ask(with(file, json!({"media_duration": 560})));
    assert_eq!(cut.done()["reason"]["code"], "already_cut");
    assert_eq!(cut.0.len(), 1);

    // The captions end before the file does, yet their times may be those from before the cut.
    let dropped = json!({"type": "analyze", "file_name": "Bread [abcdefghijk].webm", "track": EXAMPLE});
    let cut = host.ask(with(dropped, json!({"media_duration": 560})));
    assert_eq!(cut.done()["reason"]["code"], "already_cut");
    assert!(cut.segments().is_empty() && !cut.items("captions").is_empty());
}

#[test]
fn files_of_the_same_name_are_not_taken_for_each_other() {
    let home = tempdir().unwrap();
    let mut host = Host::start(&home);
    let file = |kind, seconds| json!({"type": kind, "file_name": "01.mp4", "media_duration": seconds});
    host.ask(with(file("analyze", 600), json!({"track": EXAMPLE}))).done();
    assert_eq!(host.ask(file("lookup", 600)).segments().len(), 1);
    assert_eq!(host.ask(file("lookup", 610)).code(), "not_cached");
    assert_eq!(host.ask(file("lookup", 590)).done()["reason"]["code"], "already_cut");

    let shorter = host.ask(with(file("analyze", 160), json!({"track": EXAMPLE})));
    assert_eq!((shorter.segments().len(), &shorter.done()["duration"]), (1, &json!(160.0)));
}

#[test]
fn twelve_hours_come_in_replies_that_a_browser_accepts() {
    let home = tempdir().unwrap();
    let mut host = Host::start(&home);
    let replies = host.ask(with(analyze("v", &lasting(12 * 60)), json!({"segments": false})));
    let captions = replies.items("captions");
    assert!(json!(captions).to_string().len() > 1 << 20);
    assert!(captions.last().unwrap()["end"].as_f64() > Some(12.0 * 3600.0));
    assert!(host.ask(lookup("v")).items("captions") == captions);
}

#[test]
fn a_pull_shows_progress_holds_up_nothing_and_can_be_cancelled() {
    let home = tempdir().unwrap();
    let hub = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", hub.local_addr().unwrap());
    let mut host = Host::spawn(skipline(&home).arg(ORIGIN).env("HF_ENDPOINT", address).env("NO_PROXY", "*"));
    let pull = host.send(json!({"type": "pull", "model": "base"}));

    let (mut connection, _) = hub.accept().unwrap();
    assert!(connection.read(&mut [0; 4096]).unwrap() > 0);
    connection.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 282949814\r\n\r\n").unwrap();
    connection.write_all(&vec![0; 500_000]).unwrap();
    let progress = host.until(pull, |reply| reply["type"] == "progress").unwrap();
    assert!(progress.0[0]["total"].as_u64() > Some(282_949_814));

    host.ask(analyze("v", &saying("Hello."))).done();
    assert_eq!(host.ask(json!({"type": "cancel", "target": pull})).done()["running"], true);
    assert_eq!(host.finish(pull).code(), "cancelled");
    drop((connection, hub));
    host.ask(json!({"type": "remove", "model": "base"})).done();
    assert!(!home.path().join("models/base").exists());
}
