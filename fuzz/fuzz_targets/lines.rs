//! WebVTT, SRT, SBV and ASS, in any encoding.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|bytes: &[u8]| -> Corpus { skipline_fuzz::check_captions(bytes, |sign| !b"{<".contains(&sign)) });
