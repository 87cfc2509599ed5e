//! Downloaded videos: which files belong together, whether the video's times fit them, and what is written beside them.

mod info;
mod lengths;
mod listing;
mod opened;
mod opener;
mod sidecars;
mod tracks;

use std::path::{Path, PathBuf};

pub use lengths::Lengths;
pub use listing::{Listing, find_videos, is_media};
pub use opened::Opened;
pub use opener::Opener;
pub use sidecars::{Sidecars, Written};
pub use tracks::may_be_track;

/// The files of one video.
#[derive(Clone, Debug, Default)]
pub struct Video {
    /// Their path, less all suffixes.
    pub base: PathBuf,
    /// From the name or the user. Without one the stem serves, which other videos may share.
    pub id: Option<String>,
    pub media: Option<PathBuf>,
    /// The caption file that the user named.
    pub chosen_track: Option<PathBuf>,
    /// Files beside the video that may be captions.
    pub tracks: Vec<PathBuf>,
    /// yt-dlp's `.info.json`.
    pub info: Option<PathBuf>,
}

impl Video {
    /// The file that stands for it in messages.
    pub fn path(&self) -> &Path {
        self.chosen_track.as_ref().or(self.media.as_ref()).or(self.tracks.first()).unwrap_or(&self.base)
    }
}

/// Unlike `with_extension`, this keeps every dot of a title.
pub fn with_suffix(base: &Path, suffix: &str) -> PathBuf {
    let mut path = base.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The place of the file's extension in `extensions`.
fn rank_in(extensions: &[&str], path: &Path) -> Option<usize> {
    let extension = path.extension()?;
    extensions.iter().position(|known| extension.eq_ignore_ascii_case(known))
}
