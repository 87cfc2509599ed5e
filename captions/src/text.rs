//! Lines, white space and scripts.

/// White space as Python's `str.split` has it, since the detector was trained on words split that way.
pub fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\x1c'..='\x1f').contains(&c)
}

pub fn is_blank(text: &str) -> bool {
    text.chars().all(is_space)
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Splits at LF, CR LF and CR.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

/// Whether `c` belongs to a script that is written without spaces between words.
pub fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{0E00}'..='\u{109F}' // Thai, Lao, Tibetan, Myanmar
        | '\u{1780}'..='\u{17FF}' // Khmer
        | '\u{2E80}'..='\u{312F}' // radicals, CJK punctuation, kana, Bopomofo
        | '\u{31A0}'..='\u{9FFF}' // Han
        | '\u{F900}'..='\u{FAFF}'
        | '\u{FF01}'..='\u{FF9F}' // full-width and half-width forms
        | '\u{20000}'..='\u{3FFFF}')
}

/// Whether `after` follows `before` without a space when nothing else says so.
pub fn runs_on(before: &str, after: &str) -> bool {
    before.ends_with(is_unspaced) && after.starts_with(is_unspaced)
}

/// Whether a word opens a sound cue such as `[Music]`.
pub fn opens_sound_cue(word: &str) -> bool {
    word.starts_with(['[', '(', '（', '【', '♪', '♫'])
}

/// Whether a line is nothing but sound cues.
pub fn is_sound_cue(line: &str) -> bool {
    opens_sound_cue(line.trim_start()) && line.trim_end().ends_with([']', ')', '）', '】', '♪', '♫'])
}

/// `text` without white space, and without the control characters and colour codes that a terminal would obey.
pub fn printable(text: &str) -> String {
    fn after_colour(part: &str) -> Option<&str> {
        part.strip_prefix('[')?.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').strip_prefix('m')
    }
    let mut parts = text.split('\x1b');
    let uncoloured = parts.next().into_iter().chain(parts.map(|part| after_colour(part).unwrap_or(part)));
    let mut printable = String::with_capacity(text.len());
    printable.extend(uncoloured.flat_map(str::chars).filter(|&c| !(is_space(c) || c.is_control() || c == '\u{FEFF}')));
    printable
}
