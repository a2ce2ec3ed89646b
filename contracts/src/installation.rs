use crate::{ApiError, Authority, Millis, WorkspaceId};

wire! {
    /// The HTTP gateway on loopback.
    pub struct Gateway {
        pub enabled: bool,
        pub port: u16,
        /// Such as `http://127.0.0.1:7338`. Null unless it listens.
        pub url: Option<String>,
        /// Why it does not listen, though it is enabled.
        pub problem: Option<ApiError>,
        pub tokens: Vec<GatewayToken>,
    }

    /// Only a digest of its secret is kept.
    pub struct GatewayToken {
        pub name: String,
        pub authority: Vec<Authority>,
        /// Where its chat completions run, unless a request names another. It confines nothing.
        pub workspace: Option<WorkspaceId>,
        pub created_at: Millis,
    }

    pub struct IssuedToken {
        pub token: GatewayToken,
        /// Given this once.
        pub secret: String,
    }

    pub struct Updates {
        /// The supervisor's.
        pub version: String,
        /// The address of a signed release manifest. Null while updates are off.
        pub feed: Option<String>,
        /// The key that the manifest must be signed with, in hex.
        pub key_id: Option<String>,
        /// Check once a day.
        pub automatic: bool,
        pub checked_at: Option<Millis>,
        /// A verified release that is newer than the supervisor.
        pub available: Option<Release>,
        /// Why the last check failed.
        pub problem: Option<ApiError>,
    }

    /// The payload of a release manifest.
    pub struct Release {
        pub version: String,
        pub files: Vec<ReleaseFile>,
    }

    /// It lies beside the manifest.
    pub struct ReleaseFile {
        pub name: String,
        /// `deb`, `cli`, `appimage`, `dmg` or `sbom`.
        pub kind: String,
        /// Such as `linux-x86_64`.
        pub platform: Option<String>,
        pub size: u64,
        pub sha256: String,
    }

    /// A release's file, which matches its manifest.
    pub struct Download {
        pub version: String,
        pub path: String,
        /// A command line for the person to run.
        pub install: String,
    }

    #[serde(tag = "what", rename_all = "snake_case")]
    pub enum InstallationEvent {
        GatewaySet { enabled: bool, port: u16 },
        TokenIssued { name: String, authority: Vec<Authority> },
        TokenRevoked { name: String },
        UpdatesSet { enabled: bool, automatic: bool },
        /// With the newer version, if one was found.
        UpdatesChecked { available: Option<String> },
    }

    /// What a restart of the supervisor did.
    pub struct Restarted {
        pub from: String,
        pub to: String,
        pub resumed: Vec<crate::OperationId>,
        /// Why other runs were left interrupted.
        pub left: Vec<ApiError>,
    }
}
