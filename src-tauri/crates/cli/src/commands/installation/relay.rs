//! The far end of `ssh HOST reeve relay`. It copies bytes and reads none, so it serves a client of any version.

use reeve_client::{Client, Home};
use reeve_contracts::{Greeting, Hello, PROTOCOL, Result};
use tokio::io::AsyncWriteExt;
use tokio::net::UnixStream;

use crate::exit::Exit;
use crate::output;

pub async fn relay(home: &Home, may_start: bool) -> Result<Exit> {
    let (mut from_supervisor, mut to_supervisor) = match reach(home, may_start).await {
        Ok(socket) => socket.into_split(),
        // Where the client expects the supervisor's greeting.
        Err(error) => return output::json(&Greeting::Error(error)).map(|()| Exit::Failed),
    };
    tokio::spawn(async move {
        let _ = tokio::io::copy(&mut tokio::io::stdin(), &mut to_supervisor).await;
        let _ = to_supervisor.shutdown().await;
    });
    // Either end may hang up in any way.
    let _ = tokio::io::copy(&mut from_supervisor, &mut tokio::io::stdout()).await;
    Ok(Exit::Done)
}

async fn reach(home: &Home, may_start: bool) -> Result<UnixStream> {
    if may_start {
        let hello =
            Hello { protocol: PROTOCOL, client: "relay".into(), authority: Vec::new(), terminal: None, env: None };
        Client::connect_or_start(home, std::env::current_exe()?, hello).await?;
    }
    home.dial().await
}
