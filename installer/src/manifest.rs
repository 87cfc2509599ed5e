//! The file that tells a browser which program to start, and for which extension.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Family;

pub const HOST_NAME: &str = "org.skipline.host";
/// The id that follows from the `key` in the extension's manifest. A store gives its copy another: add that here.
pub const CHROMIUM_IDS: &[&str] = &["eoljpphklokcbgfbbfpfolmedpmdofpo"];
pub const FIREFOX_ID: &str = "skipline@skipline";

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    name: String,
    description: String,
    pub path: PathBuf,
    r#type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    allowed_origins: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    allowed_extensions: Option<Vec<String>>,
}

pub fn file_name() -> String {
    format!("{HOST_NAME}.json")
}

pub fn origin(id: &str) -> String {
    format!("chrome-extension://{id}/")
}

impl Manifest {
    pub fn new(family: Family, program: PathBuf) -> Self {
        Self {
            name: HOST_NAME.to_owned(),
            description: "Skipline finds sponsor reads and breaks captions into lines".to_owned(),
            path: program,
            r#type: "stdio".to_owned(),
            allowed_origins: (family == Family::Chromium).then(|| CHROMIUM_IDS.iter().map(|id| origin(id)).collect()),
            allowed_extensions: (family == Family::Firefox).then(|| vec![FIREFOX_ID.to_owned()]),
        }
    }

    pub fn read(path: &Path) -> std::io::Result<Self> {
        Ok(serde_json::from_slice(&fs::read(path)?)?)
    }
}
