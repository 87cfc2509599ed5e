//! Times as people and their tools write them.

use crate::Millis;
use crate::block::millis;
use crate::text::is_number;

/// Reads `[H:]M:S[.F]`, with any number of digits in each field, and `,` or a third `:` for the dot.
/// A time before the start of the video is its start.
pub fn parse(text: &str) -> Option<Millis> {
    let text = text.trim();
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction) = match unsigned.split_once(['.', ',']) {
        Some(parts) => parts,
        None if unsigned.matches(':').count() == 3 => unsigned.rsplit_once(':')?,
        None => (unsigned, "0"),
    };
    if !(1..=2).contains(&whole.matches(':').count()) {
        return None;
    }
    let number = |field: &str| is_number(field).then(|| field.parse::<f64>().ok()).flatten();
    let seconds = whole.split(':').try_fold(0.0, |sum, field| Some(sum * 60.0 + number(field.trim())?))?;
    let fraction = fraction.trim();
    let digits = fraction.get(..9).filter(|_| is_number(fraction)).unwrap_or(fraction);
    let time = millis((seconds + number(digits)? / 10f64.powi(digits.len() as i32)) * 1000.0);
    Some(if text.starts_with('-') { 0 } else { time })
}
