//! The gateway's own connection to the supervisor: who holds a secret, and what has changed.

use reeve_client::{Client, Home};
use reeve_contracts::commands::installation::IdentifyToken;
use reeve_contracts::commands::{Command, FollowState};
use reeve_contracts::{Authority, GatewayToken, Hello, OperationId, PROTOCOL, Result};
use serde_json::{Value, json};
use tokio::sync::{broadcast, watch};

/// One who falls further behind looks at its run afresh.
const UNREAD_CHANGES: usize = 256;

pub struct Supervisor {
    home: Home,
    admin: Client,
    /// Fires when a token may have been revoked.
    pub tokens: watch::Sender<()>,
    /// Each run that has changed; `None` when any may have.
    pub runs: broadcast::Sender<Option<OperationId>>,
}

impl Supervisor {
    pub async fn connect(home: Home) -> Result<Self> {
        let admin = Client::connect(&home, hello("gateway".into(), vec![Authority::Read, Authority::Admin])).await?;
        Ok(Self { home, admin, tokens: watch::Sender::new(()), runs: broadcast::Sender::new(UNREAD_CHANGES) })
    }

    pub async fn identify(&self, secret: &str) -> Result<Option<GatewayToken>> {
        self.admin.call(IdentifyToken { secret: secret.into() }).await
    }

    pub async fn connect_as(&self, token: &GatewayToken) -> Result<Client> {
        Client::connect(&self.home, hello(format!("gateway:{}", token.name), token.authority.clone())).await
    }

    /// Returns when the connection has ended.
    pub async fn watch(&self) {
        // Untyped, since it needs only a kind and an id of each record.
        let mut updates = self.admin.stream_raw(FollowState::NAME, json!({}));
        while let Ok(Some(update)) = updates.next().await {
            if update["kind"] == "snapshot" {
                self.tokens.send_replace(());
                let _ = self.runs.send(None);
            }
            update["records"].as_array().into_iter().flatten().for_each(|record| self.announce(record));
        }
    }

    fn announce(&self, record: &Value) {
        match record["kind"].as_str() {
            Some("installation") => self.tokens.send_replace(()),
            Some("operation") => _ = self.runs.send(record["record"]["id"].as_str().map(OperationId::from)),
            _ => {}
        }
    }
}

fn hello(client: String, authority: Vec<Authority>) -> Hello {
    Hello { protocol: PROTOCOL, client, authority, terminal: None, env: None }
}
