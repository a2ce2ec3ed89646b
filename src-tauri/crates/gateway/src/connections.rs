//! Accepting connections. `axum::serve` would leave them running when it is dropped, and sets no time limit.

use std::time::Duration;

use axum::Router;
use futures_util::FutureExt;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::{limits, routes};

const LINGER: Duration = Duration::from_secs(2);
const AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(100);

pub async fn accept(listener: &TcpListener, router: Router) {
    // Dropping a set ends its tasks.
    let (mut served, mut turned_away) = (JoinSet::new(), JoinSet::new());
    let busy = routes::busy();
    loop {
        let Ok((socket, _)) = listener.accept().await else {
            // Such as when descriptors have run out.
            sleep(AFTER_FAILED_ACCEPT).await;
            continue;
        };
        while served.try_join_next().or_else(|| turned_away.try_join_next()).is_some() {}
        if served.len() < limits::CONNECTIONS {
            served.spawn(serve(socket, router.clone(), true));
        } else if turned_away.len() < limits::CONNECTIONS {
            turned_away.spawn(timeout(2 * LINGER, serve(socket, busy.clone(), false)).map(drop));
        }
    }
}

async fn serve(mut socket: TcpStream, router: Router, keep_alive: bool) {
    let _ = socket.set_nodelay(true);
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(limits::HEADER_TIME)
        .max_header_size(limits::HEADER_BYTES)
        .keep_alive(keep_alive)
        .serve_connection(TokioIo::new(&mut socket), TowerToHyperService::new(router));
    let _ = connection.await;
    // Closing on unread bytes resets the connection, and a client that is still sending would not see the refusal.
    let _ = socket.shutdown().await;
    let _ = timeout(LINGER, tokio::io::copy(&mut socket, &mut tokio::io::sink())).await;
}
