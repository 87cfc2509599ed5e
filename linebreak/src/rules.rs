//! What holds whatever the scorer, and the scores of last resort, which come from punctuation and script alone.

use skipline_captions::{Gap, Millis};

use crate::passage::Passage;
use crate::script::{
    Writing, ends_clause, ends_sentence, is_closing_bracket, is_han, is_hangul, is_hiragana, is_katakana, is_numeral,
    is_opening, is_speaker_mark, last_mark, never_opens_line, opens_turn,
};

/// Words that lean on the next one.
const LEANING: &str = "a an the of to in on at for with from by my your his its our their i we they very and or but";
/// Words that tend to open a clause or a phrase.
const OPENING: &str = "and but or so because that which who when where while if to in on at for with from by as than";
const TITLES: &str = "mr. mrs. ms. dr. prof. st. vs. e.g. i.e.";

/// Whether a line should never begin with unit `next`.
pub fn forbids_break(passage: &Passage, next: usize) -> bool {
    let (before, after) = (passage.unit(next - 1), passage.unit(next));
    let (last, first) = edge_characters(before, after);
    let is_turn = |index: usize| {
        let follows_sentence = index == 0 || last_mark(passage.unit(index - 1)).is_some_and(ends_sentence);
        is_speaker_mark(passage.unit(index)) || (opens_turn(passage.unit(index)) && follows_sentence)
    };
    let trails = passage.units[next].is_punctuation && !is_opening(first) && !is_turn(next);
    let leads = is_opening(last) || (passage.units[next - 1].is_punctuation && is_turn(next - 1));
    if never_opens_line(first) || trails || leads {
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

/// Log odds for a break, given the silence before the next word and how the track parts the two.
pub fn evidence(pause: Millis, gap: Gap) -> f32 {
    let authored = if gap == Gap::Line { 3.0 } else { 0.0 };
    authored + (pause as f32 / 120.0).min(4.0)
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry.eq_ignore_ascii_case(word))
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
        let leans = is_among(LEANING, before) || is_among(TITLES, before);
        return 2.0 * f32::from(is_among(OPENING, after)) - 3.0 * f32::from(leans) - 2.0;
    }
    match (last, first) {
        _ if passage.has_space_before(next) => {
            if is_hangul(last) {
                -1.0
            } else {
                2.0
            }
        }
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

/// Log odds for a line that fills this share of the width.
pub fn fill_score(fill: f32) -> f32 {
    -12.0 * (0.7 - fill).max(0.0).powi(2)
}
