//! Exports, archives and playback, with the real ffmpeg and mpv.
#![cfg(unix)]

mod archive;
mod exports;
mod mpv;
mod shelf;
