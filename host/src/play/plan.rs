//! What the mpv script is told about one file.

use serde::Serialize;
use skipline_captions::write;

use crate::analysis::seconds;
use crate::archive::Opened;
use crate::export::Cuts;

#[derive(Default, Serialize)]
pub struct Plan {
    /// Where two overlap, the first counts.
    stretches: Vec<Stretch>,
    /// As SubRip, in which no text can become one of the player's style codes.
    subtitles: Option<String>,
    language: Option<String>,
    /// A sentence for the viewer.
    message: Option<String>,
}

#[derive(Serialize)]
struct Stretch {
    from: f64,
    to: f64,
    label: &'static str,
    /// Else it is only offered.
    jump: bool,
}

impl Plan {
    pub fn of(opened: &Opened, sensitivity: f64) -> Self {
        let analysis = opened.analysis(sensitivity);
        let cuts = Cuts::of(&analysis.segments);
        let jumps = cuts.spans().iter().map(|span| (seconds(span.start), seconds(span.end)));
        let jumps = jumps.map(|(from, to)| Stretch { from, to, label: "Sponsor", jump: true });
        let others = analysis.segments.iter().filter(|segment| !segment.is_skipped_by_default());
        let offers =
            others.map(|other| Stretch { from: other.start, to: other.end, label: other.label(), jump: false });
        Self {
            stretches: jumps.chain(offers).collect(),
            subtitles: opened.cues().map(|cues| write::srt(&cuts.as_played(cues))),
            language: opened.answer.laid_out.as_ref().and_then(|laid_out| laid_out.language.clone()),
            message: analysis.reason.map(|reason| format!("Nothing is skipped. {}", reason.message)),
        }
    }

    pub fn saying(message: Option<&str>) -> Self {
        Self { message: message.map(str::to_owned), ..Self::default() }
    }
}
