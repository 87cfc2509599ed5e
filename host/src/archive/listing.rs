//! From paths to videos, by file names alone.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::Context;
use skipline_captions::{Language, name};

use super::{Video, file_name, rank_in, tracks};
use crate::analysis::CUT_SUFFIX;
use crate::files::{is_stdin, shown};

/// Of several files with one stem, the first here is the video.
const MEDIA: [&str; 24] = [
    "mkv", "mp4", "webm", "mov", "m4v", "avi", "flv", "ts", "mpg", "ogv", "wmv", "3gp", "m4a", "m4b", "opus", "mp3",
    "ogg", "oga", "weba", "mka", "flac", "aac", "wav", "wma",
];
const INFO: &str = ".info.json";

/// The videos that `paths` name: caption files, media files, and folders with all below them.
pub fn find_videos(paths: &[PathBuf]) -> Vec<anyhow::Result<Video>> {
    let (mut videos, mut listings) = (Vec::new(), HashMap::new());
    for path in paths {
        if is_stdin(path) {
            videos.push(Ok(Video { base: shown(path).into(), chosen_track: Some(path.clone()), ..Video::default() }));
        } else if path.is_dir() {
            walk(path, &mut videos);
        } else {
            let listing = listings.entry(path.parent()).or_insert_with(|| Listing::beside(path));
            videos.push(Ok(if is_media(path) { listing.of_media(path) } else { listing.of_track(path) }));
        }
    }
    videos
}

fn walk(top: &Path, videos: &mut Vec<anyhow::Result<Video>>) {
    let mut folders = vec![top.to_owned()];
    while let Some(folder) = folders.pop() {
        match Listing::read(&folder).with_context(|| shown(&folder)) {
            Ok(listing) => {
                videos.extend(listing.videos().cloned().map(Ok));
                folders.extend(listing.folders.into_iter().rev());
            }
            Err(error) => videos.push(Err(error)),
        }
    }
}

/// One folder's files, by video.
#[derive(Default)]
pub struct Listing {
    by_stem: BTreeMap<String, Video>,
    stem_by_id: HashMap<String, String>,
    folders: Vec<PathBuf>,
}

impl Listing {
    /// Empty if the folder cannot be listed: the file itself may still be read.
    pub fn beside(file: &Path) -> Self {
        Self::read(file.parent().unwrap_or(file)).unwrap_or_default()
    }

    fn read(folder: &Path) -> io::Result<Self> {
        let (mut listing, mut files) = (Self::default(), Vec::new());
        for entry in fs::read_dir(if folder == Path::new("") { Path::new(".") } else { folder })? {
            let entry = entry?;
            let (path, kind) = (folder.join(entry.file_name()), entry.file_type()?);
            let name = file_name(&path);
            // A link to a folder is not followed: it may lead in a circle.
            if kind.is_dir() && !name.starts_with('.') {
                listing.folders.push(path);
            } else if (kind.is_file() || path.is_file()) && !name.starts_with("._") {
                files.push(path);
            }
        }
        listing.folders.sort();
        files.sort_by_cached_key(|path| (rank_in(&MEDIA, path).unwrap_or(MEDIA.len()), path.clone()));
        files.into_iter().for_each(|path| listing.add(path));
        Ok(listing)
    }

    /// Media files come first, so that the others can find theirs.
    fn add(&mut self, path: PathBuf) {
        if is_media(&path) {
            if !is_unfinished(&path) {
                self.entry(stem(&path), &path).media.get_or_insert(path);
            }
        } else if let Some(stem) = file_name(&path).strip_suffix(INFO) {
            let video = self.entry(self.stem_with_same_id(stem.to_owned(), &path), &path);
            video.info = Some(path);
        } else if tracks::may_be_track(&path) {
            self.entry(self.stem_of_track(&path), &path).tracks.push(path);
        }
    }

    fn entry(&mut self, stem: String, file: &Path) -> &mut Video {
        self.by_stem.entry(stem).or_insert_with_key(|stem| {
            let video = alone(stem, file);
            self.stem_by_id.extend(video.id.clone().map(|id| (id, stem.clone())));
            video
        })
    }

    /// Captions that we re-timed for a cut are no video until that cut is made.
    fn videos(&self) -> impl Iterator<Item = &Video> {
        let is_video = |stem: &str, video: &Video| {
            video.media.is_some() || !(video.tracks.is_empty() || stem.ends_with(CUT_SUFFIX))
        };
        self.by_stem.iter().filter(move |(stem, video)| is_video(stem, video)).map(|(_, video)| video)
    }

