//! TTML, also known as DFXP, with parallel time containers.

use super::clock;
use super::xml::{Element, Node, Walk};
use crate::ReadError;
use crate::block::{Block, Document, millis};

/// What an element passes on to its children. Times are milliseconds from the start of the video.
#[derive(Clone, Copy, Default)]
struct Scope {
    begin: f64,
    end: Option<f64>,
    keeps_newlines: bool,
    is_paragraph: bool,
}

pub fn parse(root: &Element, walk: &mut Walk) -> Result<Document, ReadError> {
    let mut document = Document::default();
    document.declare_language(&root.attribute("lang").unwrap_or_default());
    let rates = Rates::of(root);
    let mut scopes = vec![Scope::default().child(root, walk, &rates)?];
    let mut paragraph: Option<Block> = None;
    while let (Some(&scope), Some(node)) = (scopes.last(), walk.next()?) {
        match node {
            Node::Open(element) if is_hidden(&element) => walk.skip_element()?,
            Node::Open(element) => {
                let mut child = scope.child(&element, walk, &rates)?;
                match (element.name(), &mut paragraph) {
                    ("p", None) => {
                        child.is_paragraph = true;
                        paragraph = Some(Block::new(millis(child.begin), child.end.map_or(0, millis)));
                    }
                    ("br", Some(block)) => block.text.push('\n'),
                    (_, Some(block)) if element.attribute("begin").is_some() => {
                        // A paragraph may leave all timing to its spans.
                        if scope.end.is_none() && block.marks.is_empty() && block.text.trim().is_empty() {
                            block.start = millis(child.begin);
                        }
                        block.end = block.end.max(child.end.map_or(0, millis));
                        block.mark(millis(child.begin), child.end.map(millis));
                    }
                    _ => {}
                }
                scopes.push(child);
            }
            Node::Text(text) => {
                if let Some(block) = &mut paragraph {
                    block.text.push_str(&if scope.keeps_newlines { text } else { text.replace('\n', " ") });
                }
            }
            Node::Close => {
                scopes.pop();
                if let Some(block) = paragraph.take_if(|_| scope.is_paragraph) {
                    document.push(block)?;
                }
            }
        }
    }
    Ok(document)
}

/// Metadata is not shown, and ruby text spells out the word before it a second time.
fn is_hidden(element: &Element) -> bool {
    matches!(element.name(), "head" | "metadata" | "desc" | "title")
        || matches!(element.attribute("ruby").as_deref(), Some("text" | "textContainer" | "delimiter"))
}

impl Scope {
    fn child(self, element: &Element, walk: &Walk, rates: &Rates) -> Result<Self, ReadError> {
        let time = |name| walk.time(element, name, |text| rates.milliseconds(text));
        let begin = time("begin")?;
        // Times count from the parent's begin. Some tools count from the start of the video instead, which shows
        // in a child that would begin after its parent has ended.
        let is_absolute =
            begin.zip(self.end).is_some_and(|(begin, end)| begin >= self.begin && self.begin + begin >= end);
        let zero = if is_absolute { 0.0 } else { self.begin };
        let begin = zero + begin.unwrap_or(0.0);
        let end = time("end")?.map(|end| zero + end).or(time("dur")?.map(|duration| begin + duration)).or(self.end);
        let keeps_newlines = element.attribute("space").map_or(self.keeps_newlines, |space| space == "preserve");
        Ok(Self { begin, end, keeps_newlines, is_paragraph: false })
    }
}

/// Frames and ticks a second.
struct Rates {
    frames: f64,
    ticks: f64,
}

impl Rates {
    fn of(root: &Element) -> Self {
        let positive = |text: &str| text.trim().parse::<f64>().ok().filter(|number| *number > 0.0);
        let rate = |name| positive(&root.attribute(name)?);
        let multiplier = root.attribute("frameRateMultiplier").and_then(|ratio| {
            let (numerator, denominator) = ratio.split_once(' ')?;
            Some(positive(numerator)? / positive(denominator)?)
        });
        let frames = rate("frameRate").unwrap_or(30.0) * multiplier.unwrap_or(1.0);
        let ticks_by_frames = rate("frameRate").map(|_| frames * rate("subFrameRate").unwrap_or(1.0));
        Self { frames, ticks: rate("tickRate").or(ticks_by_frames).unwrap_or(1.0) }
    }

    /// Reads `00:01:02.5`, `00:01:02:12` with frames, or a count of some unit such as `62.5s`.
    fn milliseconds(&self, text: &str) -> Option<f64> {
        match text.matches(':').count() {
            0 => {
                let count = text.trim_end_matches(char::is_alphabetic);
                let unit = match &text[count.len()..] {
                    "h" => 3_600_000.0,
                    "m" => 60_000.0,
                    "s" | "" => 1000.0,
                    "ms" => 1.0,
                    "f" => 1000.0 / self.frames,
                    "t" => 1000.0 / self.ticks,
                    _ => return None,
                };
                Some(count.parse::<f64>().ok()? * unit)
            }
            3 => {
                let (time, frames) = text.rsplit_once(':')?;
                Some(f64::from(clock::parse(time)?) + frames.parse::<f64>().ok()? * 1000.0 / self.frames)
            }
            _ => clock::parse(text).map(f64::from),
        }
    }
}
