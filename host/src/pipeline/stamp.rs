//! What a stored result was made with.

use std::path::{self, Path};

use serde::{Deserialize, Serialize};
use skipline_models::catalog::Published;

use super::{Choice, Identity};

/// Every release may read, decode or lay out differently, so each is a new version of the pipeline.
const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Role {
    Detector,
    LineBreaker,
}

impl Role {
    /// `auto` made definite.
    pub fn resolve(self, choice: &Choice, models_dir: &Path) -> Choice {
        let preferred: &[Published] = match self {
            Self::Detector => &[Published::Base, Published::Large],
            Self::LineBreaker => &[Published::Bilingual],
        };
        choice.or_installed(preferred, models_dir)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    version: String,
    role: Role,
    /// The choice as it was made, `auto` too.
    asked: String,
    /// Of the files that the choice stood for. None if they were missing.
    digest: Option<String>,
}

impl Stamp {
    /// Loads no model.
    pub fn new(role: Role, choice: &Choice, models_dir: &Path) -> Self {
        let definite = role.resolve(choice, models_dir);
        let identity = match role {
            Role::Detector => definite.detector(models_dir).map(|(identity, _)| identity),
            Role::LineBreaker => definite.line_breaker(models_dir).map(|(identity, _)| identity),
        };
        let asked = match choice {
            Choice::Auto => "auto".to_owned(),
            Choice::Folder(folder) => path::absolute(folder).as_ref().unwrap_or(folder).display().to_string(),
            named => named.name(),
        };
        Self { version: VERSION.to_owned(), role, asked, digest: identity.ok().map(|identity| identity.digest) }
    }

    /// What must match for a result to be reused. How the model was named does not matter.
    pub fn essence(&self) -> impl Serialize {
        (&self.version, self.role, &self.digest)
    }

    pub fn names(&self, model: &Identity) -> bool {
        self.digest.as_ref() == Some(&model.digest)
    }

    /// Whether the same choice would now mean another model or pipeline.
    pub fn is_stale(&self, models_dir: &Path) -> bool {
        let Ok(choice) = self.asked.parse();
        *self != Self::new(self.role, &choice, models_dir)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_new_version_a_new_model_or_a_changed_file_makes_a_result_stale() {
        let models = tempfile::tempdir().unwrap();
        let install = |content: &str| {
            for source in Published::Base.sources() {
                let path = Published::Base.folder(models.path()).join(source.local);
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(path, content).unwrap();
            }
        };
        let stamp = |choice| Stamp::new(Role::Detector, &choice, models.path());
        let (auto, builtin) = (stamp(Choice::Auto), stamp(Choice::Builtin));
        assert!(!auto.is_stale(models.path()));
        assert!(Stamp { version: "0.0.1".into(), ..auto.clone() }.is_stale(models.path()));

        install("one");
        assert!(auto.is_stale(models.path()) && !builtin.is_stale(models.path()));
        let base = stamp(Choice::Published(Published::Base));
        install("another");
        assert!(base.is_stale(models.path()));
    }
}
