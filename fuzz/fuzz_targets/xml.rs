//! srv1, srv2, srv3 and TTML.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};

fuzz_target!(|bytes: &[u8]| -> Corpus { skipline_fuzz::check_captions(bytes, |sign| sign == b'<') });
