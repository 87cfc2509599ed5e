//! The built-in detector on recent videos, which are unlike the ones it learnt from.

mod outside;

use std::fs;
use std::process::Command;

use skipline::analysis::{Analysis, Category, Segment};

fn segments(name: &str) -> Vec<Segment> {
    let home = tempfile::tempdir().unwrap();
    let track = home.path().join("track");
    let file = outside::files(name).remove(0);
    fs::write(&track, file.bytes).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_skipline"))
        .args(["analyze", "--format", "json", "--device", "cpu", "--model", "builtin"])
        .arg(track)
        .env("SKIPLINE_HOME", home.path())
        .output()
        .unwrap();
    let analysis: Analysis = serde_json::from_slice(&output.stdout).expect(name);
    assert_eq!(analysis.reason, None, "{}", file.name);
    analysis.segments
}

#[test]
#[ignore = "needs SKIPLINE_TEST_DATA"]
fn outside_most_of_a_read_is_skipped_and_little_else() {
    // Model-labelled, and good to a few seconds.
    let reads = [
        ("json3-asr/b1m-dubai.en.json3", 341.0, 431.0),
        ("json3-asr/reallifelore-phoenix.en.json3", 2928.0, 3011.0),
        ("json3-manual/kings-europe-asia.en.json3", 59.0, 142.0),
    ];
    for (name, start, end) in reads {
        let found = segments(name);
        let covers = |segment: &Segment| {
            let is_inside = segment.start > start - 6.0 && segment.end < end + 6.0;
            segment.is_skipped_by_default() && is_inside && segment.end - segment.start > 0.7 * (end - start)
        };
        assert!(found.iter().any(covers), "{name}: {found:?}");
    }
}

#[test]
#[ignore = "needs SKIPLINE_TEST_DATA"]
fn outside_a_creators_plug_for_their_book_is_self_promotion() {
    let found = segments("json3-asr/b1m-dubai.en.json3");
    let plug = found.iter().find(|segment| (segment.start..segment.end).contains(&600.0));
    assert_eq!(plug.map(|plug| plug.category), Some(Category::Selfpromo), "{found:?}");
}

#[test]
#[ignore = "needs SKIPLINE_TEST_DATA"]
fn outside_talks_and_lectures_have_no_segments() {
    for name in ["sbv/talk.en.sbv", "srv1/no-durations.en.xml", "json3-asr/Y14Llm_sbuk.en.json3"] {
        assert_eq!(segments(name), [], "{name}");
    }
}
