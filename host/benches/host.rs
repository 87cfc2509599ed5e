//! What a browser waits for, measured over pipes on the real binary. Linux only: it reads `/proc`.

#[expect(dead_code)]
#[path = "../tests/messaging/browser.rs"]
mod browser;
#[path = "../tests/messaging/tracks.rs"]
mod tracks;

use std::path::Path;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use browser::{Host, ORIGIN, framed, skipline, status};
use serde_json::{Value, json};
use skipline::cache::{Cache, Facts, Key, Privacy};
use skipline::home::Home;
use skipline::pipeline::{Detected, LaidOut};
use tempfile::tempdir;
use tracks::{EXAMPLE, analyze, lasting, lookup, saying, with};

/// Arguments choose parts; with none, all run.
fn main() {
    let chosen = Vec::from_iter(env::args().skip(1).filter(|argument| !argument.starts_with('-')));
    let parts: [(&str, Part); 4] = [("start", start), ("cached", cached), ("idle", idle), ("cancel", cancel)];
    for (name, part) in parts {
        if chosen.is_empty() || chosen.iter().any(|chosen| chosen == name) {
            part(tempdir().unwrap().path());
        }
    }
}

type Part = fn(&Path);

fn start_on(device: &str, home: &Path) -> Host {
    Host::spawn(skipline(home).arg(ORIGIN).env("SKIPLINE_DEVICE", device).env("SKIPLINE_IDLE_SECONDS", "2"))
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort();
    let [least, median, most] = [0, times.len() / 2, times.len() - 1].map(|rank| times[rank].as_secs_f64() * 1e3);
    println!("{what:58} median {median:7.2} ms  (least {least:.2}, most {most:.2}, {} runs)", times.len());
}

/// From the first byte written to the last byte of the final reply.
fn round_trip(host: &mut Host, request: &Value) -> Duration {
    let frame = framed(with(request.clone(), json!({"id": 0})).to_string().as_bytes());
    let started = Instant::now();
    host.write(&frame);
    loop {
        let reply = host.receive().unwrap();
        assert!(!reply.starts_with(br#"{"id":0,"type":"error""#), "{}", String::from_utf8_lossy(&reply));
        if reply.starts_with(br#"{"id":0,"type":"done""#) {
            return started.elapsed();
        }
    }
}

fn start(home: &Path) {
    let once = |_| {
        let started = Instant::now();
        let mut host = start_on("auto", home);
        round_trip(&mut host, &json!({"type": "hello"}));
        let took = started.elapsed();
        assert!(!host.has_loaded_a_gpu_driver());
        took
    };
    report("process start to hello, no GPU driver loaded", (0..100).map(once).collect());
}

fn cached(home: &Path) {
    let mut host = Host::start(home);
    let hour = analyze("hour", &lasting(60));
    host.ask(hour.clone()).done();
    host.ask(analyze("example", EXAMPLE)).done();
    let mut measure = || {
        let size = host.ask(json!({"type": "list", "limit": 0})).done().clone();
        let stored = format!("{} videos in {} MB", size["total"], size["bytes"].as_u64().unwrap() / 1_000_000);
        for (name, request) in [("lookup", lookup("hour")), ("analyze", hour.clone())] {
            report(
                &format!("{name} of a cached hour, {stored}"),
                (0..100).map(|_| round_trip(&mut host, &request)).collect(),
            );
        }
        let first = |_| {
            let mut host = Host::start(home);
            round_trip(&mut host, &json!({"type": "hello"}));
            round_trip(&mut host, &lookup("hour"))
        };
        report("the same lookup as a new host's first", (0..50).map(first).collect());
    };
    measure();

    let mut results = Cache::new(&Home::at(home), Privacy::Normal).results;
    let detected: Detected = results.newest("example", None).unwrap().unwrap();
    let laid_out: LaidOut = results.newest("example", None).unwrap().unwrap();
    for video_id in (2..10_000).map(|number| format!("copy {number}")) {
        results.put(&video_id, &Facts::default(), Key::of(&0), &detected).unwrap();
        results.put(&video_id, &Facts::default(), Key::of(&1), &laid_out).unwrap();
    }
    drop(results);
    measure();
}

/// How often any of the host's threads has been put on a core.
fn switches(host: &Host) -> u64 {
    let threads = fs::read_dir(format!("/proc/{}/task", host.child.id())).unwrap().map(|thread| thread.unwrap().path());
    threads
        .map(|thread| status(&thread, "voluntary_ctxt_switches:") + status(&thread, "nonvoluntary_ctxt_switches:"))
        .sum()
}

fn idle(home: &Path) {
    let hour = analyze("hour", &lasting(60));
    for (after, request) in
        [("hello", json!({"type": "hello"})), ("analysing an hour", hour), ("a lookup", lookup("hour"))]
    {
        let mut host = start_on("auto", home);
        host.ask(request).done();
        thread::sleep(Duration::from_secs(4));
        let before = switches(&host);
        thread::sleep(Duration::from_secs(10));
        let [own, mapped] = ["RssAnon:", "RssFile:"].map(|field| host.memory(field) as f64 * 1024.0 / 1e6);
        let woken = switches(&host) - before;
        println!("idle after {after}: {own:.1} MB its own, {mapped:.1} MB of mapped files, {woken} wake-ups in 10 s");
    }
}

/// The reply to a cancel is immediate. How long the detector goes on shows in the wait of the job behind it, which
/// is too short to need a model.
fn cancel(home: &Path) {
    let [short, example, long] = [saying("Hello."), EXAMPLE.to_owned(), lasting(120)]
        .map(|track| with(analyze("v", &track), json!({"private": true, "captions": false})));
    for device in ["cpu", "gpu"] {
        let mut host = start_on(device, home);
        let warmed = host.ask(example.clone());
        let Some(done) = warmed.of_type("done").pop() else {
            println!("{device}: not measured, as no model runs on it here");
            continue;
        };
        let (mut replied, mut freed) = (Vec::new(), Vec::new());
        for _ in 0..30 {
            let target = host.send(long.clone());
            thread::sleep(Duration::from_millis(fastrand::u64(300..500)));
            let started = Instant::now();
            replied.push(round_trip(&mut host, &json!({"type": "cancel", "target": target})));
            round_trip(&mut host, &short);
            freed.push(started.elapsed());
        }
        println!("{device}: {}", done["adapter"].as_str().unwrap_or("the CPU route"));
        report("  cancel to its reply", replied);
        report("  cancel until the detector is free", freed);
    }
}
