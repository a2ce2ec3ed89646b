//! One provider's address and key.

use std::cell::{Cell, OnceCell};
use std::fs::File;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reqwest::header::HeaderValue;
use reqwest::{Client, Response, Url};
use serde_json::Value;

use super::failure;
use super::presets::{self, Format, Preset};
use crate::config::ProviderConfig;
use crate::error::{Error, Kind, Result};
use crate::http;

const SILENCE: Duration = Duration::from_secs(300);
const LOCAL_SILENCE: Duration = Duration::from_secs(600);

pub struct Provider {
    pub(super) config: ProviderConfig,
    pub(super) preset: &'static Preset,
    pub(super) format: Cell<Format>,
    /// With the folder through which a socket is reached.
    client: OnceCell<(Client, Option<File>)>,
}

impl Provider {
    pub(super) fn new(config: &ProviderConfig) -> Result<Self> {
        let preset = presets::named(&config.kind)?;
        Ok(Self { config: config.clone(), preset, format: preset.format.into(), client: OnceCell::new() })
    }

    pub fn name(&self) -> &str {
        &self.config.name
    }

    /// `fact` goes on from the provider's name.
    pub(super) fn error(&self, kind: Kind, fact: &str) -> Error {
        let fact = match self.config.key.as_deref().filter(|key| key.len() >= 8) {
            Some(key) => fact.replace(key, "[key]"),
            None => fact.into(),
        };
        let message = format!("The provider {} {}.", self.name(), fact.trim_end().trim_end_matches('.'));
        Error { provider: Some(self.name().into()), hint: failure::hint(kind), ..Error::new(kind, message) }
    }

    fn url(&self, path: &str) -> Result<Url> {
        let usual = if self.config.socket.is_some() { Some("http://localhost/v1") } else { self.preset.url };
        let base = self.config.url.as_deref().or(usual).ok_or_else(|| self.error(Kind::Config, "has no URL"))?;
        let url = Url::parse(base).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        let mut url = url.ok_or_else(|| self.error(Kind::Config, &format!("has {base:?} for a URL, which is none")))?;
        let folder = url.path().trim_end_matches('/');
        let lacks_version = folder.is_empty() || self.preset.format == Format::Messages && !folder.ends_with("/v1");
        let (path, query) = path.split_once('?').unwrap_or((path, ""));
        url.set_path(&format!("{folder}{}/{path}", if lacks_version { "/v1" } else { "" }));
        if !query.is_empty() {
            url.set_query(Some(query));
        }
        Ok(url)
    }

    fn client(&self, url: &Url) -> Result<&Client> {
        if let Some((client, _)) = self.client.get() {
            return Ok(client);
        }
        let silence = if self.preset.is_local { LOCAL_SILENCE } else { SILENCE };
        let (mut builder, mut held) = (http::client(url.as_str()).read_timeout(silence), None);
        if let Some(socket) = &self.config.socket {
            let (address, folder) = address(socket).map_err(|error| self.unreachable(url, &error))?;
            (builder, held) = (builder.unix_socket(address), folder);
        }
        let client = builder.build().map_err(|error| self.unreachable(url, &error))?;
        Ok(&self.client.get_or_init(|| (client, held)).0)
    }

    fn unreachable(&self, url: &Url, error: &(dyn std::error::Error + 'static)) -> Error {
        let place =
            self.config.socket.as_ref().map_or(url.origin().ascii_serialization(), |it| it.display().to_string());
        self.error(Kind::Network, &format!("cannot be reached at {place}: {}", http::cause(error)))
    }

    /// A POST if it has a body. `path` is under the provider's `/v1`. Any status but a success is an error.
    pub(super) async fn send(&self, path: &str, body: Option<Value>) -> Result<Response> {
        let url = self.url(path)?;
        let client = self.client(&url)?;
        let mut request = match body {
            Some(body) => client.post(url.clone()).json(&body),
            None => client.get(url.clone()),
        };
        let is_anthropic = self.preset.format == Format::Messages;
        if is_anthropic {
            request = request.header("anthropic-version", "2023-06-01");
        }
        if let Some(key) = self.config.key.as_deref().map(str::trim) {
            let (name, value) = match is_anthropic && !self.config.bearer {
                true => ("x-api-key", HeaderValue::from_str(key)),
                false => ("authorization", HeaderValue::from_str(&format!("Bearer {key}"))),
            };
            let mut value = value.map_err(|_| self.error(Kind::Login, "has a key with a control character in it"))?;
            value.set_sensitive(true);
            request = request.header(name, value);
        } else if !self.preset.is_local && self.config.url.is_none() && self.config.socket.is_none() {
            return Err(self.error(Kind::Login, "has no key"));
        }
        let response = request.send().await.map_err(|error| self.unreachable(&url, &error))?;
        if response.status().is_success() { Ok(response) } else { Err(failure::of_response(self, response).await) }
    }
}

/// A socket's address holds about 100 bytes, so on Linux it goes through the open folder.
fn address(socket: &Path) -> std::io::Result<(PathBuf, Option<File>)> {
    match socket.parent().zip(socket.file_name()).filter(|_| cfg!(target_os = "linux")) {
        Some((folder, name)) => {
            let folder = File::open(folder)?;
            Ok((Path::new(&format!("/proc/self/fd/{}", folder.as_raw_fd())).join(name), Some(folder)))
        }
        None => Ok((socket.into(), None)),
    }
}
