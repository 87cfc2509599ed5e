//! Subtitle files from cues. Text stays text: nothing in it can be taken for a tag, a time or the end of a cue.

use crate::text::{is_blank, lines};
use crate::{Cue, Millis};

/// WORD JOINER, which is invisible. SRT has no escapes, so this goes after a sign that would open markup.
pub(crate) const INERT: char = '\u{2060}';

pub fn vtt(cues: &[Cue]) -> String {
    let mut file = String::from("WEBVTT\n\n");
    for cue in cues {
        append_cue(&mut file, cue, '.', |line| {
            line.replace('&', "&amp;").replace('<', "&lt;").replace("-->", "--&gt;")
        });
    }
    file
}

pub fn srt(cues: &[Cue]) -> String {
    let mut file = String::new();
    for (index, cue) in cues.iter().enumerate() {
        file += &format!("{}\n", index + 1);
        append_cue(&mut file, cue, ',', inert_srt_line);
    }
    file
}

fn append_cue(file: &mut String, cue: &Cue, decimal_sign: char, escape: impl Fn(&str) -> String) {
    *file += &format!("{} --> {}\n", timestamp(cue.start, decimal_sign), timestamp(cue.end, decimal_sign));
    for line in cue.lines.iter().flat_map(|line| lines(line)).filter(|line| !is_blank(line)) {
        *file += &escape(line);
        file.push('\n');
    }
    file.push('\n');
}

fn timestamp(time: Millis, decimal_sign: char) -> String {
    let seconds = time / 1000;
    format!("{:02}:{:02}:{:02}{decimal_sign}{:03}", seconds / 3600, seconds / 60 % 60, seconds % 60, time % 1000)
}

fn inert_srt_line(line: &str) -> String {
    let mut inert = String::new();
    let opens_with_number = line.trim_start().starts_with(|c: char| c.is_ascii_digit() || c == '-');
    if opens_with_number && line.matches(':').count() >= 2 {
        inert.push(INERT);
    }
    let last_semicolon = line.rfind(';');
    for (at, sign) in line.char_indices() {
        inert.push(sign);
        if matches!(sign, '<' | '{' | '\\') || (sign == '&' && Some(at) < last_semicolon) {
            inert.push(INERT);
        }
    }
    inert
}
