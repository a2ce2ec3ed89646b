words! {
    pub enum ErrorCode {
        /// Malformed JSON, or a missing, unknown or ill-typed field.
        InvalidRequest,
        UnknownCommand,
        UnsupportedVersion,
        TooLarge,
        /// The connection lacks the command's authority class.
        Forbidden,
        NotFound,
        AmbiguousId,
        AlreadyExists,
        RevisionConflict,
        /// The idempotency key was used before, with another payload.
        KeyReused,
        /// The record is in a state that does not allow this.
        WrongState,
        AlreadyAnswered,
        /// The change differs from the one that the request names.
        ChangeDiffers,
        LimitReached,
        NotARepository,
        NoCommits,
        ReadOnlyWorkspace,
        UnknownBase,
        UnknownProfile,
        InvalidConfig,
        RuntimeNotInstalled,
        NotLoggedIn,
        RateLimited,
        AgentFailed,
        SetupFailed,
        SandboxUnavailable,
        WorktreeMissing,
        GitFailed,
        /// The verdict does not allow a landing.
        NotApproved,
        /// The target or the user's checkout is in the way.
        LandingBlocked,
        /// A remote, GitHub, an update feed or another machine does not answer.
        Unreachable,
        /// The remote, or the repository's `pre-push` hook, turned a push down.
        PushRejected,
        /// The pull request was closed, or merged without the latest work.
        PullClosed,
        /// GitHub refused a request.
        UpstreamFailed,
        CorruptArtifact,
        /// A release is not signed by the configured key, differs from its manifest, or is older than it may be.
        UpdateRefused,
        /// The system's keyring is missing, locked or refused.
        KeyringUnavailable,
        MigrationFailed,
        Storage,
        /// No supervisor answers. Clients raise this one themselves.
        Unavailable,
        Internal,
        /// A code from a later release.
        #[serde(other)]
        Unknown,
    }
}

wire! {
    /// A code for programs; the fact and a way forward for people.
    pub struct ApiError {
        pub code: ErrorCode,
        pub message: String,
        pub hint: Option<String>,
    }
}

pub type Result<T, E = ApiError> = std::result::Result<T, E>;

impl ApiError {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: None }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

impl std::fmt::Display for ApiError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for ApiError {}

impl From<std::io::Error> for ApiError {
    fn from(error: std::io::Error) -> Self {
        Self::new(ErrorCode::Storage, format!("Could not read or write a file: {error}"))
            .hint("Check the free space and permissions of Reeve's data folder; `reeve doctor` shows where it is.")
    }
}

impl From<serde_json::Error> for ApiError {
    fn from(error: serde_json::Error) -> Self {
        Self::new(ErrorCode::Internal, format!("Could not encode or decode a record: {error}"))
    }
}
