//! The commands of pull requests, issues and existing work.

use super::{Command, Kind, Visitor};
use crate::*;

commands! {
    /// The latest 100 open issues of the workspace's repository on GitHub, newest first.
    "issue.list", Control Query, ListIssues { pub workspace: WorkspaceId } -> Vec<Issue>;
    /// The latest 100 open pull requests, likewise.
    "pull.list", Control Query, ListPulls { pub workspace: WorkspaceId } -> Vec<Issue>;
    /// Brings the target, the run that it is stacked on and others' pushes into its worktree, and replies when they
    /// are there. A conflict goes to the agent; otherwise the change is checked again, and pushed if it has been before.
    "operation.sync", Control Mutation, SyncOperation { pub operation: OperationId } -> Operation;
    /// Looks at its pull request now.
    "pull.refresh", Control Query, RefreshPull { pub operation: OperationId } -> Operation;
    /// Gives failed checks, with their logs, and comments to the agent, marked as untrusted.
    "pull.send_back", Control Mutation, SendFeedback {
        pub operation: OperationId,
        /// Their ids. Unless given, every failure and comment that has not been sent.
        pub items: Option<Vec<String>>,
        /// The person's own words.
        pub note: Option<String>,
    } -> Operation;
    /// Marks failures and comments as `sent` without telling the agent.
    "pull.dismiss", Control Mutation, DismissFeedback {
        pub operation: OperationId,
        /// As for `pull.send_back`.
        pub items: Option<Vec<String>>,
    } -> Operation;
}