    pub fn with_id(&self, id: &str) -> Option<&Video> {
        self.by_stem.get(self.stem_by_id.get(id).map_or(id, String::as_str))
    }

    pub fn of_media(&self, path: &Path) -> Video {
        Video { media: Some(path.to_owned()), ..self.video(&stem(path), path) }
    }

    fn of_track(&self, path: &Path) -> Video {
        Video { chosen_track: Some(path.to_owned()), ..self.video(&self.stem_of_track(path), path) }
    }

    fn video(&self, stem: &str, file: &Path) -> Video {
        self.by_stem.get(stem).cloned().unwrap_or_else(|| alone(stem, file))
    }

    fn stem_of_track(&self, path: &Path) -> String {
        let (whole, named) = (stem(path), name::parse(&file_name(path)));
        let has_media = |stem: &str| self.by_stem.get(stem).is_some_and(|video| video.media.is_some());
        // `Dr.No.srt` beside `Dr.No.mkv` is not Norwegian.
        if has_media(&whole) {
            return whole;
        }
        let untagged = match (bracketed_id(path), whole.rsplit_once('.')) {
            (Some(id), _) => whole.rfind(&format!("[{id}]")).map_or(&*whole, |at| &whole[..at + id.len() + 2]),
            (None, Some((stem, word))) if has_media(stem) && Language::from_tag(word).is_some() => stem,
            (None, _) => &named.video_id,
        };
        self.stem_with_same_id(untagged.to_owned(), path)
    }

    /// A title can change between the download of a video and that of its captions.
    fn stem_with_same_id(&self, stem: String, path: &Path) -> String {
        let same_id = bracketed_id(path).and_then(|id| self.stem_by_id.get(&id));
        same_id.filter(|_| !self.by_stem.contains_key(&stem)).cloned().unwrap_or(stem)
    }
}

fn alone(stem: &str, file: &Path) -> Video {
    // A name that is not Unicode keeps its bytes.
    let base = if self::stem(file) == stem { file.with_extension("") } else { file.with_file_name(stem) };
    Video { base, id: bracketed_id(file), ..Video::default() }
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn bracketed_id(path: &Path) -> Option<String> {
    let named = name::parse(&file_name(path));
    named.has_id.then_some(named.video_id)
}

pub fn is_media(path: &Path) -> bool {
    rank_in(&MEDIA, path).is_some()
}

/// yt-dlp's `TITLE.f137.mp4` and `TITLE.temp.mp4`.
fn is_unfinished(media: &Path) -> bool {
    let is_format = |part: &str| part.strip_prefix('f').is_some_and(|code| code.parse::<u32>().is_ok());
    stem(media).rsplit_once('.').is_some_and(|(_, part)| part == "temp" || is_format(part))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_grouped_by_video() {
        let videos: [(&str, &[&str]); 7] = [
            ("A v1.2 [aaaaaaaaaaa]", &[".mkv", ".m4a", ".en.vtt", ".en-orig.json3", ".info.json"]),
            ("Dr.No", &[".mp4", ".srt", ".English.srt", ".en.forced.srt"]),
            ("New [bbbbbbbbbbb]", &[".webm"]),
            ("Part 1", &[".mp4"]),
            ("Part 1.5", &[".de.srt", ".en.srt"]),
            ("Old [bbbbbbbbbbb]", &[".en.vtt", ".live_chat.json", ".skipline.srt", ".jpg"]),
            ("No video [ccccccccccc]", &[".info.json", ".f137.mp4", " (cut).srt", ".mp4.part"]),
        ];
        let folder = tempfile::tempdir().unwrap();
        for (stem, suffixes) in videos {
            suffixes.iter().for_each(|suffix| fs::write(folder.path().join(format!("{stem}{suffix}")), "").unwrap());
        }
        let found = find_videos(&[folder.path().to_owned()]).into_iter().map(Result::unwrap).map(|video| {
            format!("{}: {:?} {} {}", file_name(video.path()), video.id, video.tracks.len(), video.info.is_some())
        });
        let expected = [
            r#"A v1.2 [aaaaaaaaaaa].mkv: Some("aaaaaaaaaaa") 2 true"#,
            "Dr.No.mp4: None 3 false",
            r#"New [bbbbbbbbbbb].webm: Some("bbbbbbbbbbb") 1 false"#,
            "Part 1.mp4: None 0 false",
            "Part 1.5.de.srt: None 2 false",
        ];
        assert_eq!(Vec::from_iter(found), expected);
    }
}
