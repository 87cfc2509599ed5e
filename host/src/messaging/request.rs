//! What the extension may ask. Times are seconds. Fields that are not named here are ignored.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::fields::{Name, Seconds, Sensitivity, Width};
use super::reply::{ErrorCode, Failure};
use crate::analysis::Segment;
use crate::cache::Correction;

/// Raised when a change would mislead an older extension.
pub const PROTOCOL: u32 = 1;

/// A whole number of the extension's choosing, which every reply repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct RequestId(#[ts(type = "number")] pub i64);

/// A request, less its `id`.
#[derive(Debug, TS)]
#[ts(tag = "type", rename_all = "snake_case")]
pub enum Request {
    Hello,
    Analyze(Box<Analyze>),
    Lookup(Lookup),
    Playhead(Playhead),
    Cancel(Cancel),
    Correct(Correct),
    List(List),
    Forget(Forget),
    Clear(Clear),
    Pull(ModelName),
    Remove(ModelName),
}

impl Request {
    pub fn is_private(&self) -> bool {
        let private = match self {
            Self::Analyze(request) => request.private,
            Self::Lookup(request) => request.private,
            Self::Correct(request) => request.private,
            Self::List(request) => request.private,
            _ => None,
        };
        private == Some(true)
    }
}

/// Find a track's segments and lay out its captions.
#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Analyze {
    /// Required, unless `file_name` is given.
    pub video_id: Option<Name>,
    /// A downloaded file's name, to take the id from.
    pub file_name: Option<Name>,
    /// A caption file's text.
    pub track: String,
    /// `track` is the file's bytes in base64, in any text encoding.
    pub base64: Option<bool>,
    /// Tells this track's captions from those of the video's other tracks, for `lookup`.
    pub track_label: Option<Name>,
    /// False for a track that is only displayed.
    pub segments: Option<bool>,
    /// False for a track that is only searched for segments.
    pub captions: Option<bool>,
    /// The track's BCP 47 tag.
    pub language: Option<String>,
    pub width: Option<Width>,
    pub sensitivity: Option<Sensitivity>,
    /// `auto`, `builtin` or the name of an installed detector.
    pub model: Option<String>,
    /// `auto`, `builtin` or the name of an installed line breaker.
    pub line_model: Option<String>,
    /// Write nothing to disk.
    pub private: Option<bool>,
    /// Where the viewer is: this part is done first.
    pub playhead: Option<Seconds>,
    /// False for a hidden tab, which waits for the visible ones.
    pub visible: Option<bool>,
    pub title: Option<String>,
    pub channel: Option<String>,
    /// The length of the video as published.
    pub duration: Option<Seconds>,
    /// The length of a downloaded file, to notice that it was already cut.
    pub media_duration: Option<Seconds>,
}

/// Answer from the cache alone. The fields mean what they do in `Analyze`.
#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Lookup {
    pub video_id: Option<Name>,
    pub file_name: Option<Name>,
    /// Without it, the captions are those stored last.
    pub track_label: Option<Name>,
    pub segments: Option<bool>,
    pub captions: Option<bool>,
    pub width: Option<Width>,
    pub sensitivity: Option<Sensitivity>,
    pub private: Option<bool>,
    pub media_duration: Option<Seconds>,
}

/// The viewer moved, or showed or hid the tab.
#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Playhead {
    /// The `analyze` request that this is about.
    pub target: RequestId,
    pub playhead: Option<Seconds>,
    pub visible: Option<bool>,
}

/// End an `analyze` or `pull` with the error `cancelled`.
#[derive(Debug, Deserialize, TS)]
pub struct Cancel {
    pub target: RequestId,
}

/// Remember a correction, and get the corrected segments.
#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Correct {
    pub video_id: Name,
    pub correction: Correction,
    /// The segments that the viewer sees, to be corrected in place of the cached ones.
    pub segments: Option<Vec<Segment>>,
    pub sensitivity: Option<Sensitivity>,
    pub private: Option<bool>,
}

/// List cached videos, the most recently used first.
#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct List {
    pub offset: Option<u32>,
    pub limit: Option<u32>,
    pub private: Option<bool>,
}

/// Erase one video from the cache.
#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Forget {
    pub video_id: Name,
    /// Erase the viewer's corrections of it too.
    pub corrections: Option<bool>,
}

