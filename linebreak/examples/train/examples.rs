//! Training examples, from subtitles and from punctuated prose.

use std::collections::{BTreeMap, HashSet};

use fastrand::Rng;
use skipline_linebreak::columns;
use skipline_linebreak::training::terms::TRAINED_WIDTH;
use skipline_linebreak::training::{
    Passage, Writing, closes_sentence, ends_clause, ends_sentence, is_punctuation, last_mark,
};

use crate::data::{Row, line_ends};

/// The punctuation that follows a word, or did before it was taken out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    None,
    Clause,
    Sentence,
}

impl Mark {
    fn of(word: &str) -> Self {
        match word {
            _ if closes_sentence(word) => Self::Sentence,
            _ if last_mark(word).is_some_and(ends_clause) || word.ends_with("--") => Self::Clause,
            _ => Self::None,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// Shown this often in each epoch.
    Subtitles { repeats: usize },
    /// Shown less with each epoch, and not in the last.
    Prose,
}

pub struct Example {
    pub passage: Passage,
    /// For each position, whether a line begins or ends there.
    pub breaks: Vec<bool>,
    /// One for each unit, or none if the punctuation is not known.
    pub marks: Vec<Mark>,
    pub origin: Origin,
}

impl Example {
    /// None if a line ends inside a unit or is too wide.
    pub fn new(text: &str, lines: &[String], writing: Writing, marks: Vec<Mark>, origin: Origin) -> Option<Self> {
        let passage = Passage { writing, ..Passage::from_text(text, TRAINED_WIDTH) };
        let ends = line_ends(lines.iter().map(String::as_str));
        let unit_ends = line_ends((0..passage.units.len()).map(|unit| passage.unit(unit)));
        let breaks: Vec<bool> = [true].into_iter().chain(unit_ends.iter().map(|end| ends.contains(end))).collect();
        let fits = lines.iter().all(|line| columns(line) <= TRAINED_WIDTH as usize);
        let is_whole = ends.iter().all(|end| unit_ends.contains(end)) && [0, unit_ends.len()].contains(&marks.len());
        (fits && is_whole).then_some(Self { passage, breaks, marks, origin })
    }
}

/// The rows as they are, but for sentences, which come up to three at a time, with punctuation and again without.
pub fn from_subtitles(rows: &[Row], are_sentences: bool, writing: Writing, rng: &mut Rng) -> Vec<Example> {
    let mut sources = BTreeMap::<&str, Vec<&Row>>::new();
    rows.iter().for_each(|row| sources.entry(&row.source).or_default().push(row));
    let mut examples = Vec::new();
    for source in sources.values() {
        // Small sources count for more than their size, or the largest one's habits would be all that is learned.
        let origin = Origin::Subtitles { repeats: if source.len() * 12 < rows.len() { 2 } else { 1 } };
        if !are_sentences {
            examples.extend(
                source.iter().filter_map(|row| Example::new(&row.text, &row.lines, writing, Vec::new(), origin)),
            );
            continue;
        }
        for is_bare in [false, true] {
            let mut rest = &source[..];
            while let Some(group) = rest.split_off(..rng.usize(1..=3).min(rest.len())).filter(|group| !group.is_empty())
            {
                let mut lines: Vec<String> = group.iter().flat_map(|row| row.lines.clone()).collect();
                let marks = if is_bare {
                    strip(&mut lines, rng.u8(..4) == 0)
                } else {
                    lines.join(" ").split_whitespace().map(Mark::of).collect()
                };
                examples.extend(Example::new(&lines.join(" "), &lines, writing, marks, origin));
            }
        }
    }
    examples
}

/// Rewrites lines as automatic captions have them, some of which keep the capitals of names.
fn strip(lines: &mut Vec<String>, keeps_names: bool) -> Vec<Mark> {
    let mut marks: Vec<Mark> = Vec::new();
    for line in lines.iter_mut() {
        let mut words = Vec::new();
        for written in line.split_whitespace() {
            let word = written.trim_matches(is_punctuation);
            if !word.is_empty() {
                let is_name = keeps_names && (word == "I" || marks.last().is_some_and(|&mark| mark != Mark::Sentence));
                words.push(if is_name { word.to_owned() } else { word.to_lowercase() });
                marks.push(Mark::None);
            }
            if let Some(mark) = marks.last_mut() {
                *mark = Mark::of(written).max(*mark);
            }
        }
        *line = words.join(" ");
    }
    lines.retain(|line| !line.is_empty());
    marks
}

/// Runs of clauses from punctuated Chinese, one paragraph a line, each clause taken for a subtitle line.
pub fn from_prose(prose: &str, rng: &mut Rng) -> Vec<Example> {
    let is_usable = |clause: &str| {
        (4..=TRAINED_WIDTH as usize).contains(&columns(clause)) && clause.chars().all(char::is_alphanumeric)
    };
    let (mut examples, mut seen) = (Vec::new(), HashSet::new());
    for paragraph in prose.lines().filter(|&paragraph| seen.insert(paragraph)) {
        let clauses: Vec<String> = paragraph
            .split(|c| ends_sentence(c) || (ends_clause(c) && c != '、') || c == ' ')
            .filter(|clause| !clause.is_empty())
            .map(|c| c.replace(is_punctuation, ""))
            .collect();
        for run in clauses.split(|clause| !is_usable(clause)) {
            for lines in run.chunks(rng.usize(4..=8)).filter(|lines| lines.len() > 1) {
                examples.extend(Example::new(&lines.concat(), lines, Writing::Chinese, Vec::new(), Origin::Prose));
            }
        }
    }
    examples
}
