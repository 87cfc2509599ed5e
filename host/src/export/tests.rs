use std::path::Path;

use serde_json::{Value, json};
use skipline_captions::{Cue, Gap, Word};

use super::*;
use crate::analysis::{Category, Segment};

fn read(start: f64, end: f64) -> Segment {
    Segment { category: Category::Sponsor, start, end, score: 0.9, confident: true, opening: String::new() }
}

/// Only the first two are cut, as one.
fn mixed() -> Vec<Segment> {
    let unsure = Segment { confident: false, ..read(30.0, 35.0) };
    vec![read(10.0, 15.0), read(15.25, 20.0), unsure, Segment { category: Category::Selfpromo, ..read(50.0, 61.0) }]
}

/// A word a second.
fn cue(start: u32, text: &str) -> Cue {
    let gaps = (1..).zip(text.chars()).filter(|(_, character)| character.is_whitespace()).map(|(place, _)| place);
    let word_starts = Vec::from_iter([0].into_iter().chain(gaps).zip((start..).map(|second| second * 1000)));
    let end = word_starts.last().unwrap().1 + 1000;
    Cue { start: start * 1000, end, lines: text.lines().map(str::to_owned).collect(), word_starts }
}

fn shown(cues: Vec<Cue>) -> Vec<String> {
    cues.iter().map(|cue| format!("{}-{} {}", cue.start / 1000, cue.end / 1000, cue.lines.join("/"))).collect()
}

#[test]
fn only_confident_sponsor_reads_are_cut() {
    assert_eq!(edl(&Cuts::of(&mixed())), "10.000 20.000 3\n");
}

#[test]
fn a_cue_that_a_cut_lands_in_loses_the_reads_words() {
    let cues = [cue(8, "crème brûlée\nthanks to"), cue(12, "our sponsor"), cue(19, "code\nback now"), cue(40, "bye")];
    let cuts = Cuts::of(&mixed());
    assert_eq!(shown(cuts.retimed(&cues)), ["8-10 crème brûlée", "10-12 back now", "30-31 bye"]);
    let played = [
        "8-10 crème brûlée",
        "10-12 crème brûlée/thanks to",
        "12-14 our sponsor",
        "19-20 code/back now",
        "20-22 back now",
        "40-41 bye",
    ];
    assert_eq!(shown(cuts.as_played(&cues)), played);
}

#[test]
fn a_cut_within_one_cue_leaves_both_its_ends() {
    assert_eq!(shown(Cuts::of(&[read(1.0, 3.0)]).retimed(&[cue(0, "a b c d")])), ["0-2 a d"]);
}

#[test]
fn the_first_word_after_a_read_is_kept_however_soon_it_comes() {
    let cuts = Cuts::of(&[read(1.0, 3.4)]);
    assert_eq!([999, 1000, 3000, 3150].map(|said| cuts.holds(said)), [false, true, true, false]);
}

#[test]
fn a_read_at_either_end_leaves_no_empty_part() {
    let cuts = Cuts::of(&[read(0.0, 5.0), read(50.0, 61.0)]);
    let list = |name, length| ffconcat(&cuts, Path::new(name), Some(length));
    let expected = "ffconcat version 1.0\nfile 'file:/it'\\''s.mkv'\ninpoint 5.000\noutpoint 50.000\n";
    assert_eq!(list("/it's.mkv", 60.0).unwrap(), expected);
    assert!(list("/a.mkv", 4.0).is_err() && list("/a\nfile b.mkv", 60.0).is_err());
}

#[test]
fn chapters_cover_the_video_and_keep_its_own() {
    let own =
        [(5.0, "Flour"), (12.0, "Water")].map(|(start_time, title)| Chapter { start_time, title: Some(title.into()) });
    let file = ffmetadata(&mixed(), &own, 60.0);
    let values = |key| Vec::from_iter(file.lines().filter_map(|line| line.strip_prefix(key))).join(",");
    assert_eq!(values("START="), "0,5000,10000,15000,15250,20000,30000,35000,50000");
    assert_eq!(values("END="), "5000,10000,15000,15250,20000,30000,35000,50000,60000");
    assert_eq!(values("title="), "Content,Flour,Sponsor,Water,Sponsor,Water,Possible sponsor,Water,Self-promotion");
}

#[test]
fn sponsorblock_clients_get_confident_segments_with_distinct_ids() {
    let rows: Vec<Value> = serde_json::from_str(&sponsorblock("v", &mixed(), None)).unwrap();
    assert_eq!(
        Value::from_iter(rows.iter().map(|row| row["category"].clone())),
        json!(["sponsor", "sponsor", "selfpromo"])
    );
    assert!(rows[0]["segment"] == json!([10.0, 15.0]) && rows[0]["videoDuration"] == 0.0);
    assert!(rows[0]["actionType"] == "skip" && rows[0]["UUID"] != rows[1]["UUID"]);
}

#[test]
fn a_transcript_breaks_where_a_read_was_and_adds_no_space_to_chinese() {
    let words = [
        (1, "a", Gap::Cue),
        (2, "b", Gap::Line),
        (11, "ad", Gap::Space),
        (21, "麵", Gap::Space),
        (22, "包", Gap::Joined),
    ];
    let words = words.map(|(at, text, gap)| Word { text: text.into(), start: at * 1000, end: at * 1000 + 500, gap });
    assert_eq!(transcript(&words, &Cuts::of(&mixed())), "a b\n\n麵包\n");
}
