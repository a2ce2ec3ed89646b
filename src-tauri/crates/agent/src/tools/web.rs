//! Fetching a page, and searching through the provider that the user chose.

use std::time::Duration;

use reqwest::{Client, RequestBuilder, Response, Url};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Need, Outcome, Use};
use crate::config::SearchKind;
use crate::http;
use crate::text::{decode, head, items, string};

const TIMEOUT: Duration = Duration::from_secs(60);
const MAX_PAGE: usize = 2 << 20;
const MAX_REDIRECTS: usize = 5;
/// Only what is used of it takes memory.
const RENDERING_STACK: usize = 512 << 20;
const RESULTS: usize = 8;

#[derive(Deserialize)]
struct Page {
    url: String,
}

pub async fn fetch(tool: &Use<'_>) -> Outcome {
    let mut url = parse(&tool.arguments::<Page>()?.url)?;
    tool.permit(Need::Web(url.authority()), None).await?;
    for _ in 0..=MAX_REDIRECTS {
        let response = send(&url, |client| client.get(url.clone())).await?;
        if !response.status().is_redirection() {
            return read(response).await;
        }
        let next = url.join(http::header(&response, "location")).map_err(|_| "It redirects to no valid URL.")?;
        // The permission was for this host.
        if next.authority() != url.authority() {
            return Ok(format!("It redirects to another host: {next}").into());
        }
        url = next;
    }
    Err("It redirects too often.".into())
}

async fn read(response: Response) -> Outcome {
    let (status, kind) = (response.status(), http::header(&response, "content-type").to_lowercase());
    let bytes = http::body(response, MAX_PAGE).await.map_err(|error| http::cause(&error))?;
    let charset = kind.split_once("charset=").map_or("", |(_, label)| label.trim_matches(['"', ';', ' ']));
    let encoding = encoding_rs::Encoding::for_label(charset.as_bytes()).unwrap_or(encoding_rs::UTF_8);
    let mut text = encoding.decode(&bytes).0.into_owned();
    if text.contains('\0') {
        return Err(format!("It is not text, but {kind}."));
    }
    if kind.contains("html") {
        text = render(text).await.ok_or("Its HTML cannot be read.")?;
    }
    if bytes.len() >= MAX_PAGE {
        text.push_str("\n[The page goes on, but only so much is fetched.]");
    }
    if status.is_success() { Ok(text.into()) } else { Err(format!("HTTP {status}: {}", head(&text, 1000))) }
}

/// The time and the stack that this takes grow with how deeply the page nests.
async fn render(html: String) -> Option<String> {
    let (sender, text) = tokio::sync::oneshot::channel();
    let rendering = move || {
        let _ = sender.send(html2text::config::plain().allow_width_overflow().string_from_read(html.as_bytes(), 200));
    };
    std::thread::Builder::new().stack_size(RENDERING_STACK).spawn(rendering).ok()?;
    tokio::time::timeout(TIMEOUT, text).await.ok()?.ok()?.ok()
}

#[derive(Deserialize)]
struct Query {
    query: String,
}

pub async fn search(tool: &Use<'_>) -> Outcome {
    let Query { query } = tool.arguments()?;
    let search = tool.session.agent.config.search.as_ref().ok_or("No provider of web search is set up.")?;
    let (usual, path) = match search.kind {
        SearchKind::Brave => ("https://api.search.brave.com", "/res/v1/web/search"),
        SearchKind::Tavily => ("https://api.tavily.com", "/search"),
        SearchKind::Searxng => ("", "/search"),
    };
    let base = search.url.as_deref().unwrap_or(usual).trim_end_matches('/').trim_end_matches(path);
    let (url, key) = (parse(&format!("{base}{path}"))?, search.key.as_deref().unwrap_or_default());
    tool.permit(Need::Web(url.authority()), None).await?;
    let request = |client: Client| match search.kind {
        SearchKind::Brave => client.get(url.clone()).query(&[("q", &query)]).header("x-subscription-token", key),
        SearchKind::Tavily => {
            client.post(url.clone()).json(&json!({"query": query, "max_results": RESULTS})).bearer_auth(key)
        }
        SearchKind::Searxng => client.get(url.clone()).query(&[("q", query.as_str()), ("format", "json")]),
    };
    let response = send(&url, |client| request(client).header("accept", "application/json")).await?;
    let status = response.status();
    let text = decode(&http::body(response, MAX_PAGE).await.map_err(|error| http::cause(&error))?);
    let found = serde_json::from_str::<Value>(&text).ok().filter(|_| status.is_success());
    let found = found.ok_or_else(|| format!("The search failed, with HTTP {status}: {}", head(&text, 500)))?;
    let hit = |hit: &Value| {
        let extract = hit["description"].as_str().unwrap_or(string(&hit["content"]));
        format!("{}\n{}\n{}", string(&hit["title"]), string(&hit["url"]), head(extract, 600))
    };
    let hits: Vec<_> = items(&found.get("web").unwrap_or(&found)["results"]).iter().take(RESULTS).map(hit).collect();
    Ok(if hits.is_empty() { "Nothing was found.".into() } else { hits.join("\n\n") }.into())
}

fn parse(url: &str) -> Result<Url, String> {
    let parsed = Url::parse(url).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
    parsed.ok_or_else(|| format!("{url:?} is no http or https URL."))
}

async fn send(url: &Url, request: impl FnOnce(Client) -> RequestBuilder) -> Result<Response, String> {
    let sending = async { request(http::client(url.as_str()).timeout(TIMEOUT).build()?).send().await };
    sending
        .await
        .map_err(|error| format!("Cannot reach {}: {}", url.host_str().unwrap_or_default(), http::cause(&error)))
}
