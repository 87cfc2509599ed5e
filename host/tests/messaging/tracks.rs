//! Tracks made from the example video, which has one sponsor read.

use serde_json::{Value, json};

pub const EXAMPLE: &str = include_str!("../../../examples/sourdough.en.json3");

/// The example, played again and again for at least `minutes`.
pub fn lasting(minutes: u64) -> String {
    let example: Value = serde_json::from_str(EXAMPLE).unwrap();
    let start = |event: &Value| event["tStartMs"].as_u64().unwrap();
    let spoken: Vec<_> =
        example["events"].as_array().unwrap().iter().filter(|event| event["segs"].is_array()).collect();
    let period = start(spoken.last().unwrap()) + 4000;
    let mut events = Vec::new();
    for round in 0..(minutes * 60_000).div_ceil(period) {
        for &event in &spoken {
            let mut later = event.clone();
            later["tStartMs"] = json!(start(event) + round * period);
            events.push(later);
        }
    }
    json!({"events": events}).to_string()
}

/// One cue, whose text tells it from others.
pub fn saying(text: &str) -> String {
    format!("WEBVTT\n\n00:01.000 --> 00:04.000\n{text}\n")
}

pub fn analyze(video_id: &str, track: &str) -> Value {
    json!({"type": "analyze", "video_id": video_id, "track": track})
}

pub fn lookup(video_id: &str) -> Value {
    json!({"type": "lookup", "video_id": video_id})
}

/// `request` with more fields.
pub fn with(mut request: Value, fields: Value) -> Value {
    request.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    request
}
