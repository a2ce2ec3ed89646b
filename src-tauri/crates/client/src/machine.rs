//! Which supervisor a client talks to: this machine's, or another's through `ssh HOST reeve relay`.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use reeve_contracts::{ApiError, ErrorCode, Hello, Result};
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, Command};

use crate::client::PATIENCE;
use crate::connection::Connection;
use crate::{Client, Home};

const MAX_HOST_BYTES: usize = 255;
const MAX_COMPLAINT_BYTES: u64 = 16 << 10;
/// One login serves every connection, and a link that has gone silent is noticed in 15 seconds.
/// The path is relative to a folder that agents cannot see, since a socket's address is short.
const OPTIONS: [&str; 8] = [
    "ControlMaster=auto",
    "ControlPath=%C",
    "ControlPersist=30",
    "ServerAliveInterval=5",
    "ServerAliveCountMax=3",
    "ConnectTimeout=15",
    "ClearAllForwardings=yes",
    "RemoteCommand=none",
];

/// A destination as OpenSSH takes it: an alias, `user@name`, or an `ssh://` address.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Host(String);

impl std::str::FromStr for Host {
    type Err = ApiError;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        // ssh puts it into a shell's command line where the user has a `ProxyCommand`.
        let is_plain = text.chars().all(|it| it.is_alphanumeric() || "._-@:/[]%+".contains(it));
        if !is_plain || text.starts_with('-') || !(1..=MAX_HOST_BYTES).contains(&text.len()) {
            return Err(ApiError::new(ErrorCode::InvalidRequest, format!("{text:?} is not a host."))
                .hint("Give an alias from ~/.ssh/config, user@name, or ssh://user@name:port."));
        }
        Ok(Self(text.into()))
    }
}

impl std::fmt::Display for Host {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

#[derive(Debug, Clone)]
pub struct Machine {
    /// Always this machine's.
    pub home: Home,
    /// `None` for this machine.
    pub host: Option<Host>,
    /// Whether ssh may ask for a password or about a host key, at the caller's terminal.
    pub may_ask: bool,
    /// Variables of the caller's own, which a supervisor or ssh that it starts does not get.
    pub private_variables: Vec<&'static str>,
}

impl Machine {
    pub fn local(home: Home) -> Self {
        Self { home, host: None, may_ask: false, private_variables: Vec::new() }
    }

    /// Fails with `unavailable` if no supervisor runs there, and with `unreachable` if ssh does not get there.
    pub async fn connect(&self, hello: Hello) -> Result<Client> {
        match &self.host {
            Some(host) => self.relay(host, &["--no-start"], hello).await,
            None => Client::connect(&self.home, hello).await,
        }
    }

    /// Starts the supervisor if none runs: here from the given binary, elsewhere from the `reeve` on its `PATH`.
    pub async fn connect_or_start(&self, reeve: impl AsRef<Path>, hello: Hello) -> Result<Client> {
        match &self.host {
            Some(host) => self.relay(host, &[], hello).await,
            None => Client::connect_or_start_without(&self.home, reeve, &self.private_variables, hello).await,
        }
    }

    async fn relay(&self, host: &Host, arguments: &[&str], hello: Hello) -> Result<Client> {
        let mut ssh = Command::new("ssh");
        // No terminal, which would alter the bytes; and neither the user's keys nor their display go along.
        ssh.args(["-T", "-a", "-x"]);
        for option in OPTIONS.into_iter().chain((!self.may_ask).then_some("BatchMode=yes")) {
            ssh.args(["-o", option]);
        }
        for name in &self.private_variables {
            ssh.env_remove(name);
        }
        ssh.arg(&host.0).args(["reeve", "relay"]).args(arguments);
        ssh.current_dir(Home::at(self.home.path().join("ssh"))?.path());
        ssh.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let unreachable = |message: String| ApiError::new(ErrorCode::Unreachable, message);
        let mut child = ssh
            .spawn()
            .map_err(|error| unreachable(format!("Could not start ssh: {error}")).hint("Install OpenSSH's client."))?;
        let (Some(writer), Some(reader), Some(stderr)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(unreachable("ssh has no pipes.".into()));
        };
        // This machine's variables hold its keys and paths, and mean nothing there.
        let hello = Hello { env: None, ..hello };
        let opening = Connection::open(reader, writer, &hello, Some(host));
        let opened = tokio::time::timeout(2 * PATIENCE, opening).await.map_err(|_| {
            unreachable(format!("{host} did not answer within two minutes."))
                .hint(format!("Try `ssh {host} reeve status`."))
        })?;
        match opened {
            Ok(connection) => {
                // It ends when its input does. Unread, its complaints would fill the pipe and stall it.
                tokio::spawn(async move {
                    let (mut stderr, mut sink) = (stderr, tokio::io::sink());
                    tokio::select! {
                        _ = child.wait() => {}
                        _ = tokio::io::copy(&mut stderr, &mut sink) => drop(child.wait().await),
                    }
                });
                Ok(Client::over(connection))
            }
            Err(error) if error.code == ErrorCode::Unreachable => {
                let status = tokio::time::timeout(Duration::from_secs(5), child.wait()).await;
                Err(explain(host, status.ok().and_then(|status| status.ok()?.code()), &complaint(stderr).await))
            }
            Err(error) => Err(ApiError { message: format!("{host}: {}", error.message), ..error }),
        }
    }
}

/// The last line that ssh printed. A master connection may keep the pipe open.
async fn complaint(stderr: ChildStderr) -> String {
    let (mut bytes, mut stderr) = (Vec::new(), stderr.take(MAX_COMPLAINT_BYTES));
    let _ = tokio::time::timeout(Duration::from_millis(200), stderr.read_to_end(&mut bytes)).await;
    String::from_utf8_lossy(&bytes).trim().lines().last().unwrap_or("the connection closed").into()
}

fn explain(host: &Host, code: Option<i32>, complaint: &str) -> ApiError {
    match code {
        Some(127) => ApiError::new(ErrorCode::NotFound, format!("{host} has no `reeve` on its PATH.")).hint(format!(
            "Install Reeve there, or link it into /usr/local/bin, so that `ssh {host} reeve --version` works."
        )),
        Some(2) => ApiError::new(ErrorCode::UnsupportedVersion, format!("The Reeve on {host} has no `reeve relay`."))
            .hint("Update Reeve there."),
        _ => ApiError::new(ErrorCode::Unreachable, format!("Could not reach {host}: {complaint}"))
            .hint(format!("Check that `ssh {host} reeve --version` works with no question asked.")),
    }
}
