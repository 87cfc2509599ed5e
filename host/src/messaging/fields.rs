//! Request fields with a limited range. One that is out of range fails to parse.

use std::fmt::Display;
use std::ops::RangeInclusive;

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use skipline_captions::name;
use skipline_linebreak::{MAX_WIDTH, MIN_WIDTH};
use skipline_models::catalog::Published;
use ts_rs::TS;

use super::reply::{Failure, ModelRole};
use crate::analysis::seconds;
use crate::pipeline::Choice;
use crate::sponsor::DEFAULT_SENSITIVITY;

const MAX_NAME_BYTES: usize = 2048;

/// Any text of 1 to 2048 bytes.
#[derive(Debug, TS)]
pub struct Name(pub String);

/// A time or a length, not negative.
#[derive(Clone, Copy, Debug, TS)]
pub struct Seconds(pub f64);

/// Columns in a line, from 10 to 200.
#[derive(Clone, Copy, Debug, TS)]
pub struct Width(pub usize);

/// From 0 (rather hear a second of advertising) to 1 (rather lose a second of content). The default is 0.5.
#[derive(Clone, Copy, Debug, TS)]
pub struct Sensitivity(pub f64);

fn within<T: PartialOrd + Display, E: Error>(what: &str, value: T, range: RangeInclusive<T>) -> Result<T, E> {
    match range.contains(&value) {
        true => Ok(value),
        false => Err(E::custom(format!("{what} must be from {} to {}", range.start(), range.end()))),
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let text = String::deserialize(input)?;
        within("the bytes in an id or name", text.len(), 1..=MAX_NAME_BYTES).map(|_| Self(text))
    }
}

impl<'de> Deserialize<'de> for Seconds {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        within("a time in seconds", f64::deserialize(input)?, 0.0..=seconds(u32::MAX)).map(Self)
    }
}

impl<'de> Deserialize<'de> for Width {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        within("`width`", usize::deserialize(input)?, MIN_WIDTH..=MAX_WIDTH).map(Self)
    }
}

impl<'de> Deserialize<'de> for Sensitivity {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        within("`sensitivity`", f64::deserialize(input)?, 0.0..=1.0).map(Self)
    }
}

impl Default for Sensitivity {
    fn default() -> Self {
        Self(DEFAULT_SENSITIVITY)
    }
}

/// Also whether it is unique, which a file's stem is not.
pub fn video_id(given: Option<Name>, file_name: Option<&Name>) -> Result<(String, bool), Failure> {
    let named = || file_name.map(|file| name::parse(&file.0)).map(|named| (named.video_id, named.has_id));
    given.map(|id| (id.0, true)).or_else(named).ok_or_else(|| Failure::bad_request("missing field `video_id`"))
}

/// A browser names models. Only the command line can point at a folder.
pub fn choice(name: Option<&str>, role: ModelRole) -> Result<Choice, Failure> {
    let Ok(choice) = name.unwrap_or("auto").parse();
    let has_role = |model: Published| ModelRole::of(model) == role;
    match choice {
        Choice::Auto | Choice::Builtin => Ok(choice),
        Choice::Published(model) if has_role(model) => Ok(choice),
        _ => Err(Failure::bad_request(format!("no model for this role is called {:?}", choice.name()))),
    }
}
