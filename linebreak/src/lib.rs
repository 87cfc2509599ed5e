//! Timed words in, broken lines and timed cues out.
//!
//! Text is cut into units, every gap between two units is scored, one search picks the lines of a whole passage, and
//! the lines are paired into cues and timed. Nothing here touches a file, a clock or a GPU.

mod cues;
mod greedy;
mod lattice;
mod model;
mod pairing;
mod passage;
mod rules;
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
