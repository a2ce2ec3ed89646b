//! The HTTP gateway: Reeve's commands, its events and OpenAI's chat API, for scripts and bots on this machine.
//!
//! Invariant: it is a client of the supervisor's socket and decides nothing. Its own admin connection only
//! identifies tokens and notices changes. Each request travels on a new connection that has exactly its token's
//! authority, and that closes with the request.

mod body;
mod caller;
mod commands;
mod connections;
mod events;
mod failure;
mod limits;
mod openai;
mod openapi;
mod routes;
mod sse;
mod supervisor;

use std::sync::Arc;
use std::time::Duration;

use reeve_client::Home;
use tokio::net::TcpListener;

use crate::supervisor::Supervisor;

const RECONNECT_AFTER: Duration = Duration::from_secs(1);

/// Serves until its future is dropped, which ends every connection and stream.
pub async fn serve(home: Home, listener: TcpListener) {
    boxed(home, listener).await;
}

/// Behind `dyn`, the code is compiled here and not in the crate that spawns it.
#[inline(never)]
fn boxed(home: Home, listener: TcpListener) -> futures_util::future::BoxFuture<'static, ()> {
    Box::pin(async move {
        loop {
            // Revocations would go unnoticed without the watch, so no connection outlives it.
            if let Ok(supervisor) = Supervisor::connect(home.clone()).await.map(Arc::new) {
                tokio::select! {
                    () = supervisor.watch() => {}
                    () = connections::accept(&listener, routes::router(supervisor.clone())) => {}
                }
            }
            tokio::time::sleep(RECONNECT_AFTER).await;
        }
    })
}
