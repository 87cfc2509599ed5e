//! What holds whatever the scorer, and the scores of last resort, which come from punctuation and script alone.

use crate::passage::Passage;
use crate::script::{
    Writing, ends_clause, ends_sentence, is_closing_bracket, is_han, is_hangul, is_hiragana, is_katakana, is_numeral,
    is_opening, is_speaker_mark, last_mark, never_opens_line, opens_turn,
};

/// Words that are nothing without the next one.
const BOUND: &[&str] = &["a", "an", "the", "my", "your", "our", "their", "its", "i"];
/// Words that open a clause or a phrase, so that a break is better before them than after.
const OPENING: &[&str] = &[
    "and", "but", "or", "so", "because", "that", "which", "who", "when", "where", "while", "if", "to", "in", "on",
    "at", "for", "with", "from", "by", "as", "than", "of", "we", "they",
];
const TITLES: &[&str] = &["mr.", "mrs.", "ms.", "dr.", "prof.", "e.g.", "i.e."];
const BEFORE_NUMBERS: &[&str] = &["jan.", "feb.", "aug.", "sept.", "oct.", "nov.", "dec.", "fig.", "vol.", "p."];

/// Whether a new speaker begins with this unit.
pub fn is_turn(passage: &Passage, index: usize) -> bool {
    let follows_sentence = || index == 0 || last_mark(passage.unit(index - 1)).is_some_and(ends_sentence);
    is_speaker_mark(passage.unit(index)) || (opens_turn(passage.unit(index)) && follows_sentence())
}

/// Whether a line should never begin with unit `next`.
pub fn forbids_break(passage: &Passage, next: usize) -> bool {
    let (before, after) = (passage.unit(next - 1), passage.unit(next));
    let (last, first) = edge_characters(before, after);
    let trails = passage.units[next].is_punctuation && !is_opening(first) && !is_turn(passage, next);
    let leads = is_opening(last) || (passage.units[next - 1].is_punctuation && is_turn(passage, next - 1));
    let abbreviates =
        last == '.' && (is_among(TITLES, before) || (first.is_numeric() && is_among(BEFORE_NUMBERS, before)));
    if never_opens_line(first) || trails || leads || abbreviates {
        return true;
    }
    if passage.has_space_before(next) {
        let is_thousands = after.bytes().take_while(u8::is_ascii_digit).count() == 3;
        return is_thousands && before.len() <= 3 && before.bytes().all(|byte| byte.is_ascii_digit());
    }
    let follows_digit = next > 1 && passage.unit(next - 2).ends_with(char::is_numeric);
    let in_decimal = follows_digit && matches!(last, '．' | '.' | ',' | '：' | '点' | '點');
    let in_number = is_numeral(first) && (is_numeral(last) || in_decimal);
    let in_word = passage.writing == Writing::Other && !passage.units[next].opens_word;
    // Korean has spaces, and its subtitles break at them.
    in_number || in_word || is_hangul(last) || is_hangul(first)
}

fn edge_characters(before: &str, after: &str) -> (char, char) {
    (before.chars().next_back().unwrap_or_default(), after.chars().next().unwrap_or_default())
}

/// Log odds that timed captions add for a break after a word. Some of the training data was wrapped by a tool, which
/// parts an article from its noun to even two lines; style guides do not.
pub fn house_style(word: &str) -> f32 {
    if is_among(BOUND, word) { -3.0 } else { 0.0 }
}

fn is_among(list: &[&str], word: &str) -> bool {
    list.iter().any(|entry| entry.eq_ignore_ascii_case(word))
}

/// Whether a sentence ends with this unit, as far as its punctuation tells.
pub fn closes_sentence(unit: &str) -> bool {
    let is_initial = unit.len() == 2 && unit.starts_with(|c: char| c.is_ascii_uppercase());
    last_mark(unit).is_some_and(ends_sentence) && !is_initial && !is_among(TITLES, unit)
}

