//! An analysis in the formats that other programs read. All of it is pure. See `docs/offline.md`.

mod chapters;
mod cuts;
mod lists;
#[cfg(test)]
mod tests;
mod transcript;

pub use chapters::{Chapter, ffmetadata};
pub use cuts::Cuts;
pub use lists::{edl, ffconcat, sponsorblock};
pub use transcript::transcript;
