use skipline_models::ModelError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Model(#[from] ModelError),
    /// The GPU cannot be used for this; the CPU route still can.
    #[error("{0}")]
    Gpu(String),
    /// The same, for good: the GPU's numbers are not the model's.
    #[error("{0}")]
    Wrong(String),
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn gpu(what: &str, cause: impl std::fmt::Display) -> Self {
        let cause = cause.to_string();
        Self::Gpu(format!("{what} ({})", cause.split_whitespace().collect::<Vec<_>>().join(" ")))
    }
}
