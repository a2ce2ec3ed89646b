//! Sending the letters that wait for webhooks: in order for each, and each at most once.
//!
//! Invariant: a URL is in its own file and in the request, and nowhere else. So no response is quoted either.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use reeve_contracts::{DeliveryStatus, Millis, Record, Result};
use reqwest::header::RETRY_AFTER;
use reqwest::{Client, StatusCode, redirect};
use serde_json::Value;

use crate::basics::{blocking, digest, now};
use crate::crash;
use crate::store::Letter;
use crate::supervisor::Supervisor;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const TIMEOUT: Duration = Duration::from_secs(15);
/// Before each further attempt.
const PAUSES: [Millis; 3] = [1000, 10_000, 60_000];
const MAX_PAUSE: Millis = 5 * 60_000;
const AFTER_FAULT: Duration = Duration::from_secs(10);

pub struct Attempt {
    pub status: DeliveryStatus,
    pub detail: String,
    /// It was not accepted, and may be after at least this long.
    retry_in: Option<Millis>,
}

pub fn url_file(supervisor: &Supervisor, name: &str) -> PathBuf {
    supervisor.folders.root.join("webhooks").join(digest(name))
}

/// What the last supervisor was sending may have arrived.
pub fn give_up_unknown(supervisor: &Supervisor) -> Result<()> {
    supervisor.store.write(|tx| {
        tx.letters_on_their_way()?.into_iter().try_for_each(|mut letter| {
            letter.delivery.detail = "The supervisor ended while it was being sent".into();
            tx.settle_letter(letter, DeliveryStatus::Unknown, None)
        })
    })
}

pub(crate) async fn keep_sending(supervisor: Arc<Supervisor>) {
    while let Some(passed) = supervisor.stopping.run_until_cancelled(pass(&supervisor)).await {
        if let Err(error) = passed {
            tracing::warn!("could not send to webhooks: {error}");
            tokio::time::sleep(AFTER_FAULT).await;
        }
    }
}

/// Sends what is due, and returns when more may be.
async fn pass(supervisor: &Arc<Supervisor>) -> Result<()> {
    let ((letters, mut changes), now) = (supervisor.store.read_and_watch(|tx| tx.next_letters())?, now());
    // A time that is further off than any pause comes of a clock that was set back.
    let (due, later): (Vec<_>, Vec<_>) =
        letters.into_iter().partition(|it| !(now + 1..=now + MAX_PAUSE).contains(&it.delivery.at));
    for mut letter in due {
        if supervisor.store.write(|tx| tx.begin_letter(&mut letter))? {
            tokio::spawn(deliver(supervisor.clone(), letter));
        }
    }
    let changed = changes.include(|record| matches!(record, Record::Webhook(_)));
    match later.iter().map(|letter| letter.delivery.at - now).min() {
        Some(pause) => drop(tokio::time::timeout(Duration::from_millis(pause), changed).await),
        None => changed.await,
    }
    Ok(())
}

async fn deliver(supervisor: Arc<Supervisor>, mut letter: Letter) {
    crash::point("webhook", "intended");
    let Attempt { status, detail, retry_in } = send(&supervisor, &letter.webhook, &letter.body).await;
    crash::point("webhook", "done");
    let pause = retry_in.zip(PAUSES.get(letter.delivery.attempts as usize - 1));
    let again = pause.map(|(asked, own)| now() + asked.clamp(*own, MAX_PAUSE));
    letter.delivery.detail = detail;
    let status = if again.is_some() { DeliveryStatus::Sending } else { status };
    // Until this is recorded, the letters behind it wait.
    while let Err(error) = supervisor.store.write(|tx| tx.settle_letter(letter.clone(), status, again)) {
        tracing::warn!("could not record a webhook's result: {error}");
        tokio::time::sleep(AFTER_FAULT).await;
    }
}

/// One attempt.
pub(crate) async fn send(supervisor: &Supervisor, name: &str, body: &Value) -> Attempt {
    let failed = |detail, retry_in| Attempt { status: DeliveryStatus::Failed, detail, retry_in };
    let Ok(url) = std::fs::read_to_string(url_file(supervisor, name)) else {
        return failed("Its URL is no longer stored: remove the webhook and add it again".into(), None);
    };
    // Building one reads the system's certificates.
    let sent = match blocking(|| Ok(client())).await {
        Ok(Ok(client)) => client.post(url).json(body).send().await,
        Ok(Err(error)) => Err(error),
        Err(error) => return failed(error.message, None),
    };
    let response = match sent {
        Ok(response) => response,
        Err(error) if error.is_connect() => return failed(format!("Could not connect: {}", cause(error)), Some(0)),
        Err(error) if error.is_builder() => return failed(cause(error), None),
        Err(error) => {
            return Attempt { status: DeliveryStatus::Unknown, ..failed(format!("No answer: {}", cause(error)), None) };
        }
    };
    let detail = format!("HTTP {}", response.status().as_u16());
    match response.status() {
        code if code.is_success() => Attempt { status: DeliveryStatus::Delivered, detail, retry_in: None },
        code if code.is_redirection() => failed(format!("{detail}: redirects are not followed"), None),
        code if code == StatusCode::TOO_MANY_REQUESTS || code.is_server_error() => {
            let seconds = response.headers().get(RETRY_AFTER).and_then(|it| it.to_str().ok()?.parse::<f64>().ok());
            failed(detail, Some((seconds.unwrap_or(0.0) * 1000.0) as Millis))
        }
        _ => failed(detail, None),
    }
}

/// The beginning of every HTTP client.
pub fn http() -> reqwest::ClientBuilder {
    // It fails only if a provider is installed already.
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, and the provider that has needs a far longer build"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder().user_agent(format!("reeve/{}", crate::VERSION))
}

pub fn client() -> reqwest::Result<Client> {
    http().redirect(redirect::Policy::none()).connect_timeout(CONNECT_TIMEOUT).timeout(TIMEOUT).build()
}

pub fn cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let chain = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    chain.last().map(ToString::to_string).unwrap_or_default()
}
