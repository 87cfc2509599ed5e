use skipline_captions::Origin::{Authored, Automatic};
use skipline_captions::{Millis, Origin};
use skipline_linebreak::cues;

use crate::track;

type Block<'a> = (Millis, Millis, &'a str);

fn shown(origin: Origin, blocks: &[Block]) -> Vec<(Millis, Millis, String)> {
    let cues = cues(&track(origin, blocks), 42, None).unwrap();
    cues.into_iter().map(|cue| (cue.start, cue.end, cue.lines.join("\n"))).collect()
}

fn texts(origin: Origin, blocks: &[Block]) -> Vec<String> {
    shown(origin, blocks).into_iter().map(|cue| cue.2).collect()
}

fn assert_shown(origin: Origin, blocks: &[Block], expected: &[Block]) {
    let shown = shown(origin, blocks);
    assert_eq!(shown.iter().map(|(start, end, text)| (*start, *end, text.as_str())).collect::<Vec<_>>(), expected);
}

#[test]
fn an_authors_cues_that_fit_are_untouched() {
    let blocks = [(0, 2_000, "we add the\nsalt"), (2_100, 3_000, "- Now?\n- Now."), (9_000, 11_000, "[oven beeps]")];
    assert_shown(Authored, &blocks, &blocks);
}

#[test]
fn an_authors_long_line_becomes_two_lines_of_the_same_cue() {
    let blocks = [(500, 4_000, "When the dough has doubled in size, knock it back and shape the loaf.")];
    assert_shown(
        Authored,
        &blocks,
        &[(500, 4_000, "When the dough has doubled in size,\nknock it back and shape the loaf.")],
    );
}

#[test]
fn speakers_and_languages_never_share_a_line() {
    for second in ["- No.", "不要"] {
        let text = format!("- Should I knock the dough back now, or wait a little longer?\n{second}");
        assert!(texts(Authored, &[(0, 6_000, &text)]).iter().flat_map(|cue| cue.lines()).any(|line| line == second));
    }
    assert_eq!(texts(Automatic, &[(0, 1_200, ">> Ready? >> Yes.")]), [">> Ready?\n>> Yes."]);
}

#[test]
fn overlong_cues_that_stop_in_mid_phrase_are_broken_as_one_text() {
    let first = "Feed the starter the night before you bake,\nand leave it somewhere warm and dark. When the";
    let second = "morning comes, it should have doubled in size\nand smell a little like yoghurt.";
    let cues = texts(Authored, &[(0, 5_000, first), (5_000, 10_000, second)]);
    assert!(cues.iter().any(|cue| cue.starts_with("When the morning comes,")), "{cues:?}");
}

#[test]
fn an_authors_times_are_mended_where_too_short_or_too_long() {
    let blocks = [(0, 100, "Oh."), (5_000, 40_000, "[music]")];
    assert_shown(Authored, &blocks, &[(0, 834, "Oh."), (5_000, 12_000, "[music]")]);
}

#[test]
fn no_cue_spans_a_long_silence() {
    let cues = shown(Automatic, &[(0, 900, "and then we"), (6_000, 6_300, "wait")]);
    assert_eq!(
        cues.iter().map(|cue| (cue.0, cue.2.as_str())).collect::<Vec<_>>(),
        [(0, "and then we"), (6_000, "wait")]
    );
    assert!(cues[0].1 < 2_000 && cues[1].1 - cues[1].0 >= 834, "{cues:?}");
}

#[test]
fn a_pause_draws_the_break() {
    let words = ["zim", "zam", "zum", "zem"].repeat(4);
    for before in [7, 8, 9] {
        let (first, second) = (words[..before].join(" "), words[before..].join(" "));
        let pause = 250 * before as Millis;
        let cues = texts(Automatic, &[(0, pause, &first), (pause + 900, 4_900, &second)]);
        assert_eq!(cues.join("\n"), format!("{first}\n{second}"));
    }
}

#[test]
fn a_cue_ends_with_its_sentence() {
    let text =
        "That is all the flour we need today. Now we pour in the warm water, and stir until nothing is left dry.";
    assert_eq!(texts(Automatic, &[(0, 7_000, text)])[0], "That is all the flour we need today.");
}

#[test]
fn slow_speech_is_cut_so_that_each_word_is_on_screen_when_said() {
    let cues = cues(&track(Automatic, &[(0, 14_000, "a b c d e f g h i j k l m n")]), 42, None).unwrap();
    for cue in cues {
        assert!(cue.word_starts.iter().all(|(_, said)| (cue.start..cue.end).contains(said)), "{cue:?}");
    }
}

#[test]
fn words_that_seem_to_start_late_do_not_hold_back_the_next_cue() {
    let cues = shown(Automatic, &[(0, 300, "so"), (9_000, 9_300, "now"), (600, 1_200, "we bake")]);
    assert_eq!(cues.iter().map(|cue| cue.2.as_str()).collect::<Vec<_>>(), ["so now we bake"]);
}

#[test]
fn a_long_run_without_spaces_is_shown_over_its_time() {
    let cues = shown(Automatic, &[(0, 40_000, &"我们先把面粉倒进去然后加一点水".repeat(12))]);
    assert!(cues.len() >= 6 && cues[cues.len() - 1].0 > 30_000, "{cues:?}");
    assert!(cues.windows(2).all(|pair| pair[0].1 == pair[1].0), "{cues:?}");
}
