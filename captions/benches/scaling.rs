//! Shows that reading and layout take time in proportion to the track: `cargo bench -p skipline-captions`.

use std::hint::black_box;

use cpu_time::ThreadTime;
use serde_json::json;
use skipline_captions::{Cue, Millis, read, write};
use skipline_linebreak::{DEFAULT_WIDTH, cues};

const RUNS: usize = 3;
const WORD_MS: Millis = 375;
const LINE_WORDS: usize = 7;
const LINE_MS: Millis = WORD_MS * LINE_WORDS as Millis;
const SPEECH: &str = "so the first thing that we do in the morning is to feed the starter and then we leave it \
    somewhere warm until it has doubled which in my kitchen takes about four or five hours";

fn main() {
    println!("{:<30} {:>8} {:>9} {:>8} {:>9} {:>10}", "track", "MB", "words", "cues", "read ms", "layout ms");
    for (format, file) in [("json3", json3 as fn(_) -> _), ("rolling WebVTT", rolling_vtt), ("SRT", srt)] {
        for hours in [1, 10, 40] {
            measure(&format!("{format}, {hours} h"), &file(hours));
        }
    }
    for (script, letter) in [("Latin", "a"), ("Han", "字"), ("Thai", "กา")] {
        for count in [100_000, 1_000_000] {
            let text = letter.repeat(count / letter.chars().count());
            measure(&format!("one cue, {count} {script}"), &write::srt(&[cue(0, 3_600_000, vec![text])]));
        }
    }
}

fn measure(name: &str, file: &str) {
    let (track, read_ms) = fastest(|| read(file.as_bytes(), None).unwrap());
    let (cues, layout_ms) = fastest(|| cues(&track, DEFAULT_WIDTH, None).unwrap());
    let (megabytes, words, cues) = (file.len() as f64 / 1e6, track.words.len(), cues.len());
    println!("{name:<30} {megabytes:>8.1} {words:>9} {cues:>8} {read_ms:>9.1} {layout_ms:>10.1}");
}

/// In CPU time, which other work on the machine disturbs less.
fn fastest<T>(job: impl Fn() -> T) -> (T, f64) {
    let run = |_| {
        let start = ThreadTime::now();
        (black_box(job()), start.elapsed().as_secs_f64() * 1000.0)
    };
    (0..RUNS).map(run).min_by(|a, b| a.1.total_cmp(&b.1)).unwrap()
}

/// Lines of speech at 160 words a minute, with their starts.
fn lines(hours: u32) -> impl Iterator<Item = (Millis, Vec<&'static str>)> {
    let mut words = SPEECH.split(' ').cycle();
    (0..hours * 3_600_000)
        .step_by(LINE_MS as usize)
        .map(move |start| (start, words.by_ref().take(LINE_WORDS).collect()))
}

fn cue(start: Millis, end: Millis, lines: Vec<String>) -> Cue {
    Cue { start, end, lines, word_starts: Vec::new() }
}

fn json3(hours: u32) -> String {
    let event = |(start, words): (Millis, Vec<&str>)| {
        let seg = |(index, word)| json!({"utf8": format!(" {word}"), "tOffsetMs": index * WORD_MS});
        let segs: Vec<_> = (0..).zip(words).map(seg).collect();
        json!({"tStartMs": start, "dDurationMs": 2 * LINE_MS, "wWinId": 1, "segs": segs}).to_string()
    };
    format!("{{\"events\":[{}]}}", lines(hours).map(event).collect::<Vec<_>>().join(","))
}

fn rolling_vtt(hours: u32) -> String {
    let mut above = String::new();
    let roll = |(start, words): (Millis, Vec<&str>)| {
        let (line, end) = (words.join(" "), start + LINE_MS);
        let shown = vec![std::mem::replace(&mut above, line.clone()), line.clone()];
        [cue(start, end - 10, shown), cue(end - 10, end, vec![line])]
    };
    write::vtt(&lines(hours).flat_map(roll).collect::<Vec<_>>())
}

fn srt(hours: u32) -> String {
    let sentence =
        |(start, words): (Millis, Vec<&str>)| cue(start, start + LINE_MS, vec![format!("Well, {}.", words.join(" "))]);
    write::srt(&lines(hours).map(sentence).collect::<Vec<_>>())
}
