//! What the XML formats share: a walk over elements and text, within limits.
//!
//! A document type is skipped, so an entity that it declares is never expanded or fetched: it stays as written.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::{timedtext, ttml};
use crate::block::Document;
use crate::{MAX_DEPTH, ReadError};

pub enum Node<'a> {
    Open(Element<'a>),
    Text(String),
    Close,
}

pub struct Element<'a>(BytesStart<'a>);

impl Element<'_> {
    /// The name without its namespace prefix.
    pub fn name(&self) -> &str {
        self.0.local_name().into_inner()
    }

    pub fn attribute(&self, name: &str) -> Option<String> {
        let mut attributes = self.0.attributes();
        // The check for duplicates takes quadratic time.
        let mut readable = attributes.with_checks(false).map_while(Result::ok);
        readable.find(|found| found.key.local_name().into_inner() == name).map(|found| found.value.trim().to_owned())
    }
}

pub struct Walk<'a> {
    text: &'a str,
    reader: Reader<&'a [u8]>,
    depth: usize,
}

pub fn parse(text: &str) -> Result<Document, ReadError> {
    if !text.trim_start().starts_with('<') {
        return Err(ReadError::NotCaptions);
    }
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    let mut walk = Walk { text, reader, depth: 0 };
    while let Ok(Some(node)) = walk.next() {
        if let Node::Open(root) = node {
            return match root.name() {
                "tt" => ttml::parse(&root, &mut walk),
                "transcript" | "timedtext" => timedtext::parse(&mut walk),
                _ => break,
            };
        }
    }
    Err(ReadError::NotCaptions)
}

impl<'a> Walk<'a> {
    pub fn next(&mut self) -> Result<Option<Node<'a>>, ReadError> {
        loop {
            let event = self.reader.read_event().map_err(|error| self.damaged(&error.to_string()))?;
            return Ok(Some(match event {
                Event::Start(_) if self.depth == MAX_DEPTH => return Err(ReadError::TooDeep),
                Event::Start(start) => {
                    self.depth += 1;
                    Node::Open(Element(start))
                }
                Event::End(_) => {
                    self.depth = self.depth.saturating_sub(1);
                    Node::Close
                }
                Event::Text(text) => Node::Text(text.xml10_content().into_owned()),
                Event::CData(text) => Node::Text(text.xml10_content().into_owned()),
                Event::GeneralRef(name) => {
                    Node::Text(html_escape::decode_html_entities(&format!("&{};", &*name)).into())
                }
                Event::Eof if self.depth > 0 => return Err(self.damaged("the file is cut short")),
                Event::Eof => return Ok(None),
                _ => continue,
            }));
        }
    }

    /// How many elements are open.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Passes over the rest of the element that was opened last.
    pub fn skip_element(&mut self) -> Result<(), ReadError> {
        let inside = self.depth;
        while self.depth >= inside && self.next()?.is_some() {}
        Ok(())
    }

    /// Reads a time from an attribute, if the element has it.
    pub fn time(
        &self,
        element: &Element,
        name: &str,
        parse: impl Fn(&str) -> Option<f64>,
    ) -> Result<Option<f64>, ReadError> {
        let read = |value: String| {
            let time = parse(&value).filter(|time| time.is_finite());
            time.ok_or_else(|| self.damaged(&format!("cannot read the time {name}=\"{value}\"")))
        };
        element.attribute(name).map(read).transpose()
    }

    fn damaged(&self, reason: &str) -> ReadError {
        let read = self.text.bytes().take(self.reader.buffer_position() as usize);
        ReadError::damaged("XML", 1 + read.filter(|&byte| byte == b'\n').count(), reason)
    }
}
