//! What a browser waits for, measured over pipes on the real binary. Linux only: it reads `/proc`.

#[expect(dead_code)]
#[path = "../tests/messaging/browser.rs"]
mod browser;
#[expect(dead_code)]
#[path = "../tests/messaging/tracks.rs"]
mod tracks;

use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, thread};

use browser::{Host, ORIGIN, framed, skipline, status};
use serde_json::{Value, json};
use skipline::cache::{Cache, Facts, Key, Privacy};
use skipline::home::Home;
use skipline::pipeline::{Detected, LaidOut};
use tempfile::tempdir;
use tracks::{EXAMPLE, analyze, lasting, lookup, with};

fn main() {
    let folder = tempdir().unwrap();
    let home = folder.path();
    start(home);
    cached(home);
    idle(home);
    for device in ["cpu", "gpu"] {
        cancel(home, device);
    }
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
        let mut host = Host::start(home);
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
    let mut host = Host::spawn(skipline(home).arg(ORIGIN).env("SKIPLINE_IDLE_SECONDS", "1"));
    for (after, request) in [("hello", json!({"type": "hello"})), ("an hour's analysis", analyze("idle", &lasting(60)))]
    {
        host.ask(request).done();
        thread::sleep(Duration::from_secs(4));
        let before = switches(&host);
        thread::sleep(Duration::from_secs(15));
        let megabytes = host.resident_kb() as f64 * 1024.0 / 1e6;
        println!("idle after {after}: {megabytes:.1} MB resident, {} wake-ups in 15 s", switches(&host) - before);
    }
}

/// The reply to a cancel is immediate. How long the detector goes on shows in the wait of the job behind it.
fn cancel(home: &Path, device: &str) {
    let mut host = Host::spawn(skipline(home).arg(ORIGIN).env("SKIPLINE_DEVICE", device));
    let options = json!({"private": true, "captions": false});
    let short =
        with(analyze("short", &tracks::saying(&"and now a word from our sponsor ".repeat(10))), options.clone());
    let long = with(analyze("long", &lasting(120)), options);
    if host.ask(short.clone()).of_type("done").is_empty() {
        return println!("{device}: not measured, as no model runs on it here");
    }
    report(&format!("{device}: a 70-word job alone"), (0..10).map(|_| round_trip(&mut host, &short)).collect());
    let (mut replied, mut freed) = (Vec::new(), Vec::new());
    for _ in 0..10 {
        let target = host.send(long.clone());
        host.until(target, |reply| reply["type"] == "segments").unwrap();
        thread::sleep(Duration::from_millis(fastrand::u64(..100)));
        let started = Instant::now();
        replied.push(round_trip(&mut host, &json!({"type": "cancel", "target": target})));
        round_trip(&mut host, &short);
        freed.push(started.elapsed());
    }
    report(&format!("{device}: cancel to its reply"), replied);
    report(&format!("{device}: cancel to the end of a 70-word job behind it"), freed);
}
