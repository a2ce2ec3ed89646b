//! The HTTP gateway.

/// Serves until its future is dropped.
pub async fn serve(_home: reeve_client::Home, _listener: tokio::net::TcpListener) {}
