//! Models with random weights, which run in no time.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

/// In the published layout.
pub fn write_detector(folder: &Path) {
    let vocabulary = Value::from_iter(["[UNK]", "the", "a", "and", "of"].into_iter().zip(100..));
    let model = json!({"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100, "vocab": vocabulary});
    let meta = json!({"keep": [200, 201, 202, 101, 102, 103, 104], "max_len": 72, "stride_frac": 0.5,
        "threshold": 0.6, "cls_token_id": 201, "sep_token_id": 202, "pad_token_id": 200, "unknown_key": true});
    fs::create_dir_all(folder.join("tokenizer")).unwrap();
    fs::write(folder.join("tokenizer/tokenizer.json"), json!({"version": "1.0", "model": model}).to_string()).unwrap();
    fs::write(folder.join("detector_meta.json"), meta.to_string()).unwrap();
    fs::write(folder.join("detector_fp16.onnx"), fixture("modernbert-eager-17")).unwrap();
}

pub fn fixture(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../engine/tests/fixtures/{name}.onnx"))).unwrap()
}
