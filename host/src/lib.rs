//! Skips sponsor reads and breaks captions into lines, on your own GPU.
