//! Which script a character belongs to, and what kind of mark it is.

/// The published line breaker's own definition: each of these is a unit by itself and two columns wide.
pub fn is_cjk(c: char) -> bool {
    matches!(c, '\u{2e80}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{ff00}'..='\u{ff60}' | '\u{20000}'..='\u{3ffff}')
        || is_hangul(c)
}

pub fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

pub fn is_hiragana(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{309f}')
}

pub fn is_katakana(c: char) -> bool {
    matches!(c, '\u{30a1}'..='\u{30fa}' | '\u{30fc}'..='\u{30ff}')
}

pub fn is_hangul(c: char) -> bool {
    matches!(c, '\u{ac00}'..='\u{d7a3}')
}

/// Thai, Lao, Burmese and Khmer: spaces part their phrases, and only a dictionary parts their words.
pub fn is_southeast_asian(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
}

pub fn is_punctuation(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_punctuation();
    }
    let in_a_punctuation_block = matches!(c, '\u{2010}'..='\u{205e}' | '\u{3001}'..='\u{303f}' | '\u{fe10}'..='\u{fe6f}' | '\u{ff01}'..='\u{ff65}');
    (in_a_punctuation_block && !c.is_alphanumeric()) || "¡¿«»·§¶・،؛؟۔।॥".contains(c)
}

pub fn ends_sentence(c: char) -> bool {
    matches!(c, '.' | '!' | '?' | '…' | '。' | '！' | '？' | '．' | '｡' | '؟' | '۔' | '।' | '॥')
}

pub fn ends_clause(c: char) -> bool {
    matches!(c, ',' | ';' | ':' | '—' | '–' | '，' | '、' | '；' | '：' | '､' | '،' | '؛')
}

pub fn is_opening(c: char) -> bool {
    matches!(c, '(' | '[' | '{') || (!c.is_ascii() && "“‘„«‹¿¡（［｛「『【《〈〔〖〝｢".contains(c))
}

pub fn is_closing_bracket(c: char) -> bool {
    matches!(c, ')' | ']' | '}') || (!c.is_ascii() && "”’»›）］｝」』】》〉〕〗〞｣".contains(c))
}

/// Closing punctuation, and the letters of Japanese and Thai that only lengthen or repeat the one before.
pub fn never_opens_line(c: char) -> bool {
    ends_sentence(c)
        || (ends_clause(c) && !matches!(c, '—' | '–'))
        || is_closing_bracket(c)
        || (!c.is_ascii() && "％・〜～ー々ゝゞヽヾぁぃぅぇぉっゃゅょゎァィゥェォッャュョヮๆฯ".contains(c))
}

pub fn is_numeral(c: char) -> bool {
    c.is_numeric() || (is_han(c) && "零一二两兩三四五六七八九十百千万萬亿億".contains(c))
}

/// Whether a word announces a new speaker wherever it stands, as `>>` does in automatic tracks.
pub fn is_speaker_mark(word: &str) -> bool {
    word.starts_with(">>")
}

/// Whether a word that opens an author's line announces a new speaker.
pub fn opens_turn(word: &str) -> bool {
    is_speaker_mark(word) || (word.starts_with(['-', '–', '—']) && !word.starts_with("--"))
}

/// The last character of a word, leaving out the quotes and brackets that close after it.
pub fn last_mark(word: &str) -> Option<char> {
    word.chars().rev().find(|&c| !is_closing_bracket(c) && !matches!(c, '"' | '\''))
}

/// The kinds of text that need different break scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writing {
    /// Words parted by spaces: Latin, Cyrillic, Arabic, Devanagari and the like.
    Spaced,
    /// With or without Latin words in it.
    Chinese,
    /// Japanese, Korean and the scripts of Southeast Asia.
    Other,
}

impl Writing {
    pub fn of(characters: impl Iterator<Item = char>) -> Self {
        let (mut han, mut other, mut letters) = (0, 0, 0);
        for c in characters {
            if is_han(c) {
                han += 1;
            } else if is_hiragana(c) || is_katakana(c) || is_hangul(c) || is_southeast_asian(c) {
                other += 1;
            } else if c.is_alphabetic() {
                letters += 1;
            }
        }
        // One Han character says about as much as several letters, and Japanese has more kana than one in five.
        if 8 * (han + other) <= letters {
            Self::Spaced
        } else if 4 * other > han {
            Self::Other
        } else {
            Self::Chinese
        }
    }
}

/// Whether texts, taken together, are Chinese or switch between Chinese and English: the published model's ground.
pub fn mostly_chinese<'a>(texts: impl IntoIterator<Item = &'a str>) -> bool {
    Writing::of(texts.into_iter().flat_map(str::chars)) == Writing::Chinese
}
