//! Skipline's host: a caption track in, sponsor segments and line-broken captions out.
//!
//! The command line and the browser's messages are two thin doors to one pipeline.

pub mod analysis;
mod archive;
pub mod bilingual;
pub mod cache;
pub mod cli;
mod export;
mod files;
pub mod home;
pub mod messaging;
pub mod pipeline;
mod play;
pub mod sponsor;
mod tokenizer;
