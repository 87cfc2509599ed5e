use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use skipline_captions::{Gap, Millis, Origin, Track, Word};
use skipline_linebreak::{MIN_WIDTH, columns, cues, wrap_greedy};
use unicode_segmentation::UnicodeSegmentation;

use crate::{without_spaces, wrapped};

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "the", "a", "starter", "rises.", "Well,", "3.14", "面包", "我们今天", "ちょっと", "パンです", "빵을", "ขนมปังอร่อย",
    "الخبز", "स्वादिष्ट", "👩‍🍳", "🇯🇵🇰🇷", "e\u{301}", "pneumonoultramicroscopicsilicovolcanoconiosis",
];
const MARKS: &[&str] = &["，", "。", "」", ",", "?", ")", "「", "(", ">>", "-", "[", "]", "..."];

fn text() -> impl Strategy<Value = String> {
    let piece = (prop_oneof![4 => select(WORDS), 1 => select(MARKS)], select(&["", " ", " "][..]));
    vec(piece, 0..60).prop_map(|pieces| pieces.into_iter().flat_map(|(piece, gap)| [piece, gap]).collect())
}

/// Text in which each mark follows a short word, so that a layout without faults exists.
fn tidy_text() -> impl Strategy<Value = String> {
    let clause = (select(&WORDS[..13]), select(&["", "，", "。」", ",", " ?", "……", " )"][..]), select(&["", " "][..]));
    vec(clause, 1..40)
        .prop_map(|clauses| clauses.into_iter().map(|(word, mark, gap)| format!("字{word}{mark}{gap}")).collect())
}

fn track() -> impl Strategy<Value = Track> {
    let gap = select(&[Gap::Space, Gap::Space, Gap::Space, Gap::Space, Gap::Joined, Gap::Line, Gap::Cue][..]);
    let wait = prop_oneof![8 => -200..600, 1 => 0..12_000];
    let word = (prop_oneof![6 => select(WORDS), 1 => select(MARKS)], wait, 0..3_000 as Millis, gap);
    (vec(word, 0..80), select(&[Origin::Automatic, Origin::Authored][..])).prop_map(|(drafts, origin)| {
        let mut start: Millis = 0;
        let word = |(text, wait, length, gap): (&str, i32, Millis, Gap)| {
            start = start.saturating_add_signed(wait);
            Word { text: text.to_owned(), start, end: start + length, gap }
        };
        Track { words: drafts.into_iter().map(word).collect(), origin, language: None }
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(42), failure_persistence: None, ..Default::default() })]

    #[test]
    fn lines_fit_and_hold_every_grapheme_whole(text in text(), width in MIN_WIDTH..90) {
        let lines = wrapped(&text, width);
        prop_assert!(lines.iter().all(|line| !line.is_empty() && line.trim() == line && columns(line) <= width), "{:?}", lines);
        let graphemes = |text: &str| text.graphemes(true).filter(|&it| it != " ").map(str::to_owned).collect::<Vec<_>>();
        prop_assert_eq!(graphemes(&lines.join(" ")), graphemes(&text));
    }

    #[test]
    fn no_text_is_lost_whatever_it_is(text in any::<String>(), width in 0..60usize) {
        prop_assert_eq!(without_spaces(&wrapped(&text, width).concat()), without_spaces(&text));
        let greedy = wrap_greedy(&[&text], width, None).unwrap();
        prop_assert_eq!(without_spaces(&greedy[0].concat()), without_spaces(&text));
    }

    #[test]
    fn no_line_opens_with_closing_punctuation_or_is_nothing_else(text in tidy_text(), width in 24..60usize) {
        for line in wrapped(&text, width) {
            prop_assert!(line.starts_with(char::is_alphanumeric), "{}", line);
        }
    }

    #[test]
    fn cues_hold_every_word_in_order_and_in_time(track in track(), width in MIN_WIDTH..60) {
        let cues = cues(&track, width, None).unwrap();
        let said: String = track.words.iter().map(|word| word.text.as_str()).collect();
        prop_assert_eq!(without_spaces(&cues.iter().map(|cue| cue.lines.concat()).collect::<String>()), said);
        prop_assert!(cues.iter().flat_map(|cue| [cue.start, cue.end]).is_sorted());
        for cue in &cues {
            prop_assert!((400..=7_000).contains(&(cue.end - cue.start)), "{:?}", cue);
            prop_assert!((1..=2).contains(&cue.lines.len()) && cue.lines.iter().all(|line| columns(line) <= width));
            let characters: Vec<char> = cue.lines.join("\n").chars().collect();
            prop_assert!(cue.word_starts[0].0 == 0 && cue.word_starts.is_sorted_by(|a, b| a.0 < b.0), "{:?}", cue);
            prop_assert!(cue.word_starts.iter().all(|&(place, _)| !characters[place as usize].is_whitespace()), "{:?}", cue);
        }
    }
}
