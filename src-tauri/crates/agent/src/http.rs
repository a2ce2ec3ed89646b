//! What every HTTP request of the agent's has in common.

use std::time::Duration;

use reqwest::{Client, ClientBuilder, Response, redirect};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

/// A client for this URL. It follows no redirect, which could carry a key to another host.
pub fn client(url: &str) -> ClientBuilder {
    #[expect(deprecated, reason = "the provider with post-quantum key exchange needs a far longer build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = Client::builder()
        .user_agent(format!("reeve/{}", crate::VERSION))
        .redirect(redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT);
    // Loading the system's certificates takes time and memory, and fails where there are none.
    if url.starts_with("http://") { builder.tls_certs_only([]) } else { builder }
}

/// The body, up to about `limit` bytes.
pub async fn body(mut response: Response, limit: usize) -> reqwest::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while bytes.len() < limit
        && let Some(chunk) = response.chunk().await?
    {
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

pub fn header<'a>(response: &'a Response, name: &str) -> &'a str {
    response.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

/// The innermost cause, which is the one that says what happened.
pub fn cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().map(ToString::to_string).unwrap_or_default()
}
