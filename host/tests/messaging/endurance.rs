//! Kills, crowds and long days.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, thread};

use fastrand::Rng;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::browser::{Host, framed, is_final};
use crate::faults::{NAMELESS, bad_requests};
use crate::tracks::{EXAMPLE, analyze, lookup, saying, with};

const WRITERS: u64 = 4;

/// A write that a host has answered with `done`.
enum Acknowledged {
    Result(String),
    Correction(String),
}

fn rejection(video_id: &str) -> Value {
    json!({"type": "correct", "video_id": video_id, "correction": {"kind": "reject", "span": {"start": 1, "end": 2}}})
}

/// Keeps a host writing, with a few requests always under way, and kills it at a random moment.
fn write_until_killed(home: &Path, name: &str, random: &mut Rng) -> Vec<Acknowledged> {
    let mut host = Host::start(home);
    // Counted in writes, so that a slow machine does not die before its first. At 0 it dies while starting.
    let (lifespan, mut doom) = (random.usize(..20), None);
    let (mut waiting, mut acknowledged) = (HashMap::new(), Vec::new());
    let mut serials = 0..;
    loop {
        while waiting.len() < 4 {
            let video_id = format!("{name}-{}", serials.next().unwrap());
            match random.bool() {
                true => {
                    let track = saying(&format!("{video_id} {}", "word ".repeat(random.usize(..2000))));
                    let request = with(analyze(&video_id, &track), json!({"language": "de"}));
                    waiting.insert(host.send(request), Acknowledged::Result(video_id))
                }
                false => waiting.insert(host.send(rejection(&video_id)), Acknowledged::Correction(video_id)),
            };
        }
        if acknowledged.len() >= lifespan {
            doom.get_or_insert_with(|| Instant::now() + Duration::from_micros(random.u64(..20_000)));
        }
        // Replies that were written before the kill are still read after it.
        if doom.is_some_and(|doom| !host.has_reply_by(doom)) {
            host.child.kill().unwrap();
        }
        let Some(reply) = host.next() else {
            assert!(doom.is_some(), "the host died by itself");
            return acknowledged;
        };
        if is_final(&reply) {
            assert_eq!(reply["type"], "done", "{reply}");
            acknowledged.extend(waiting.remove(&reply["id"].as_i64().unwrap()));
        }
    }
}

fn kill_writers(kills: u64) {
    let home = tempdir().unwrap();
    let writer = |seed| {
        let mut random = Rng::with_seed(seed);
        let lives =
            (0..kills / WRITERS).map(|life| write_until_killed(home.path(), &format!("{seed}-{life}"), &mut random));
        lives.flatten().collect::<Vec<_>>()
    };
    let acknowledged: Vec<_> = thread::scope(|scope| {
        let writers: Vec<_> = (0..WRITERS).map(|seed| scope.spawn(move || writer(seed))).collect();
        writers.into_iter().flat_map(|writer| writer.join().unwrap()).collect()
    });
    assert!(!acknowledged.is_empty());

    let mut host = Host::start(&home);
    for write in &acknowledged {
        match write {
            Acknowledged::Result(id) => {
                let found = host.ask(lookup(id));
                assert_eq!(found.done()["reason"]["code"], "not_english");
                assert!(found.items("captions")[0]["lines"][0].as_str().unwrap().starts_with(id));
            }
            Acknowledged::Correction(id) => {
                let request = with(analyze(id, &saying("Hello.")), json!({"private": true}));
                assert_eq!(host.ask(request).done()["corrected"], true, "{id}");
            }
        }
    }
    host.close();
    for file in ["cache.sqlite", "corrections.sqlite"] {
        let database = rusqlite::Connection::open(home.path().join(file)).unwrap();
        assert_eq!(database.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(), "ok");
    }
    assert!(fs::read_dir(&home).unwrap().all(|file| !file.unwrap().file_name().to_string_lossy().contains("damaged")));
    println!("{kills} kills of {WRITERS} hosts at a time: all {} acknowledged writes are there", acknowledged.len());
}

#[test]
fn some_kills_lose_nothing_that_was_acknowledged() {
    kill_writers(24);
}

#[test]
#[ignore = "the full count; the test above runs a few rounds"]
fn two_hundred_kills_lose_nothing_that_was_acknowledged() {
    kill_writers(200);
}

fn good_request(random: &mut Rng, recent: i64) -> Value {
    let video_id = random.u32(..50).to_string();
    match random.u32(..200) {
        0 => with(analyze(&video_id, EXAMPLE), json!({"private": random.bool()})),
        1..60 => analyze(&video_id, &saying(&"word ".repeat(random.usize(1..8)))),
        60..110 => lookup(&video_id),
        110..130 => json!({"type": "hello"}),
        130..150 => json!({"type": "cancel", "target": recent}),
        150..170 => json!({"type": "playhead", "target": recent, "playhead": 60, "visible": random.bool()}),
        170..180 => rejection(&video_id),
        180..190 => json!({"type": "list"}),
        _ => json!({"type": "forget", "video_id": video_id, "corrections": true}),
    }
}

#[test]
fn ten_thousand_mixed_requests_each_end_once_and_memory_stays_flat() {
    let home = tempdir().unwrap();
    let mut host = Host::start(&home);
    host.ask(analyze("first", EXAMPLE)).done();
    let (mut random, bad, mut recent) = (Rng::with_seed(1), bad_requests(), 0);
    let mut burst = |host: &mut Host| {
        let (mut waiting, mut nameless) = (HashSet::new(), 0);
        for _ in 0..100 {
            if random.u32(..10) == 0 {
                host.write(&framed(random.choice(NAMELESS).unwrap().0));
                nameless += 1;
            } else {
                let is_bad = random.u32(..3) == 0;
                recent = host.send(if is_bad {
                    random.choice(&bad).unwrap().0.clone()
                } else {
                    good_request(&mut random, recent)
                });
                waiting.insert(recent);
            }
        }
        while nameless > 0 || !waiting.is_empty() {
            let reply = host.next().unwrap();
            assert!(!["internal", "storage", "busy"].iter().any(|code| reply["code"] == *code), "{reply}");
            match reply["id"].as_i64() {
                None => nameless -= 1_u32,
                Some(id) if is_final(&reply) => assert!(waiting.remove(&id), "{reply} is a second final reply"),
                Some(id) => assert!(waiting.contains(&id), "{reply} follows the final reply"),
            }
        }
    };
    (0..20).for_each(|_| burst(&mut host));
    #[cfg(target_os = "linux")]
    let warm = host.memory("RssAnon:");
    (20..100).for_each(|_| burst(&mut host));
    #[cfg(target_os = "linux")]
    {
        println!("{warm} kB after 2,000 requests, {} kB after 10,000", host.memory("RssAnon:"));
        assert!(host.memory("RssAnon:") < warm + 8000);
    }
    host.close();
    assert_eq!(host.next(), None);
}
