//! Cue text without its tags, override codes and entities.

use std::collections::HashSet;

use super::clock;
use crate::Millis;
use crate::block::Block;

/// Tags that are markup even when nothing closes them. Others, such as `<laughs>`, may be the author's text.
const KNOWN_TAGS: [&str; 15] =
    ["b", "br", "c", "em", "font", "i", "lang", "p", "rt", "ruby", "s", "span", "strong", "u", "v"];
/// More kinds of tag than this in one cue are left as text.
const MOST_TAG_NAMES: usize = 64;
/// How long after its cue's end a word may be timed.
const LATEST_WORD_MS: Millis = 1000;

/// Appends text with HTML-like tags and entities, as WebVTT, SRT, SBV and srv1 have it.
pub fn append_html(block: &mut Block, html: &str) {
    let names = |closing: bool| {
        let mut names = HashSet::new();
        for tag in html.split('<').skip(1).filter_map(Tag::opening).filter(|tag| tag.closes == closing) {
            if names.len() < MOST_TAG_NAMES && !tag.is_known() {
                names.insert(tag.name);
            }
        }
        names
    };
    let closed = names(true);
    let paired = if closed.is_empty() { closed } else { &closed & &names(false) };

    let mut parts = html.split('<');
    append_text(block, parts.next().unwrap_or_default());
    // Ruby text spells out the word before it a second time.
    let mut in_ruby_text = false;
    for part in parts {
        let text = if let Some((time, rest)) = timestamp_opening(part) {
            // A tool that shifts the cues may leave the times inside them behind.
            if (block.start..=block.end.saturating_add(LATEST_WORD_MS)).contains(&time) {
                block.mark(time, None);
            }
            rest
        } else if let Some(tag) = Tag::opening(part).filter(|tag| tag.is_known() || paired.contains(tag.name)) {
            if tag.is("br") {
                block.text.push('\n');
            } else if tag.is("u") && !tag.closes {
                block.underline.get_or_insert(block.text.len());
            } else if tag.is("rt") || tag.is("ruby") {
                in_ruby_text = tag.is("rt") && !tag.closes;
            }
            tag.rest
        } else {
            block.text.push('<');
            part
        };
        if !in_ruby_text {
            append_text(block, text);
        }
    }
}

fn timestamp_opening(part: &str) -> Option<(Millis, &str)> {
    let (time, rest) = part.split_once('>').filter(|(time, _)| time.contains(['.', ',']))?;
    Some((clock::parse(time)?, rest))
}

fn append_text(block: &mut Block, text: &str) {
    html_escape::decode_html_entities_to_string(text, &mut block.text);
}

struct Tag<'a> {
    name: &'a str,
    closes: bool,
    /// The text after the tag.
    rest: &'a str,
}

impl<'a> Tag<'a> {
    /// The tag that opens `part`, which is what follows a `<`.
    fn opening(part: &'a str) -> Option<Self> {
        let (inside, rest) = part.split_once('>')?;
        let body = inside.strip_prefix('/').unwrap_or(inside);
        let name = body.split([' ', '\t', '\n', '.', '/']).next()?;
        name.starts_with(|c: char| c.is_ascii_alphabetic()).then_some(Self { name, closes: body != inside, rest })
    }

    fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    fn is_known(&self) -> bool {
        KNOWN_TAGS.iter().any(|name| self.is(name))
    }
}

/// Resolves the escapes of ASS, which players honour in SRT too. `\n` is left to ASS: in SRT it is text.
pub fn resolve_ass_escapes(text: &str) -> String {
    text.replace("\\N", "\n").replace("\\h", " ")
}

/// Removes `{\an8}` and `{Y:i}`, which SRT files borrow from other formats. `{other text}` stays.
pub fn strip_override_codes(text: &str) -> String {
    let mut parts = text.split('{');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let is_code =
            part.starts_with('\\') || matches!(part.as_bytes(), [code, b':', ..] if b"CcFfoPSsYy".contains(code));
        match part.split_once('}') {
            Some((_, rest)) if is_code => plain.push_str(rest),
            _ => plain.extend(["{", part]),
        }
    }
    plain
}
