#![allow(dead_code, reason = "each test file uses its own part")]

use skipline_captions::{Gap, Millis, Track, read_str};

/// The track's text: `|` before a new cue, `/` before a new line.
pub fn text_of(track: &Track) -> String {
    let mut text = String::new();
    for word in &track.words {
        text += match word.gap {
            _ if text.is_empty() => "",
            Gap::Joined => "",
            Gap::Space => " ",
            Gap::Line => " / ",
            Gap::Cue => " | ",
        };
        text += &word.text;
    }
    text
}

#[track_caller]
pub fn text(file: &str) -> String {
    text_of(&read_str(file).unwrap())
}

#[track_caller]
pub fn times(file: &str) -> Vec<(Millis, Millis)> {
    read_str(file).unwrap().words.iter().map(|word| (word.start, word.end)).collect()
}

/// An SRT file of `(start, end, text)`.
pub fn srt(cues: &[(Millis, Millis, &str)]) -> String {
    let clock = |time: Millis| format!("00:{:02}:{:02},{:03}", time / 60_000, time / 1000 % 60, time % 1000);
    let cue = |(index, &(start, end, text))| format!("{}\n{} --> {}\n{text}\n\n", index + 1, clock(start), clock(end));
    cues.iter().enumerate().map::<String, _>(cue).collect()
}

/// An SRT file with two seconds for each text.
pub fn srt_of(texts: &[&str]) -> String {
    srt(&(0..).step_by(2000).zip(texts).map(|(start, text)| (start, start + 2000, *text)).collect::<Vec<_>>())
}
