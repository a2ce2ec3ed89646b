//! Models that run on this machine.

use crate::ApiError;

words! {
    pub enum ModelKind {
        /// A GGUF file, for the built-in agent.
        Chat,
        /// Lets memory search by meaning. Its name is always `embeddings`.
        Embeddings,
        /// Reorders memory's best hits. Its name is always `reranker`.
        Reranker,
    }

    pub enum DownloadState { Downloading, Verifying, Done, Cancelled, Failed }
}

wire! {
    pub struct LocalModel {
        pub name: String,
        pub kind: ModelKind,
        /// The GGUF file, or the folder of an embedding model or a reranker.
        pub path: String,
        /// `OWNER/REPOSITORY[/FILE]` on the hub. None for a file of the user's.
        pub source: Option<String>,
        pub bytes: u64,
        /// Such as `qwen3`.
        pub architecture: String,
        /// Such as `Q4_K_M`.
        pub quantization: String,
        /// How many tokens it is served with: the prompt and the reply together.
        pub context: u32,
        /// Reeve downloaded it, so removing it deletes the files. Otherwise they stay.
        pub downloaded: bool,
        /// Its files have been moved or deleted.
        pub missing: bool,
    }

    /// A model that `model.pull` knows by name.
    pub struct OfferedModel {
        pub name: String,
        pub kind: ModelKind,
        /// One sentence on what it is.
        pub summary: String,
        pub source: String,
        /// About this much is downloaded.
        pub bytes: u64,
        /// About this much memory is needed to run it with a full context.
        pub memory_bytes: u64,
        /// The one chat model that suits this machine's memory best.
        pub recommended: bool,
        pub installed: bool,
    }

    /// The latest download under a name, since the supervisor started. Pulling again continues where it stopped.
    pub struct ModelPull {
        pub name: String,
        /// What `model.pull` was given.
        pub source: String,
        pub state: DownloadState,
        pub done_bytes: u64,
        /// 0 until it is known.
        pub total_bytes: u64,
        pub error: Option<ApiError>,
    }

    pub struct ModelList {
        pub models: Vec<LocalModel>,
        pub offered: Vec<OfferedModel>,
        pub pulls: Vec<ModelPull>,
        /// This machine's.
        pub memory_bytes: u64,
        /// The Hugging Face cache that downloads go to.
        pub cache: String,
        /// Of the model server, while it runs.
        pub server_pid: Option<u32>,
    }

    /// What the journal says of local models.
    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum ModelsEvent {
        Added { name: String, source: Option<String> },
        Removed { name: String },
    }
}
