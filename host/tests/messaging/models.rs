//! Which detector runs, and when it is let go. A copy of the built-in one stands in for `base`.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use skipline_models::catalog::Published;
use tempfile::tempdir;

use crate::browser::{Host, Replies};
use crate::caching::printed;
use crate::tracks::{EXAMPLE, analyze, lookup, with};

fn install_base(home: &Path) -> PathBuf {
    let (builtin, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../models/builtin"), home.join("models/base"));
    fs::create_dir_all(folder.join("tokenizer")).unwrap();
    for file in Published::Base.sources() {
        fs::copy(builtin.join(file.local), folder.join(file.local)).unwrap();
    }
    folder
}

fn provenance(replies: &Replies) -> Value {
    assert_eq!(replies.segments().len(), 1);
    json!([replies.done()["model"], replies.done()["cached"], replies.done()["stale"]])
}

#[test]
fn on_a_cpu_the_browser_takes_base_only_when_asked_to() {
    let home = tempdir().unwrap();
    install_base(home.path());
    let mut host = Host::start(&home);
    assert_eq!(provenance(&host.ask(analyze("v", EXAMPLE))), json!(["builtin", false, false]));
    assert_eq!(provenance(&host.ask(analyze("v", EXAMPLE))), json!(["builtin", true, false]));

    fs::write(home.path().join("v.json3"), EXAMPLE).unwrap();
    assert_eq!(printed(&home, &["analyze", "v.json3", "--device", "cpu"])[0]["model"], "base");
    assert_eq!(provenance(&host.ask(analyze("v", EXAMPLE))), json!(["base", true, false]));
}

#[test]
fn a_changed_model_analyses_again_and_a_lookup_outlives_it() {
    let home = tempdir().unwrap();
    let base = install_base(home.path());
    let (mut host, request) = (Host::start(&home), with(analyze("v", EXAMPLE), json!({"model": "base"})));
    assert_eq!(provenance(&host.ask(request.clone())), json!(["base", false, false]));

    let meta = base.join("detector_meta.json");
    fs::write(&meta, fs::read_to_string(&meta).unwrap() + "\n").unwrap();
    assert_eq!(provenance(&host.ask(lookup("v"))), json!(["base", true, true]));
    assert_eq!(provenance(&host.ask(request)), json!(["base", false, false]));

    host.ask(json!({"type": "remove", "model": "base"})).done();
    assert_eq!(provenance(&host.ask(lookup("v"))), json!(["base", true, true]));
    assert_eq!(printed(&home, &["show", "v"])[0]["stale"], true);
}

#[test]
fn a_model_that_does_not_load_gives_way_and_its_place_in_the_cache_stays_open() {
    let home = tempdir().unwrap();
    fs::write(install_base(home.path()).join("detector_meta.json"), "damaged").unwrap();
    let mut host = Host::start(&home);
    for _ in 0..2 {
        let replies = host.ask(with(analyze("v", EXAMPLE), json!({"model": "base"})));
        assert_eq!(provenance(&replies), json!(["builtin", false, false]));
        assert!(replies.done()["notes"][0].as_str().unwrap().contains("detector_meta.json"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_idle_host_lets_the_model_go_and_loads_it_again() {
    use std::time::Duration;

    use crate::browser::{ORIGIN, skipline};

    let home = tempdir().unwrap();
    let mut host = Host::spawn(skipline(&home).arg(ORIGIN).env("SKIPLINE_IDLE_SECONDS", "0"));
    for video_id in ["first", "second"] {
        assert_eq!(host.ask(analyze(video_id, EXAMPLE)).segments().len(), 1);
        assert!(host.memory("VmHWM:") > 60_000);
        let is_light = |_| {
            std::thread::sleep(Duration::from_millis(20));
            host.memory("RssAnon:") < 15_000
        };
        assert!((0..1000).any(is_light), "{} kB are still held", host.memory("RssAnon:"));
    }
}
