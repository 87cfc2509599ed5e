//! The browser's door: native messaging over stdin and stdout. `docs/protocol.md` describes it.

pub mod frame;
pub mod reply;
pub mod request;
#[cfg(test)]
mod typescript;
