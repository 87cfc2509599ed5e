//! Which files make up a model. Folders are laid out like the published repositories.

use std::path::Path;

use sha2::{Digest, Sha256};

use crate::{ModelError, ModelFile};

pub struct DetectorFiles {
    pub graph: ModelFile,
    pub meta: ModelFile,
    pub tokenizer: ModelFile,
}

impl DetectorFiles {
    pub fn in_folder(folder: &Path) -> Self {
        // The published `large/` has no tokenizer of its own: it shares the one a folder up.
        let [own, shared] = [folder, &folder.join("..")].map(|folder| folder.join("tokenizer/tokenizer.json"));
        Self {
            graph: ModelFile::Path(folder.join("detector_fp16.onnx")),
            meta: ModelFile::Path(folder.join("detector_meta.json")),
            tokenizer: ModelFile::Path(if !own.exists() && shared.exists() { shared } else { own }),
        }
    }

    /// None in a build without the `builtin` feature.
    pub fn builtin() -> Option<Self> {
        #[cfg(feature = "builtin")]
        {
            macro_rules! embedded {
                ($name:literal) => {
                    ModelFile::Embedded {
                        name: $name,
                        digest: env!("BUILTIN_DIGEST"),
                        bytes: include_bytes!(concat!("../builtin/", $name)),
                    }
                };
            }
            Some(Self {
                graph: embedded!("detector_fp16.onnx"),
                meta: embedded!("detector_meta.json"),
                tokenizer: embedded!("tokenizer/tokenizer.json"),
            })
        }
        #[cfg(not(feature = "builtin"))]
        None
    }

    pub fn digest(&self) -> Result<String, ModelError> {
        digest([&self.graph, &self.meta, &self.tokenizer])
    }
}

pub struct LineBreakerFiles {
    pub encoder: ModelFile,
    pub head: ModelFile,
    pub vocabulary: ModelFile,
}

impl LineBreakerFiles {
    pub fn in_folder(folder: &Path) -> Self {
        let file = |name| ModelFile::Path(folder.join(name));
        Self { encoder: file("onnx/encoder.onnx"), head: file("onnx/head.onnx"), vocabulary: file("vocab.txt") }
    }

    pub fn digest(&self) -> Result<String, ModelError> {
        digest([&self.encoder, &self.head, &self.vocabulary])
    }
}

fn digest(files: [&ModelFile; 3]) -> Result<String, ModelError> {
    let stamps = files.into_iter().map(ModelFile::stamp).collect::<Result<Vec<_>, _>>()?;
    Ok(short_digest(&stamps.join("\n")))
}

/// 32 hex digits that stand for `text`, also in a file name.
pub fn short_digest(text: &str) -> String {
    base16ct::lower::encode_string(&Sha256::digest(text)[..16])
}