/// Erase every video from the cache.
#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Clear {
    /// Erase all the viewer's corrections too.
    pub corrections: Option<bool>,
}

#[derive(Debug, Deserialize, TS)]
pub struct ModelName {
    pub model: String,
}

/// Read by itself, skipping all else. One pass over a tagged enum would hold every unknown field in memory, at
/// many times its size.
#[derive(Deserialize)]
struct Envelope {
    id: RequestId,
    r#type: String,
    protocol: Option<u32>,
}

/// Reads a frame's body. The id is null only if it could not be read.
pub fn parse(body: &[u8]) -> Result<(RequestId, Request), (Option<RequestId>, Failure)> {
    #[derive(Deserialize)]
    struct Identified {
        id: RequestId,
    }

    // Serde would take an array for a struct.
    if body.trim_ascii_start().starts_with(b"[") {
        return Err((None, Failure::bad_request("a request is a JSON object")));
    }
    let envelope: Envelope = serde_json::from_slice(body).map_err(|error| {
        let id = serde_json::from_slice(body).ok().map(|Identified { id }| id);
        match error.is_data() {
            true => (id, Failure::bad_request(error)),
            false => (id, Failure::because(ErrorCode::BadJson, "The request is not JSON", error)),
        }
    })?;
    parse_typed(&envelope, body).map(|request| (envelope.id, request)).map_err(|failure| (Some(envelope.id), failure))
}

fn parse_typed(envelope: &Envelope, body: &[u8]) -> Result<Request, Failure> {
    fn fields<'a, T: Deserialize<'a>>(body: &'a [u8]) -> Result<T, Failure> {
        serde_json::from_slice(body).map_err(Failure::bad_request)
    }

    Ok(match (envelope.r#type.as_str(), envelope.protocol.unwrap_or(PROTOCOL)) {
        ("hello", _) => Request::Hello,
        (_, theirs) if theirs != PROTOCOL => {
            let message = format!(
                "The extension speaks protocol {theirs} and Skipline speaks {PROTOCOL}. Run `skipline install`."
            );
            return Err(Failure::new(ErrorCode::UnsupportedProtocol, message));
        }
        ("analyze", _) => Request::Analyze(fields(body)?),
        ("lookup", _) => Request::Lookup(fields(body)?),
        ("playhead", _) => Request::Playhead(fields(body)?),
        ("cancel", _) => Request::Cancel(fields(body)?),
        ("correct", _) => Request::Correct(fields(body)?),
        ("list", _) => Request::List(fields(body)?),
        ("forget", _) => Request::Forget(fields(body)?),
        ("clear", _) => Request::Clear(fields(body)?),
        ("pull", _) => Request::Pull(fields(body)?),
        ("remove", _) => Request::Remove(fields(body)?),
        (other, _) => {
            return Err(Failure::new(ErrorCode::UnknownType, format!("Skipline knows no request {other:?}.")));
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mangled_request_is_read_or_refused_under_its_own_id() {
        let samples: [&[u8]; 3] = [
            br#"{"id":7,"type":"analyze","video_id":"v","track":"a\n\u00e9","width":42,"playhead":1.5,"private":true}"#,
            br#"{"type":"correct","video_id":"v","correction":{"kind":"reject","span":{"start":1,"end":2}},"id":7}"#,
            br#"{"id":7,"type":"playhead","protocol":1,"target":3,"visible":false,"extra":[[{}],null]}"#,
        ];
        let (mut random, mut accepted) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..50_000 {
            let [mut body, other] = [(); 2].map(|()| random.choice(samples).unwrap().to_vec());
            let (at, from) = (random.usize(..body.len() - 3), random.usize(..other.len() - 3));
            body.splice(at..at + random.usize(..3), other[from..from + random.usize(..3)].iter().copied());

            let id = match parse(&body) {
                Ok((id, _)) => {
                    accepted += 1;
                    Some(id)
                }
                Err((id, _)) => id,
            };
            if let Ok(json) = serde_json::from_slice::<serde_json::Value>(&body) {
                assert_eq!(id.map(|id| id.0), json["id"].as_i64(), "{json}");
            }
        }
        assert!((1000..49_000).contains(&accepted), "{accepted}");
    }
}
