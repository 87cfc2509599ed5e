//! Timed words in, broken lines and timed cues out.
