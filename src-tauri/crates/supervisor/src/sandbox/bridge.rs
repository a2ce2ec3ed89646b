//! The one way out of an offline agent's sandbox: to its model.
//!
//! The supervisor listens on one socket file for each port. Inside, a small process listens on those ports of
//! the sandbox's own loopback and passes connections through. One port is an HTTP proxy that serves the model's
//! hosts alone; the others stand for a model that is on this machine.

use std::ffi::OsString;
use std::io;
use std::net::Ipv4Addr;
use std::path::Path;

use reeve_contracts::{ApiError, ErrorCode, Result};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream, UnixListener, UnixStream};
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;
use url::Url;

use super::Sandbox;
use crate::process::{Env, exit_code};

const PROXY_PORT: u16 = 31280;
const MAX_HEAD_BYTES: u64 = 64 << 10;
const MAX_CONNECTIONS: usize = 64;

type Endpoint = (String, u16);

/// Dropping it closes the way.
pub struct Bridge {
    _serving: JoinSet<()>,
    _folder: tempfile::TempDir,
}

fn endpoint(url: &str) -> Option<Endpoint> {
    let url = Url::parse(url).ok()?;
    Some((url.host_str()?.into(), url.port_or_known_default()?))
}

impl Sandbox {
    /// Lets an offline sandbox reach these addresses, and points the environment at the way there.
    pub fn bridge_to(&mut self, urls: &[String], env: &mut Env) -> Result<Bridge> {
        if !self.can_mount() {
            return Err(ApiError::new(
                ErrorCode::SandboxUnavailable,
                "Only bubblewrap can keep an agent offline and let it reach its model",
            )
            .hint("Turn the profile's network on, or see `reeve doctor`."));
        }
        // Not in the data folder, whose path may be too long for a socket.
        let (folder, mut serving) = (tempfile::Builder::new().prefix("reeve-").tempdir()?, JoinSet::new());
        let mut allowed: Vec<_> = urls.iter().filter_map(|url| endpoint(url)).collect();
        let local: std::collections::BTreeMap<_, _> = allowed
            .extract_if(.., |(host, _)| ["localhost", "127.0.0.1"].contains(&host.as_str()))
            .map(|(host, port)| (port, host))
            .collect();
        for port in local.keys().copied().chain([PROXY_PORT]) {
            let listener = UnixListener::bind(folder.path().join(port.to_string()))?;
            let (direct, allowed) = (local.get(&port).map(|host| (host.clone(), port)), allowed.clone());
            serving.spawn(async move {
                let mut open = JoinSet::new();
                while let Ok((socket, _)) = listener.accept().await {
                    while open.try_join_next().is_some() {}
                    if open.len() < MAX_CONNECTIONS {
                        open.spawn(carry(socket, direct.clone(), allowed.clone()));
                    }
                }
            });
        }
        let proxy = format!("http://127.0.0.1:{PROXY_PORT}");
        for (name, value) in [("http_proxy", &*proxy), ("https_proxy", &proxy), ("no_proxy", "localhost,127.0.0.1")] {
            *env = env.clone().with(name, value).with(&name.to_uppercase(), value);
        }
        self.bridge = Some(folder.path().into());
        Ok(Bridge { _serving: serving, _folder: folder })
    }
}

async fn carry(socket: UnixStream, direct: Option<Endpoint>, allowed: Vec<Endpoint>) -> io::Result<()> {
    let (mut socket, mut head) = (BufReader::new(socket), String::new());
    if let Some(direct) = direct {
        return copy_bidirectional(&mut socket, &mut TcpStream::connect(direct).await?).await.map(drop);
    }
    let mut limited = (&mut socket).take(MAX_HEAD_BYTES);
    while limited.read_line(&mut head).await? > "\r\n".len() {}
    let mut request = head.split(' ');
    let (tunnel, target) = (request.next() == Some("CONNECT"), request.next().unwrap_or_default());
    let wanted = endpoint(&if tunnel { format!("http://{target}") } else { target.into() });
    let Some(wanted) = wanted.filter(|wanted| allowed.contains(wanted)) else {
        return socket
            .write_all(b"HTTP/1.1 403 Network is unreachable from this sandbox\r\ncontent-length: 0\r\n\r\n")
            .await;
    };
    let mut server = TcpStream::connect(wanted).await?;
    match tunnel {
        true => socket.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?,
        false => server.write_all(head.as_bytes()).await?,
    }
    copy_bidirectional(&mut socket, &mut server).await.map(drop)
}

/// Inside the sandbox: serves the ports while the program runs, and returns its exit code.
pub(crate) async fn inside(sockets: &Path, program: &OsString, args: &[OsString]) -> io::Result<i32> {
    // They are for the program, which gets them too.
    let _heard =
        [SignalKind::interrupt(), SignalKind::quit(), SignalKind::hangup(), SignalKind::terminate()].map(signal);
    for socket in std::fs::read_dir(sockets)? {
        let socket = socket?.path();
        let port = socket.file_name().and_then(|name| name.to_str()?.parse().ok()).unwrap_or(PROXY_PORT);
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        tokio::spawn(async move {
            while let Ok((mut client, _)) = listener.accept().await {
                let socket = socket.clone();
                tokio::spawn(
                    async move { copy_bidirectional(&mut client, &mut UnixStream::connect(socket).await?).await },
                );
            }
        });
    }
    Ok(exit_code(tokio::process::Command::new(program).args(args).spawn()?.wait().await?))
}
