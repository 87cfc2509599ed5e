//! Puts Skipline's program and extension in place, tells browsers where they are, and takes all of it away again.
//!
//! A [`Plan`] is worked out from the browser table and a [`System`], and changes nothing until it is applied. Each
//! thing placed is noted in a receipt beforehand, and only what the receipt lists is ever removed.

mod browsers;
mod change;
mod check;
mod detect;
mod extension;
mod files;
mod layout;
mod manifest;
mod plan;
mod receipt;
mod registry;
mod system;

use std::io;

pub use browsers::Family;
pub use change::Change;
pub use check::{Launch, Problem};
pub use detect::{Found, Sandbox, Slot};
pub use layout::{Layout, home_of_this_program};
pub use manifest::{CHROMIUM_IDS, FIREFOX_ID, HOST_NAME};
pub use plan::Plan;
pub use system::{Os, System};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no home folder was found")]
    NoHome,
    #[error("{0} is not valid Unicode, so a browser's manifest cannot name it")]
    NotUnicode(String),
    #[error("{path} cannot be read ({reason}): delete it and run `skipline install` again")]
    Receipt { path: String, reason: String },
    #[error("could not {action}: {error}")]
    Change { action: String, error: io::Error },
}