/// Log odds for a break before unit `next`, if punctuation stands there.
pub fn punctuation_score(passage: &Passage, next: usize) -> Option<f32> {
    let (before, after) = (passage.unit(next - 1), passage.unit(next));
    let (last, first) = edge_characters(before, after);
    let sentence_end =
        closes_sentence(before) || (is_closing_bracket(last) && next > 1 && closes_sentence(passage.unit(next - 2)));
    match last_mark(before) {
        _ if sentence_end => Some(6.0),
        Some('、') if passage.writing == Writing::Chinese => Some(1.0),
        Some(mark) if ends_clause(mark) || before.ends_with("--") => Some(3.0),
        _ if last == ']' || first == '[' => Some(2.0),
        _ => None,
    }
}

/// Log odds for a break before unit `next`, without any learned model.
pub fn break_score(passage: &Passage, next: usize) -> f32 {
    let (before, after) = (passage.unit(next - 1), passage.unit(next));
    let (last, first) = edge_characters(before, after);
    if let Some(score) = punctuation_score(passage, next) {
        return score;
    }
    if passage.writing == Writing::Spaced || (last.is_ascii() && first.is_ascii()) {
        return english_score(before, after) - 2.0;
    }
    match (last, first) {
        _ if last.is_numeric() => -6.0,
        _ if is_hangul(last) => korean_score(passage, next, last, first),
        _ if is_phrase_space(passage, next) => 2.0,
        _ if !passage.units[next].opens_word || is_numeral(last) => -8.0,
        // A Japanese phrase is a stem in kanji or katakana, then its endings and particles in hiragana.
        ('の' | 'お' | 'ご', _) => -3.0,
        ('は' | 'が' | 'を' | 'に' | 'で' | 'と' | 'も' | 'て' | 'ら', _) if !is_hiragana(first) => 0.5,
        _ if is_hiragana(last) && !is_hiragana(first) => -1.0,
        ('を', _) => 0.0,
        _ if is_hiragana(first) || is_katakana(last) || (is_han(last) && passage.writing == Writing::Other) => -6.0,
        ('的' | '和' | '在' | '把' | '被', _) | (_, '的' | '了' | '们' | '們' | '吗' | '嗎' | '呢' | '吧' | '啊') => {
            -5.0
        }
        ('了' | '吗' | '嗎' | '呢' | '吧' | '啊', _) => 0.5,
        _ => -3.0,
    }
}

/// How much better than most a break between two English words is.
pub fn english_score(before: &str, after: &str) -> f32 {
    let leans = is_among(BOUND, before) || is_among(OPENING, before);
    2.0 * f32::from(is_among(OPENING, after)) - 3.0 * f32::from(leans)
}

/// Whether a space parts two phrases of a script that has none between words, and is not just beside a Latin word.
pub fn is_phrase_space(passage: &Passage, next: usize) -> bool {
    let (last, first) = edge_characters(passage.unit(next - 1), passage.unit(next));
    passage.has_space_before(next) && !last.is_ascii() && !first.is_ascii()
}

/// A Korean clause ends in a verb's ending. A word of one syllable mostly modifies the next, and a few nouns only
/// follow their modifier.
fn korean_score(passage: &Passage, next: usize, last: char, first: char) -> f32 {
    match (last, first) {
        _ if next == 1 || passage.has_space_before(next - 1) => -3.0,
        (_, '것' | '거' | '수' | '때' | '있' | '없' | '않' | '같') | ('의', _) => -4.0,
        ('다' | '요' | '까' | '죠' | '데' | '야' | '든', _) => 2.0,
        ('고' | '서' | '면' | '며' | '만' | '어' | '지', _) => 0.5,
        _ => -1.5,
    }
}

/// Log odds for a line that fills this share of the width.
pub fn fill_score(fill: f32) -> f32 {
    -12.0 * (0.7 - fill).max(0.0).powi(2)
}
