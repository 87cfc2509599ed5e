//! Hashes the built-in detector at build time, so that no start has to.

use std::hash::{DefaultHasher, Hasher};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_FEATURE_BUILTIN").is_some() {
        let mut hasher = DefaultHasher::new();
        for file in ["detector_fp16.onnx", "detector_meta.json", "tokenizer/tokenizer.json"] {
            println!("cargo::rerun-if-changed=builtin/{file}");
            hasher.write(&fs::read(format!("builtin/{file}"))?);
        }
        println!("cargo::rustc-env=BUILTIN_DIGEST={:016x}", hasher.finish());
    }
    Ok(())
}
