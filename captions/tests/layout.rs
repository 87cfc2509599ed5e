//! From a file, through line layout, to an export and back.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::json;
use skipline_captions::{Cue, read_str, write};
use skipline_linebreak::{DEFAULT_WIDTH, columns, cues};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    " the", " starter", " rises.", " Well,", " >>", " [Music]", " -", " <i", " &", " 3.14", "\n", "面包", "。", "です",
    " 빵을", "ขนมปัง", " الخبز", " रोटी", "👩‍🍳", " pneumonoultramicroscopicsilicovolcanoconiosis",
];

/// A json3 file with its events reversed, overlapping or not, automatic or not; and all that it says.
fn track_file() -> impl Strategy<Value = (String, String)> {
    let event = (1..4000u32, 0..6000u32, vec(select(PIECES), 0..16));
    (vec(event, 1..10), any::<bool>()).prop_map(|(drafts, automatic)| {
        let (mut start, mut said, mut events) = (0, String::new(), Vec::new());
        for (wait, duration, mut pieces) in drafts {
            start += wait;
            pieces.push(" a");
            said += &pieces.concat();
            let seg = |(index, text)| json!({"utf8": text, "tOffsetMs": if automatic { index * 200 } else { 0 }});
            let segs: Vec<_> = pieces.into_iter().enumerate().map(seg).collect();
            events.push(json!({"tStartMs": start, "dDurationMs": duration, "segs": segs}));
        }
        events.reverse();
        (json!({"events": events}).to_string(), said)
    })
}

fn signs(text: &str) -> String {
    text.split_whitespace().collect()
}

fn shown(cues: &[Cue]) -> String {
    signs(&cues.iter().map(|cue| cue.lines.concat()).collect::<String>())
}

#[test]
fn a_cue_for_each_word_becomes_lines_that_keep_up_with_the_speech() {
    let words = "Fold it, turn it and wait.".split(' ').cycle().take(240);
    let cue = |(word, at): (&str, u32)| Cue {
        start: at * 250,
        end: at * 250 + 250,
        lines: vec![word.into()],
        word_starts: Vec::new(),
    };
    let file = write::srt(&Vec::from_iter(words.zip(0..).map(cue)));
    let laid_out = cues(&read_str(&file).unwrap(), DEFAULT_WIDTH, None).unwrap();
    assert!(laid_out.len() <= 40 && laid_out[laid_out.len() - 1].end < 61_000, "{laid_out:?}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_word_is_lost_on_the_way_to_an_export_and_back((file, said) in track_file()) {
        let laid_out = cues(&read_str(&file).unwrap(), DEFAULT_WIDTH, None).unwrap();
        prop_assert_eq!(shown(&laid_out), signs(&said));
        prop_assert!(laid_out.iter().flat_map(|cue| [cue.start, cue.end]).is_sorted());
        for cue in &laid_out {
            prop_assert!(cue.start < cue.end && (1..=2).contains(&cue.lines.len()), "{:?}", cue);
            prop_assert!(cue.lines.iter().all(|line| columns(line) <= DEFAULT_WIDTH), "{:?}", cue);
        }
        for export in [write::vtt(&laid_out), write::srt(&laid_out)] {
            let again = cues(&read_str(&export).unwrap(), DEFAULT_WIDTH, None).unwrap();
            prop_assert_eq!(shown(&again), signs(&said), "{}", export);
        }
    }
}
