use serde_json::{Value, json};

use super::{Detected, LaidOut};
use crate::cache::Entry;

fn checksum<T: Entry>(fields: Value) -> u32 {
    let entry: T = serde_json::from_value(fields).unwrap();
    crc32fast::hash(&postcard::to_extend(&entry, Vec::new()).unwrap())
}

/// Postcard stores no field names, so a new field or another order would empty every viewer's offline library.
#[test]
fn stored_entries_keep_their_encoding() {
    let stamp = |role| json!({"version": "1", "role": role, "asked": "auto", "digest": "d"});
    let words = ["Joined", "Space", "Line", "Cue"].map(|gap| json!({"text": "w", "start": 1, "end": 2, "gap": gap}));
    let thresholds = json!({"high": 0.7, "low": 0.3, "confident": 0.8, "edge_cost": 1.0});
    let scores = json!({"model": "m", "adapter": "a", "thresholds": thresholds, "words": words, "probabilities": [[1, 0, 0, 0, 0]]});
    let track = json!({"words": words, "origin": "Authored", "language": "de"});
    let cues = json!([{"start": 3, "end": 4, "lines": ["w"], "word_starts": [[0, 3]]}]);
    let checksums = [
        checksum::<Detected>(json!({"stamp": stamp("Detector"), "scores": {"Ok": scores}})),
        checksum::<Detected>(
            json!({"stamp": stamp("Detector"), "scores": {"Err": {"code": "not_english", "message": "m"}}}),
        ),
        checksum::<LaidOut>(json!({
            "stamp": stamp("LineBreaker"), "track_label": "l", "language": "en", "line_model": "m", "width": 42,
            "track": track, "cues": cues,
        })),
    ];
    assert_eq!(checksums, [2916282429, 3971369266, 2755007229], "the entries of a released version must be converted");
}
