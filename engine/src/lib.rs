//! A transformer encoder on hand-written WGSL, and its CPU route.
