//! An answer as replies.

use skipline_captions::Millis;

use super::outbox::{BATCH, Responder};
use super::reply::{Curve, Layout, PartialReply, Summary};
use crate::analysis::{Caption, Reason, Segment};
use crate::pipeline::{Answer, Detected, LaidOut, Scores};

const CURVE_STEPS: usize = 600;

/// Sends each half that the answer has. The segments go first: they may be due this very second.
pub fn send_halves(responder: &Responder, answer: &Answer, sensitivity: f64, playhead: Millis) {
    if let Some(detected) = &answer.detected {
        send_segments(responder, answer.segments(sensitivity), detected);
    }
    if let Some(laid_out) = &answer.laid_out {
        send_captions(responder, laid_out, playhead);
    }
}

pub fn send_segments(responder: &Responder, segments: Vec<Segment>, detected: &Detected) {
    responder.send_segments(segments);
    if let Ok((step, values)) = detected.scores.as_ref().map(|scores| scores.curve(CURVE_STEPS)) {
        responder.send(PartialReply::Curve(&Curve { step, values }));
    }
}

pub fn send_captions(responder: &Responder, laid_out: &LaidOut, playhead: Millis) {
    responder.send(PartialReply::Layout(&Layout {
        fits: laid_out.fits(),
        width: laid_out.width,
        line_model: laid_out.line_model.clone(),
        language: laid_out.language.clone(),
        track_label: laid_out.track_label.clone(),
    }));
    let showing = laid_out.cues.partition_point(|cue| cue.start <= playhead).saturating_sub(1);
    let (behind, ahead) = laid_out.cues.split_at(showing);
    for cues in ahead.chunks(BATCH).chain(behind.rchunks(BATCH)) {
        let captions = Vec::from_iter(cues.iter().cloned().map(Caption::from));
        responder.send_batches(&captions, |captions| PartialReply::Captions { captions });
    }
}

impl Summary {
    pub fn of(answer: &Answer) -> Self {
        Self {
            video_id: answer.video_id.clone(),
            title: answer.facts.title.clone(),
            channel: answer.facts.channel.clone(),
            duration: answer.facts.length(),
            model: answer.scores().map(|scores| scores.model.clone()),
            device: answer.scores().map(Scores::device),
            adapter: answer.scores().and_then(|scores| scores.adapter.clone()),
            reason: answer.reason().cloned(),
            cached: answer.cached,
            stale: answer.stale,
            corrected: !answer.corrections.is_empty(),
            notes: answer.notes.clone(),
        }
    }

    pub fn already_cut(answer: &Answer) -> Self {
        Self { reason: Some(Reason::already_cut()), ..Self::of(answer) }
    }
}
