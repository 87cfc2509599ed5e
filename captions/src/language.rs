//! The language of a track, from its text and its labels.
//!
//! Labels are often wrong (a translation saved under the original's name, a tool that always writes `en`), so text
//! that plainly disagrees wins. Where the text is too short to tell, the label does.

use std::collections::HashSet;
use std::fmt;

use isolang::Language as Iso;
use whatlang::{Detector, Lang};

use crate::text::{is_unspaced, opens_sound_cue};
use crate::{Track, Word};

/// The sample is this many runs of words, spread over the track, so that an opening song does not decide.
const SAMPLE_RUNS: usize = 20;
const RUN_WORDS: usize = 40;
const LONGEST_SAMPLED_WORD: usize = 300;
/// Fewer different words than this never overrule a label.
const WORDS_TO_BE_SURE: usize = 20;
/// With this many, the best guess stands where there is no label.
const WORDS_TO_GUESS: usize = 100;
/// The share of the words that makes a script a second language, and not just names and borrowed terms.
const SECOND_LANGUAGE_SHARE: f32 = 0.35;

/// A track's language. A bilingual track has two, so it can be both English and Chinese.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Language {
    main: Option<Iso>,
    second: Option<Iso>,
}

impl Language {
    /// The language of a tag (`en-GB`, `zh-Hans`, `ger`) or an English name, for a user who overrules detection.
    pub fn from_tag(tag: &str) -> Option<Self> {
        iso_of(tag).map(|main| Self { main: Some(main), second: None })
    }

    /// Also true of a few unlabelled words in Latin letters, since nothing speaks against it.
    pub fn is_english(&self) -> bool {
        self.main.is_none() || self.includes(Iso::Eng)
    }

    pub fn is_chinese(&self) -> bool {
        self.includes(Iso::Zho) || self.includes(Iso::Yue)
    }

    /// The main language's name in English.
    pub fn name(&self) -> &'static str {
        self.main.map_or("an unknown language", |main| main.to_name())
    }

    /// The main language's shortest ISO 639 code.
    pub fn tag(&self) -> Option<&'static str> {
        self.main.map(|main| main.to_639_1().unwrap_or(main.to_639_3()))
    }

    fn includes(&self, language: Iso) -> bool {
        [self.main, self.second].contains(&Some(language))
    }
}

impl fmt::Display for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// `hint` is a tag from the file name or the browser. The track's own tag comes before it.
pub fn language_of(track: &Track, hint: Option<&str>) -> Language {
    let label = [track.language.as_deref(), hint].into_iter().flatten().find_map(iso_of);
    let [latin, other] = sample(&track.words);
    let latin_leads = latin.words >= other.words;
    let (major, minor) = if latin_leads { (latin, other) } else { (other, latin) };
    let main = major.detect().map_or(label, |found| {
        let is_plain = found.reliable && major.distinct >= WORDS_TO_BE_SURE;
        // The detector knows 70 languages and takes others for their neighbours, so it overrules a label only on
        // what decides which models run.
        let decides = |language| matches!(language, Iso::Eng | Iso::Zho);
        let overrules = match label {
            None => is_plain || !latin_leads || major.distinct >= WORDS_TO_GUESS,
            Some(Iso::Eng) => is_plain || !latin_leads,
            Some(label) => is_plain && (decides(label) || decides(found.language)),
        };
        if overrules { Some(found.language) } else { label }
    });
    let is_bilingual = minor.words >= SECOND_LANGUAGE_SHARE * (major.words + minor.words);
    let second = minor.detect().filter(|found| is_bilingual && found.reliable).map(|found| found.language);
    Language { main: main.or(second), second }
}

/// The sampled text in one kind of script.
#[derive(Default)]
struct Sample {
    text: String,
    /// About how many words it holds.
    words: f32,
    distinct: usize,
}

#[derive(Clone, Copy)]
struct Found {
    language: Iso,
    reliable: bool,
}

impl Sample {
    fn detect(&self) -> Option<Found> {
        let info = whatlang::detect(&self.text)?;
        // Doubt between Spanish and Portuguese is no doubt that the text is not English.
        let against_english = || Detector::with_allowlist(vec![info.lang(), Lang::Eng]).detect(&self.text);
        let reliable = info.is_reliable() || (info.lang() != Lang::Eng && against_english()?.is_reliable());
        Some(Found { language: iso_of(info.lang().code())?, reliable })
    }
}

/// The text in Latin letters, and that in all other scripts. Sound cues are left out: `[Music]` is in no language.
fn sample(words: &[Word]) -> [Sample; 2] {
    let mut samples: [Sample; 2] = Default::default();
    let mut seen = HashSet::new();
    let runs = words.chunks(words.len().div_ceil(SAMPLE_RUNS).max(1));
    for word in runs.flat_map(|run| run.iter().filter(|word| !opens_sound_cue(&word.text)).take(RUN_WORDS)) {
        let text = &word.text[..word.text.floor_char_boundary(LONGEST_SAMPLED_WORD)];
        if !text.contains(char::is_alphabetic) {
            continue;
        }
        let is_other = |c: char| c.is_alphabetic() && !matches!(c, 'A'..='\u{036F}' | '\u{1E00}'..='\u{1EFF}');
        let sample = &mut samples[usize::from(text.contains(is_other))];
        // Where no spaces are written, a word is about two characters.
        let count = (text.chars().filter(|&c| is_unspaced(c)).count() as f32 / 2.0).max(1.0);
        sample.words += count;
        sample.distinct += if seen.insert(text) { count as usize } else { 0 };
        if text.contains(is_other) {
            sample.text.extend(text.chars().filter(|c| !c.is_ascii()));
        } else {
            sample.text.push_str(text);
        }
        sample.text.push(' ');
    }
    samples
}

/// Whether part of a file name is a language tag. Most three-letter words are the code of some language, so only
/// the codes of widely written ones count.
pub(crate) fn is_tag(text: &str) -> bool {
    let primary = text.split(['-', '_']).next().unwrap_or(text);
    let is_common = |iso: Iso| iso.to_639_1().is_some() || matches!(iso, Iso::Ceb | Iso::Fil | Iso::Haw | Iso::Yue);
    primary.len() <= 3 && iso_of(text).is_some_and(is_common)
}

fn iso_of(tag: &str) -> Option<Iso> {
    let primary = tag.trim().split(['-', '_']).next()?.to_ascii_lowercase();
    let code = match primary.as_str() {
        "und" | "mul" | "mis" | "zxx" => return None,
        // Withdrawn codes that YouTube still uses, and the library codes of Matroska files.
        "iw" => "he",
        "in" => "id",
        "chi" | "cmn" | "chs" | "cht" => "zh",
        "cze" => "cs",
        "dut" => "nl",
        "fre" => "fr",
        "ger" => "de",
        "gre" => "el",
        "per" | "pes" => "fa",
        "rum" => "ro",
        code => code,
    };
    match code.len() {
        2 => Iso::from_639_1(code),
        3 => Iso::from_639_3(code),
        _ => Lang::all()
            .iter()
            .find(|lang| lang.eng_name().eq_ignore_ascii_case(code))
            .map_or((code == "chinese").then_some(Iso::Zho), |lang| iso_of(lang.code())),
    }
}
