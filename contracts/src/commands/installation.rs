//! The commands of the gateway, updates and diagnostics.

use super::{Command, Kind, Visitor};
use crate::*;

commands! {
    "gateway.get", Admin Query, GetGateway {} -> Gateway;
    /// Replies once it listens or has stopped. Port 0 takes a free one, and keeps it.
    "gateway.set", Admin Query, SetGateway { pub enabled: bool, pub port: Option<u16> } -> Gateway;
    /// With no key, so that the reply is not stored. `read` is always among its classes.
    "gateway.issue", Admin Query, IssueToken {
        pub name: String,
        pub authority: Vec<Authority>,
        pub workspace: Option<WorkspaceId>,
    } -> IssuedToken;
    "gateway.revoke", Admin Query, RevokeToken { pub name: String } -> Gateway;
    /// The token that has this secret, if any does.
    "gateway.identify", Admin Query, IdentifyToken { pub secret: String } -> Option<GatewayToken>;

    /// Asks nobody: it gives what the last check found.
    "update.get", Read Query, GetUpdates {} -> Updates;
    /// With no feed, turns updates off. `key` is an Ed25519 public key as PEM, and stays as it is unless given.
    "update.set", Admin Query, SetUpdates {
        pub feed: Option<String>,
        pub key: Option<String>,
        pub automatic: Option<bool>,
    } -> Updates;
    /// Refuses a manifest that the key did not sign, and one older than this Reeve or than one seen before.
    "update.check", Admin Query, CheckUpdates {} -> Updates;
    /// Checks, and fetches the newer release's file for this machine. Installs nothing.
    "update.download", Admin Query, DownloadUpdate {
        /// A `ReleaseFile`'s. The kind that this Reeve was installed from unless given.
        pub kind: Option<String>,
    } -> Download;

    /// A JSON text for a bug report, with no secrets, prompts, paths or source.
    "diagnostics.get", Admin Query, GetDiagnostics {} -> String;
}
