//! Repeats, overlaps and missing times, and what they say of a track's origin.

mod common;

use common::{srt, srt_of, text, times};
use skipline_captions::{Origin, read_str};

#[test]
fn rolling_lines_come_once_and_repeated_speech_stays() {
    let with_scrolls = srt(&[
        (0, 990, "\nthank you"),
        (990, 1000, "thank you\n "),
        (1000, 1990, "thank you\nthank you"),
        (1990, 2000, " \n "),
        (2000, 2990, "\nthank you"),
        (2990, 3000, "thank you\n "),
        (3000, 5000, "thank you\n "),
    ]);
    assert_eq!(text(&with_scrolls), "thank you thank you thank you");
    assert_eq!(text(&srt_of(&["a", "a\nb", "b\nb", "b\nc"])), "a b b c");
    assert_eq!(text(&srt_of(&["a b", "a\u{a0} b\nc", "c \nd"])), "a b c d");
    assert_eq!(text(&srt_of(&["a", "a\nb", "a\nb\nc", "b\nc\nd"])), "a b c d");
}

#[test]
fn an_authors_repeats_stay() {
    assert_eq!(text(&srt_of(&["No.", "No.", "<i>No.</i>"])), "No. | No. | No.");
    assert_eq!(text(&srt_of(&["La\nLa", "La\nLa", "La\nLa"])), "La / La | La / La | La / La");
    assert_eq!(text(&srt_of(&["Go.\nWhy?", "Why?\nSo.", "Well."])), "Go. / Why? | Why? / So. | Well.");
}

#[test]
fn a_line_repeated_for_each_underlined_word_comes_once() {
    let file = srt(&[
        (0, 300, "<u>go</u> on"),
        (300, 900, "go on"),
        (900, 1200, "go <u>on</u>"),
        (1200, 1500, "<u>go</u> on"),
        (1500, 1900, "go <u>on</u>"),
    ]);
    assert_eq!(text(&file), "go on go on");
    assert_eq!(times(&file), [(0, 700), (900, 1200), (1200, 1500), (1500, 1900)]);
}

#[test]
fn overlapping_automatic_lines_end_where_the_next_starts() {
    let file = srt(&[(0, 1600, "aa bb"), (800, 2400, "cc dd"), (1600, 2400, "ee ff")]);
    assert_eq!(read_str(&file).unwrap().origin, Origin::Automatic);
    assert_eq!(times(&file), [(0, 400), (400, 800), (800, 1200), (1200, 1600), (1600, 2000), (2000, 2400)]);
}

#[test]
fn a_sentence_with_a_dummy_duration_lasts_until_the_next() {
    let sentence = "word ".repeat(40);
    let file = format!(r#"<timedtext><p t="0" d="3000" w="1">{sentence}</p><p t="12000" d="3000">x</p></timedtext>"#);
    assert_eq!(times(&file)[39], (11_700, 12_000));
}

#[test]
fn unordered_cues_are_sorted_and_simultaneous_ones_share_a_cue() {
    let file = srt(&[(0, 2000, "yes"), (2000, 4000, "no!"), (0, 2000, "是"), (2000, 4000, "不")]);
    assert_eq!(text(&file), "yes / 是 | no! / 不");
    assert_eq!(times(&file), [(0, 1000), (1000, 2000), (2000, 3000), (3000, 4000)]);
}

#[test]
fn a_sign_that_appears_during_a_line_does_not_cut_it_short() {
    let file = srt(&[(0, 6000, "Unquestionably, magnificent."), (700, 1500, "BAKERY.")]);
    assert_eq!(times(&file), [(0, 2400), (2400, 4800), (4800, 6000)]);
}

#[test]
fn a_cue_without_an_end_lasts_until_the_next_but_not_through_a_silence() {
    let file =
        r#"<transcript><text start="1">a b</text><text start="1.5">c</text><text start="90">d</text></transcript>"#;
    assert_eq!(times(file), [(1000, 1250), (1250, 1500), (1500, 2100), (90_000, 90_600)]);
    assert_eq!(times(&srt(&[(5000, 4000, "a")])), [(5000, 5600)]);
}

#[test]
fn word_times_outside_their_cue_are_not_believed() {
    assert_eq!(times("WEBVTT\n\n01:00.000 --> 01:02.000\na<00:01.000> b"), [(60_000, 61_000), (61_000, 62_000)]);
}

#[test]
fn origin_shows_in_the_writing() {
    let cases = [
        ("so we fold the dough\nand wait for a while", Origin::Automatic),
        ("We fold the dough over itself, turn the bowl by a quarter and then we", Origin::Automatic),
        ("We fold the dough over itself, turn the bowl by a quarter and wait.", Origin::Authored),
        ("Rise up my little loaf", Origin::Authored),
        ("我们把面团折起来", Origin::Authored),
    ];
    for (line, origin) in cases {
        assert_eq!(read_str(&srt_of(&[line; 10])).unwrap().origin, origin, "{line}");
    }
}
