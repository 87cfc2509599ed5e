//! yt-dlp's `.info.json`.

use std::fs;
use std::path::Path;

use anyhow::Context;
use serde::Deserialize;

use crate::cache::Facts;
use crate::export::Chapter;
use crate::files::shown;

#[derive(Default, Deserialize)]
pub struct Info {
    pub id: Option<String>,
    title: Option<String>,
    channel: Option<String>,
    /// As published: yt-dlp writes this file before it cuts anything.
    duration: Option<f64>,
    /// Of the sound.
    pub language: Option<String>,
    pub chapters: Option<Vec<Chapter>>,
}

impl Info {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let read = || {
            let bytes = fs::read(path)?;
            anyhow::Ok(serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes))?)
        };
        read().with_context(|| shown(path))
    }

    pub fn facts(&self) -> Facts {
        let duration = self.duration.filter(|&duration| duration > 0.0);
        Facts { title: self.title.clone(), channel: self.channel.clone(), duration, spoken: 0.0 }
    }
}
