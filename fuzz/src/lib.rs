//! What must hold for any bytes that are given as a caption file.

use libfuzzer_sys::Corpus;
use skipline_captions::{Cue, Track, language_of, name, read, read_str, write};

/// Checks `bytes` if its first sign is of the kind that the target is for.
pub fn check_captions(bytes: &[u8], opens: impl Fn(u8) -> bool) -> Corpus {
    if !bytes.trim_ascii_start().first().is_some_and(|&sign| opens(sign)) {
        return Corpus::Reject;
    }
    match read(bytes, None) {
        Ok(track) => check_track(&track),
        Err(error) => assert_eq!(error.to_string().lines().count(), 1),
    }
    Corpus::Keep
}

fn check_track(track: &Track) {
    assert!(!track.words.is_empty());
    for word in &track.words {
        assert!(word.start <= word.end, "{word:?}");
        assert!(!word.text.is_empty() && !word.text.contains(|c: char| c.is_whitespace() || c.is_control()));
    }
    // Detection is slow beside parsing, so a few of the tracks get it.
    if track.words[0].start % 16 == 1 {
        let hint = name::parse(&track.words[0].text).language;
        assert!(!language_of(track, hint.as_deref()).name().is_empty());
    }
    let line = words(track).join(" ");
    if line.trim().is_empty() {
        return;
    }
    let cue = [Cue { start: 0, end: 1000, lines: vec![line], word_starts: Vec::new() }];
    for file in [write::vtt(&cue), write::srt(&cue)] {
        assert_eq!(words(&read_str(&file).unwrap()), words(track), "{file}");
    }
}

/// Without word joiners, which SRT cannot tell from those that keep its text from being markup.
fn words(track: &Track) -> Vec<String> {
    track.words.iter().map(|word| word.text.replace('\u{2060}', "")).filter(|text| !text.is_empty()).collect()
}
