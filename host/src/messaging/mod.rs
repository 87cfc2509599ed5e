//! The browser's door: native messaging over stdin and stdout. `docs/protocol.md` describes it.
//!
//! ```text
//! stdin ─▶ serve ─┬─▶ desk (cache only) ──────────────────┬─▶ outbox ─▶ stdout
//!                 ├─▶ intake ─┬─▶ detector ───────────────┤
//!                 │           └─▶ line breakers ──────────┤
//!                 └─▶ downloads ──────────────────────────┘
//! ```
//! Each stop is one thread, which sleeps with no timer when it has nothing to do.

mod admission;
mod desk;
mod downloads;
mod fields;
pub mod frame;
mod halves;
mod intake;
mod lane;
mod logging;
mod outbox;
mod process;
pub mod reply;
pub mod request;
mod serve;
mod tab;
mod telling;
#[cfg(test)]
mod typescript;

pub use process::is_started_by_browser;
pub use serve::serve;
