use crate::{ApiError, Factory, Millis, OperationId, Tool, WorkspaceId};

words! {
    /// Where a factory is kept. Of two with one name, the earlier here is run.
    pub enum FactorySource {
        Library,
        /// `.reeve/factories/` on the target branch.
        Repository,
        Shipped,
    }

    /// The rule that a factory breaks.
    pub enum ProblemKind {
        /// The text is no TOML, or has a key or value that the format lacks.
        Syntax,
        /// A field is missing, malformed, or has no meaning for this kind of step.
        Field,
        Duplicate,
        Limit,
        UnknownStep,
        UnknownRole,
        UnknownProfile,
        UngrantedTool,
        UnreachableStep,
        UnboundedCycle,
        /// A branch shares a step with another path, or holds a parallel step.
        Branch,
    }

    /// How a version came to be.
    #[derive(Default)]
    pub enum VersionOrigin {
        /// The shipped factory, as it was when a copy first shadowed it.
        Shipped,
        /// Saved through Reeve, or changed by hand in the library's folder.
        #[default]
        Edited,
        Imported,
        Described,
        Promoted,
        RolledBack,
    }

    pub enum SignerTrust {
        /// This data folder's key.
        Own,
        /// A factory that it signed has been imported before.
        Known,
        Unknown,
    }

    #[derive(Default)]
    pub enum DraftStatus {
        /// Its agent is at work, or waits: its operation says for what.
        #[default]
        Writing,
        /// It is valid, and waits for a person to save it.
        Ready,
        /// Problems were left after the last attempt.
        Invalid,
        /// Its run failed or was cancelled.
        Failed,
    }
}

wire! {
    /// Why a factory cannot run.
    pub struct Problem {
        pub kind: ProblemKind,
        /// A whole sentence that names the step or role.
        pub message: String,
        /// The steps concerned, the chief one first: a cycle has several.
        pub steps: Vec<String>,
        pub role: Option<String>,
        /// As `Factory`, `Role` or `FactoryStep` names it, such as `on_loop`.
        pub field: Option<String>,
        /// In the TOML, from 1. Null if a `Factory` was validated, and no text.
        pub line: Option<u32>,
    }

    pub struct FactorySummary {
        pub name: String,
        pub description: String,
        pub source: FactorySource,
        /// In the library, from 1; 0 for any other source. It is the revision that a change expects.
        pub version: u64,
        /// SHA-256 of the text.
        pub digest: String,
        /// Of its file: absolute in the library, relative in a repository.
        pub path: Option<String>,
        pub roles: Vec<String>,
        pub steps: u32,
        pub problems: Vec<Problem>,
        /// Another of this name is run in its place.
        pub shadowed: bool,
    }

    pub struct FactoryFile {
        pub summary: FactorySummary,
        /// Null if the text cannot be read as a factory.
        pub factory: Option<Factory>,
        pub text: String,
    }

    pub struct Validation {
        /// Null if the text cannot be read as a factory.
        pub factory: Option<Factory>,
        /// At most 100.
        pub problems: Vec<Problem>,
    }

    /// One content that a factory in the library has had. It never changes.
    pub struct FactoryVersion {
        pub name: String,
        pub version: u64,
        /// The version that it was made from; for a rollback, the one that it restores.
        pub parent: Option<u64>,
        pub at: Millis,
        pub origin: VersionOrigin,
        pub note: Option<String>,
        pub digest: String,
        /// The key that signed an imported one.
        pub signer: Option<String>,
    }

    pub struct ExportedFactory {
        pub file_name: String,
        /// The file's content: a DSSE envelope, as JSON.
        pub data: String,
        pub keyid: String,
    }

    /// What a person should see before trusting a signed factory. All of its text is a stranger's.
    pub struct ImportPreview {
        /// Names the text, the signer, the name and what it replaces. `factory.import` needs it.
        pub digest: String,
        /// What it would be saved as.
        pub name: String,
        /// The signer's Ed25519 public key, in hex.
        pub keyid: String,
        pub signer: SignerTrust,
        pub factory: Factory,
        pub text: String,
        /// Every command line that it would run.
        pub commands: Vec<StepCommand>,
        /// What it would replace or shadow.
        pub replaces: Option<FactorySummary>,
        /// On this machine. It can be imported with an unknown profile, and with no other problem.
        pub problems: Vec<Problem>,
    }

    pub struct StepCommand {
        pub step: String,
        pub run: String,
    }

    /// A factory that an agent proposes. It cannot be run until a person has saved it.
    #[derive(Default)]
    pub struct FactoryDraft {
        /// The run that writes it, which is also its id.
        pub operation: OperationId,
        pub workspace: WorkspaceId,
        pub description: String,
        pub allowed: Vec<Tool>,
        pub status: DraftStatus,
        /// How many proposals have been validated; at most 3.
        pub attempts: u32,
        /// The last proposal.
        pub text: String,
        pub factory: Option<Factory>,
        pub problems: Vec<Problem>,
        pub failure: Option<ApiError>,
        pub at: Millis,
    }
}
