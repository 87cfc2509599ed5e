//! Timed words in, broken lines and timed cues out.
//!
//! Text is cut into units, every gap between two units is scored, one search picks the lines of a whole passage, and
//! the lines are paired into cues and timed. Nothing here touches a file, a clock or a GPU.

mod authored;
mod cues;
mod greedy;
mod lattice;
mod learned;
mod model;
mod pairing;
mod passage;
mod pauses;
mod rules;
mod scorer;
mod script;
mod search;
mod timing;
mod units;
mod width;

pub use cues::cues;
pub use greedy::wrap_greedy;
pub use model::{BreakModel, MAX_CHUNK_TOKENS, ModelError};
pub use rules::closes_sentence;
pub use script::mostly_chinese;
pub use search::wrap;
pub use width::{DEFAULT_WIDTH, MAX_WIDTH, MIN_WIDTH, columns};

/// What the trainer in `examples/train` shares with inference.
#[doc(hidden)]
pub mod training {
    pub use crate::lattice::{Step, normalise};
    pub use crate::learned::{features, matrix, network, terms, weights};
    pub use crate::passage::Passage;
    pub use crate::rules::closes_sentence;
    pub use crate::scorer::Scorer;
    pub use crate::script::{Writing, ends_clause, ends_sentence, is_punctuation, last_mark};
    pub use crate::search::search;
}
