//! YouTube's XML formats: srv1 (`<text start dur>`, in seconds), srv2 (`<text t d>`) and srv3 (`<p t d>`).

use super::markup;
use super::xml::{Element, Node, Walk};
use crate::block::{Block, Document, millis};
use crate::{Origin, ReadError};

pub fn parse(walk: &mut Walk) -> Result<Document, ReadError> {
    let mut document = Document::default();
    while let Some(node) = walk.next()? {
        match node {
            Node::Open(cue) if matches!(cue.name(), "text" | "p") => {
                let block = block(&cue, walk)?;
                // Only automatic tracks write into a scrolling window.
                if cue.attribute("w").is_some() || block.has_word_times() {
                    document.origin = Some(Origin::Automatic);
                }
                document.push(block)?;
            }
            _ => {}
        }
    }
    Ok(document)
}

fn block(cue: &Element, walk: &mut Walk) -> Result<Block, ReadError> {
    let milliseconds = |text: &str| text.parse().ok();
    let seconds = |text: &str| Some(milliseconds(&text.replace(',', "."))? * 1000.0);
    let start = walk.time(cue, "t", milliseconds)?.or(walk.time(cue, "start", seconds)?).unwrap_or(0.0);
    let duration = walk.time(cue, "d", milliseconds)?.or(walk.time(cue, "dur", seconds)?).unwrap_or(0.0);
    let mut block = Block::new(millis(start), millis(start + duration));
    let inside = walk.depth();
    while walk.depth() >= inside {
        match walk.next()? {
            Some(Node::Text(text)) => block.text.push_str(&text),
            Some(Node::Open(element)) if element.name() == "br" => block.text.push('\n'),
            Some(Node::Open(word)) => {
                if let Some(offset) = walk.time(&word, "t", milliseconds)? {
                    block.mark(millis(start + offset), None);
                }
            }
            _ => {}
        }
    }
    // The text of srv1 and srv2 is HTML, escaped a second time.
    if cue.name() == "text" {
        let html = std::mem::take(&mut block.text);
        block.marks.clear();
        markup::append_html(&mut block, &html);
    }
    Ok(block)
}
