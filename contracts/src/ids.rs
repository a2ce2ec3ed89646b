macro_rules! ids {
    ($($(#[$meta:meta])* $name:ident),* $(,)?) => {$(
        wire! {
            $(#[$meta])*
            #[derive(Default, Eq, Hash, PartialOrd, Ord)]
            pub struct $name(pub String);
        }

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl<T: Into<String>> From<T> for $name {
            fn from(text: T) -> Self {
                Self(text.into())
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(&self.0)
            }
        }
    )*};
}

ids! {
    WorkspaceId,
    /// In a request, a unique prefix will do.
    OperationId,
    ChangeId,
    InstanceId,
    /// In a request, a unique prefix will do.
    ApprovalId,
    HandoffId,
    MessageId,
    CommentId,
    EffectId,
    TerminalId,
    /// In a request, a unique prefix will do.
    ImprovementId,
    /// In a request, a unique prefix will do.
    CaseId,
    /// The SHA-256 of an artifact's content, in hex.
    ArtifactId,
    /// A git object id, of whatever length the repository uses.
    Oid,
}

impl Oid {
    pub fn short(&self) -> &str {
        self.0.get(..7).unwrap_or(&self.0)
    }
}
