//! The socket protocol: one JSON value a line. The client opens with a [`Hello`] and the supervisor
//! answers with a [`Greeting`]; then [`Request`]s go one way and [`Response`]s the other, in any order.

use std::collections::BTreeMap;

use crate::{ApiError, TerminalId};

/// The version of the command table. The handshake, `status` and `stop` work across versions.
pub const PROTOCOL: u32 = 1;
/// The longest line that the supervisor reads.
pub const MAX_REQUEST_BYTES: usize = 16 << 20;
/// The longest objective or message.
pub const MAX_TEXT_BYTES: usize = 1 << 20;

words! {
    /// What a connection may do. Only `admin` commands carry file-system paths or command lines.
    pub enum Authority { Read, Control, Decide, Terminal, Admin }
}

impl Authority {
    pub const ALL: [Self; 5] = [Self::Read, Self::Control, Self::Decide, Self::Terminal, Self::Admin];
}

wire! {
    #[serde(deny_unknown_fields)]
    pub struct Hello {
        pub protocol: u32,
        /// Names the client in the log and in approvals, such as `cli` or `window`.
        pub client: String,
        /// Fixed for the life of the connection.
        pub authority: Vec<Authority>,
        /// Confines the connection's terminal commands to this one terminal.
        pub terminal: Option<TerminalId>,
        /// The environment for runs that this connection starts. Needs `admin`; held in memory only.
        pub env: Option<BTreeMap<String, String>>,
    }

    #[serde(rename_all = "snake_case")]
    pub enum Greeting {
        Welcome(Welcome),
        Error(ApiError),
    }

    pub struct Welcome {
        pub protocol: u32,
        pub version: String,
        pub pid: u32,
    }
}

#[derive(Debug, Clone, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Request {
    /// The [`PROTOCOL`] that the request is written for.
    pub v: u32,
    /// Chosen by the client, and repeated in each response.
    pub id: u64,
    pub command: String,
    #[serde(default)]
    pub params: serde_json::Map<String, serde_json::Value>,
    /// Required on a mutation. Sending it again with the same payload repeats the reply, not the effect.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// Refuse the mutation unless its record still has this revision.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision: Option<u64>,
}

#[derive(Debug, Clone, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
pub struct Response {
    /// Null if the request was too garbled to have one.
    pub id: Option<u64>,
    #[serde(flatten)]
    pub body: Body,
}

/// A stream sends any number of items. Every request ends with one result or one error.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Body {
    Item(serde_json::Value),
    Result(serde_json::Value),
    Error(ApiError),
}
