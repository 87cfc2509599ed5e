//! Seeded properties of reading and writing.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::json;
use skipline_captions::{Cue, Gap, Track, read, read_str, write};

/// Bits of the syntax of every format.
#[rustfmt::skip]
const SYNTAX: &[&str] = &[
    "<", ">", "<i>", "</i>", "<u>", "<c>", "<rt>", "<00:00:01.500>", "&", "&amp;", "&#65;", ";", "{", "}", "{\\an8}",
    "{Y:i}", "\\", "\\N", "\\h", "-->", "->", "→", "-", "00:00:01,000", "0:00:02.000", ",", ":", ".", "1", "2", "3",
    "NOTE", "WEBVTT", "[Events]", "Dialogue:", "\"", "é", "字", "👩‍🍳", "a",
];

fn word() -> impl Strategy<Value = String> {
    vec(select(SYNTAX), 1..4).prop_map(|bits| bits.concat())
}

/// A few cues in order, with pauses between them.
fn cues() -> impl Strategy<Value = Vec<Cue>> {
    let line = vec(word(), 1..4).prop_map(|words| words.join(" "));
    vec((vec(line, 1..3), 300..5000u32, 100..4000u32), 1..7).prop_map(|drafts| {
        let mut end = 0;
        let cues = drafts.into_iter().map(|(lines, pause, duration)| {
            end += pause + duration;
            Cue { start: end - duration, end, lines, word_starts: Vec::new() }
        });
        cues.collect()
    })
}

fn cues_of(track: &Track) -> Vec<Cue> {
    let cue = |words: &[skipline_captions::Word]| Cue {
        start: words[0].start,
        end: words[words.len() - 1].end,
        lines: words
            .chunk_by(|_, next| next.gap == Gap::Space)
            .map(|line| line.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" "))
            .collect(),
        word_starts: Vec::new(),
    };
    track.words.chunk_by(|_, next| next.gap != Gap::Cue).map(cue).collect()
}

fn xml(root: &str, cues: &[Cue], element: impl Fn(&Cue, String) -> String) -> String {
    let body: String = cues.iter().map(|cue| element(cue, escape(&cue.lines.join("\n")))).collect();
    format!("<{root}>{body}</{root}>")
}

fn escape(text: &str) -> String {
    quick_xml::escape::escape(text).into_owned()
}

fn in_each_format(cues: &[Cue]) -> [String; 5] {
    let seconds = |time| f64::from(time) / 1000.0;
    [
        write::vtt(cues),
        write::srt(cues),
        xml("timedtext", cues, |cue, text| format!("<p t='{}' d='{}'>{text}</p>", cue.start, cue.end - cue.start)),
        xml("transcript", cues, |cue, text| {
            let (start, duration) = (seconds(cue.start), seconds(cue.end - cue.start));
            format!("<text start='{start}' dur='{duration}'>{}</text>", escape(&text))
        }),
        xml("tt", cues, |cue, text| {
            format!("<p begin='{}ms' end='{}ms'>{}</p>", cue.start, cue.end, text.replace('\n', "<br/>"))
        }),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_reads_back_as_written(cues in cues()) {
        for file in in_each_format(&cues) {
            prop_assert_eq!(&cues_of(&read_str(&file).unwrap()), &cues, "{}", file);
        }
    }

    #[test]
    fn rolling_gives_each_line_once_however_often_it_is_said(
        lines in vec((select(&["no", "no no", "yes", "[Music]"][..]), any::<bool>()), 2..30),
    ) {
        let mut cues = Vec::new();
        let mut above = "";
        for (start, &(line, cleared)) in (0..).step_by(1000).zip(&lines) {
            let cue = |start, end, lines: [&str; 2]| Cue { start, end, lines: lines.map(Into::into).into(), word_starts: Vec::new() };
            cues.push(cue(start, start + 990, [above, line]));
            above = if cleared { "" } else { line };
            cues.push(cue(start + 990, start + 1000, [above, ""]));
        }
        let said: Vec<&str> = lines.iter().flat_map(|(line, _)| line.split(' ')).collect();
        for file in [write::vtt(&cues), write::srt(&cues)] {
            let words = read_str(&file).unwrap().words;
            prop_assert_eq!(&words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>(), &said);
        }
    }

    #[test]
    fn cues_at_any_times_lose_no_word_and_come_out_in_order(times in vec((0..3000u32, 0..3000u32), 1..20)) {
        let event = |(index, (start, duration))| {
            json!({"tStartMs": start, "dDurationMs": duration, "segs": [{"utf8": format!("A{index} B{index}")}]})
        };
        let file = json!({"events": times.iter().copied().enumerate().map(event).collect::<Vec<_>>()});
        let words = read_str(&file.to_string()).unwrap().words;
        prop_assert_eq!(words.len(), 2 * times.len());
        prop_assert!(words.iter().flat_map(|word| [word.start, word.end]).is_sorted());
    }

    #[test]
    fn a_damaged_file_gives_sound_words_or_one_line(
        cues in cues(),
        edits in vec((any::<prop::sample::Index>(), 0..12usize, select(SYNTAX)), 1..4),
    ) {
        for file in in_each_format(&cues) {
            let mut bytes = file.into_bytes();
            for (place, removed, inserted) in &edits {
                let at = place.index(bytes.len());
                bytes.splice(at..bytes.len().min(at + removed), inserted.bytes());
            }
            match read(&bytes, None) {
                Ok(track) => for word in track.words {
                    prop_assert!(word.start <= word.end);
                    prop_assert!(!word.text.is_empty() && !word.text.contains(char::is_whitespace));
                },
                Err(error) => prop_assert_eq!(error.to_string().lines().count(), 1),
            }
        }
    }
}
