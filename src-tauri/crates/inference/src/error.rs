pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request cannot be served as it is.
    #[error("{0}")]
    Request(String),
    #[error("{0}")]
    UnknownModel(String),
    #[error("The prompt has {tokens} tokens, which exceeds the model's context window of {context}")]
    TooLong { tokens: usize, context: usize },
    /// The model's files cannot be run. It reads on from the file's name.
    #[error("{0}")]
    Model(String),
    #[error("The model server has {0} replies to write already. Try again later")]
    Busy(usize),
    #[error("{0}")]
    Internal(String),
}

impl Error {
    pub(crate) fn internal(cause: impl std::fmt::Display) -> Self {
        Self::Internal(cause.to_string())
    }

    pub(crate) fn damaged(cause: impl std::fmt::Display) -> Self {
        Self::Model(format!("is damaged: {cause}"))
    }

    pub(crate) fn unsupported(what: impl std::fmt::Display) -> Self {
        Self::Model(format!("uses {what}, which is not supported"))
    }

    /// Names the file that the error is about.
    pub(crate) fn of(self, path: &std::path::Path) -> Self {
        match self {
            Self::Model(fact) => Self::Model(format!("{} {fact}", path.display())),
            other => other,
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Model(format!("cannot be read: {error}"))
    }
}

impl From<candle_core::Error> for Error {
    fn from(error: candle_core::Error) -> Self {
        Self::Model(format!("cannot be run: {}", error.to_string().lines().next().unwrap_or_default()))
    }
}
