use std::fmt::Display;

/// A model file that cannot be used at all.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {problem}")]
pub struct ModelError {
    file: String,
    problem: String,
}

impl ModelError {
    pub fn new(file: impl Display, problem: impl Display) -> Self {
        Self { file: file.to_string(), problem: problem.to_string().replace('\n', " ") }
    }
}
