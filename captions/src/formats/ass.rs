//! Advanced SubStation Alpha, and the SSA before it.

use super::{clock, markup};
use crate::ReadError;
use crate::block::{Block, Document};
use crate::text::lines;

/// Where the fields of a `Dialogue` line are. The text is the last, so it may hold commas.
struct Columns {
    start: usize,
    end: usize,
    count: usize,
}

pub fn parse(text: &str) -> Result<Document, ReadError> {
    let mut document = Document::default();
    let mut columns = Columns { start: 1, end: 2, count: 10 };
    let mut is_script = false;
    for (index, line) in lines(text).map(str::trim).enumerate() {
        is_script |= ["[Script Info]", "[Events]"].iter().any(|section| line.eq_ignore_ascii_case(section));
        let Some((key, value)) = line.split_once(':').filter(|_| is_script) else {
            if !is_script && line.contains("-->") {
                break;
            }
            continue;
        };
        if key.eq_ignore_ascii_case("Format") {
            let place = |name: &str| value.split(',').position(|field| field.trim().eq_ignore_ascii_case(name));
            if let (Some(start), Some(end)) = (place("Start"), place("End")) {
                columns = Columns { start, end, count: value.split(',').count() };
            }
        } else if key.eq_ignore_ascii_case("Language") {
            document.declare_language(value);
        } else if key.eq_ignore_ascii_case("Dialogue") {
            let damaged = || ReadError::damaged("ASS", index + 1, "a Dialogue line lacks its times or its text");
            document.push(dialogue(value, &columns).ok_or_else(damaged)?)?;
        }
    }
    if is_script { Ok(document) } else { Err(ReadError::NotCaptions) }
}

fn dialogue(fields: &str, columns: &Columns) -> Option<Block> {
    let field = |index| fields.splitn(columns.count, ',').nth(index);
    let block = Block::new(clock::parse(field(columns.start)?)?, clock::parse(field(columns.end)?)?);
    Some(Block { text: plain_text(field(columns.count - 1)?), ..block })
}

/// Braces hold override codes or comments. After `\p1` and until `\p0`, the text is the outline of a drawing.
fn plain_text(text: &str) -> String {
    let mut plain = String::new();
    let mut drawing = false;
    for part in text.split_inclusive('}') {
        let braces = part.match_indices('{').map(|(at, _)| at).find(|&at| !part[..at].ends_with('\\'));
        let (shown, codes) = part.split_at(braces.filter(|_| part.ends_with('}')).unwrap_or(part.len()));
        if !drawing {
            plain.push_str(shown);
        }
        let scales = codes.split("\\p").skip(1).filter_map(|code| code.chars().next()?.to_digit(10));
        drawing = scales.last().map_or(drawing, |scale| scale > 0);
    }
    markup::resolve_ass_escapes(&plain).replace("\\n", " ").replace("\\{", "{").replace("\\}", "}")
}
