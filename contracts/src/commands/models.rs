//! The commands of local models.

use super::{Command, Kind, Visitor};
use crate::*;

commands! {
    "model.list", Read Query, ListModels {} -> ModelList;
    /// The list at once, and again whenever it changes or a download advances: at most ten times a second.
    "model.follow", Read Stream, FollowModels {} -> ModelList;
    /// Starts a download, or joins the one under way. It goes on when the client leaves.
    "model.pull", Admin Mutation, PullModel {
        /// An offered model's name, `OWNER/REPOSITORY[:QUANTIZATION]` or `OWNER/REPOSITORY/FILE.gguf`.
        /// The recommended model unless given.
        pub source: Option<String>,
        /// Made from the source unless given.
        pub name: Option<String>,
    } -> ModelPull;
    /// Stops a download, and keeps what has arrived.
    "model.cancel", Admin Mutation, CancelPull { pub name: String } -> ModelPull;
    /// Checks a GGUF file and serves it from where it is.
    "model.add", Admin Mutation, AddModel {
        /// Absolute.
        pub path: String,
        /// Made from the file's name unless given.
        pub name: Option<String>,
        /// Tokens. What the model was trained for, up to 32,768, unless given.
        pub context: Option<u32>,
    } -> LocalModel;
    /// Also takes the name of a download that has stopped, and deletes what had arrived.
    "model.remove", Admin Mutation, RemoveModel { pub name: String } -> ();
}
