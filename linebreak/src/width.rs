//! How wide text is, and how wide a line may be.

use unicode_width::UnicodeWidthChar;

use crate::script::is_cjk;

pub const DEFAULT_WIDTH: usize = 42;
/// A narrower width is taken as this one.
pub const MIN_WIDTH: usize = 10;
/// A greater width is taken as this one.
pub const MAX_WIDTH: usize = 200;

/// CJK characters and emoji count 2, and every other character 1, combining marks too.
pub fn columns(text: &str) -> usize {
    if text.is_ascii() {
        return text.len();
    }
    text.chars().map(|c| 1 + usize::from(is_cjk(c) || c.width() == Some(2))).sum()
}

pub fn supported(width: usize) -> u32 {
    width.clamp(MIN_WIDTH, MAX_WIDTH) as u32
}
