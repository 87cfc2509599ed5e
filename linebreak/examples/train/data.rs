//! The files that training reads.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use flate2::read::GzDecoder;
use serde::Deserialize;

use crate::Result;

/// A passage, and the lines that its subtitles gave it.
#[derive(Deserialize)]
pub struct Row {
    pub source: String,
    pub text: String,
    pub lines: Vec<String>,
}

pub fn read(path: &Path) -> Result<Vec<Row>> {
    let file = File::open(path).map_err(|error| format!("{}: {error}", path.display()))?;
    let rows = serde_json::Deserializer::from_reader(BufReader::new(GzDecoder::new(file))).into_iter();
    Ok(rows.collect::<serde_json::Result<_>>()?)
}

/// Takes the named sources out of `rows`. The name `some` takes every fifth row of each source, up to 500.
pub fn hold_out(rows: &mut Vec<Row>, names: &[&str]) -> Vec<Row> {
    let mut seen = BTreeMap::<String, usize>::new();
    let is_held = |row: &mut Row| {
        let count = seen.entry(row.source.clone()).or_default();
        *count += 1;
        names.contains(&row.source.as_str())
            || (names.contains(&"some") && count.is_multiple_of(5) && *count <= 5 * 500)
    };
    rows.extract_if(.., is_held).collect()
}

/// Drops the rows that share two consecutive lines with a held-out one: the English sets come from the same videos.
pub fn drop_overlap<'a>(rows: &mut Vec<Row>, held: impl Iterator<Item = &'a Row>) {
    let pairs = |row: &Row| -> Vec<String> {
        row.lines
            .windows(2)
            .map(|pair| pair.concat().to_lowercase().replace(|c: char| !c.is_alphanumeric(), ""))
            .collect()
    };
    let taken: HashSet<String> = held.flat_map(pairs).collect();
    rows.retain(|row| !pairs(row).iter().any(|pair| taken.contains(pair)));
}

/// The places of a layout's line ends, in bytes other than spaces.
pub fn line_ends<'a>(lines: impl IntoIterator<Item = &'a str>) -> Vec<usize> {
    let mut end = 0;
    let advance = |line: &str| {
        end += line.split_whitespace().map(str::len).sum::<usize>();
        end
    };
    lines.into_iter().map(advance).collect()
}

/// OpenCC's table of Traditional characters, each with its likeliest Simplified form, as `Variants` holds them.
pub fn variants(table: &str) -> Vec<[u8; 4]> {
    let pair = |line: &str| {
        let mut codes = line.chars().filter(|c| !c.is_whitespace()).map(|c| u16::try_from(c).ok().map(u32::from));
        Some((codes.next()?? << 16 | codes.next()??).to_be_bytes())
    };
    let mut pairs: Vec<[u8; 4]> = table.lines().filter_map(pair).collect();
    pairs.sort_unstable();
    pairs
}
