//! The one `reeve model serve`. It starts when something holds it, and leaves when nothing has for a while.
//! It also leaves when its stdin closes, so it never outlives the supervisor.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reeve_contracts::{ApiError, ErrorCode, Result};
use reqwest::Client;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use crate::basics::tail;
use crate::process::{self, Env, Pipes, Spec};
use crate::webhooks::{cause, http};

const SOCKET: &str = "serve.sock";
const IDLE: Duration = Duration::from_secs(300);
const START: Duration = Duration::from_secs(60);
const REQUEST: Duration = Duration::from_secs(600);
const RESTART: Duration = Duration::from_secs(1);

pub struct Server {
    folder: PathBuf,
    state: watch::Sender<State>,
}

#[derive(Default)]
pub struct State {
    holds: usize,
    /// None while it is down or starting.
    started: Option<Result<Running>>,
}

#[derive(Clone)]
struct Running {
    pid: u32,
    client: Client,
}

/// Keeps the server up, and has it started again if it dies.
pub struct Hold {
    socket: PathBuf,
    state: watch::Sender<State>,
}

impl Hold {
    /// Alone in its folder, and made anew at each start.
    pub fn socket(&self) -> &Path {
        &self.socket
    }

    async fn running(&self) -> Result<Running> {
        let mut state = self.state.subscribe();
        let started = timeout(START, state.wait_for(|state| state.started.is_some())).await;
        started.ok().and_then(|state| state.ok()?.started.clone()).unwrap_or_else(|| Err(failed("it did not start")))
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.state.send_modify(|state| state.holds -= 1);
    }
}

/// `reeve model VERB`, with none of the user's secrets.
pub fn command(root: &Path, cwd: &Path, verb: &str) -> Spec {
    let needed = |name: &str| ["REEVE_MODEL_", "CUDA_", "LD_LIBRARY_PATH"].iter().any(|it| name.starts_with(it));
    let env = Env::of_supervisor().retain(|name, _| needed(name)).with("REEVE_HOME", root.to_string_lossy());
    Spec::new(crate::internal::program(), cwd, &env).args(["model", verb, "--json"])
}

fn failed(cause: &str) -> ApiError {
    ApiError::new(ErrorCode::Unavailable, format!("The model server failed: {cause}"))
        .hint("Try again: it starts by itself. The supervisor's log has what it printed.")
}

impl Server {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, state: watch::Sender::default() }
    }

    pub fn changes(&self) -> watch::Receiver<State> {
        self.state.subscribe()
    }

    pub fn pid(&self) -> Option<u32> {
        Some(self.state.borrow().started.as_ref()?.as_ref().ok()?.pid)
    }

    pub async fn hold(&self) -> Result<Hold> {
        self.state.send_modify(|state| state.holds += 1);
        let hold = Hold { socket: self.folder.join(SOCKET), state: self.state.clone() };
        hold.running().await?;
        Ok(hold)
    }

    /// For requests that are safe to repeat: if the server dies under one, the next server gets it.
    pub async fn post<T: DeserializeOwned>(&self, route: &str, body: &Value) -> Result<T> {
        let hold = self.hold().await?;
        let send = |running: Running| running.client.post(format!("http://localhost/v1/{route}")).json(body).send();
        let first = hold.running().await?;
        let response = match send(first.clone()).await {
            Err(error) if !error.is_timeout() => {
                let mut changes = self.changes();
                let is_replaced = |state: &State| !matches!(&state.started, Some(Ok(it)) if it.pid == first.pid);
                let _ = timeout(5 * RESTART, changes.wait_for(is_replaced)).await.is_ok();
                send(hold.running().await?).await
            }
            response => response,
        };
        let lost = |error| failed(&cause(error));
        let response = response.map_err(lost)?;
        if response.status().is_success() {
            return response.json().await.map_err(lost);
        }
        let reply: Value = response.json().await.map_err(lost)?;
        Err(ApiError::new(ErrorCode::Unavailable, reply["error"]["message"].as_str().unwrap_or("The model failed")))
    }

    /// Runs for as long as the supervisor does.
    pub async fn keep(&self, root: &Path) {
        let mut state = self.changes();
        while state.wait_for(|state| state.holds > 0).await.is_ok() {
            if let Err(error) = self.run(root).await {
                tracing::warn!("the model server ended: {error}");
                // A server that was up is replaced without its callers' knowing. One that never was fails them.
                self.state.send_modify(|state| state.started = state.started.is_none().then_some(Err(error)));
                sleep(RESTART).await;
                self.state.send_modify(|state| state.started = None);
            }
        }
    }

    async fn run(&self, root: &Path) -> Result<()> {
        std::fs::DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        let _ = std::fs::remove_file(self.folder.join(SOCKET));
        // A socket's address holds about 100 bytes, so both ends reach it through the folder.
        let folder = File::open(&self.folder)?;
        let address = match cfg!(target_os = "linux") {
            true => format!("/proc/self/fd/{}/{SOCKET}", folder.as_raw_fd()).into(),
            false => self.folder.join(SOCKET),
        };
        let spec = command(root, &self.folder, "serve").args(["--supervised", "--socket", SOCKET]);
        let (mut child, Pipes { stdin: _lifeline, stdout, mut stderr }) = process::spawn(spec).await?;
        let serve = async {
            let mut line = String::new();
            timeout(START, BufReader::new(stdout).read_line(&mut line)).await.map_err(|_| failed("it hung"))??;
            let Some(pid) = serde_json::from_str::<Value>(&line).ok().and_then(|ready| ready["pid"].as_u64()) else {
                // Its stderr will say why.
                sleep(START).await;
                return Err(failed("it did not say that it was ready"));
            };
            let client = http().unix_socket(address).no_proxy().tls_certs_only([]).timeout(REQUEST).build();
            let client = client.map_err(|error| failed(&cause(error)))?;
            self.state.send_modify(|state| state.started = Some(Ok(Running { pid: pid as u32, client })));
            self.until_idle().await;
            Ok(())
        };
        let died = async {
            let (mut last, mut buffer) = (String::new(), vec![0; 4096]);
            while let Ok(read @ 1..) = stderr.read(&mut buffer).await {
                last = tail(&buffer[..read], 400);
                tracing::warn!("the model server printed: {last}");
            }
            Err(failed(format!("it exited with code {}. {last}", child.wait().await?).trim_end()))
        };
        let ended = tokio::select! {
            ended = serve => ended,
            ended = died => ended,
        };
        child.kill().await;
        ended
    }

    /// Marks the server as down in the same step in which it sees that nothing holds it.
    async fn until_idle(&self) {
        let given = std::env::var("REEVE_MODEL_IDLE").ok().and_then(|text| humantime::parse_duration(&text).ok());
        let mut state = self.changes();
        loop {
            let _ = state.wait_for(|state| state.holds == 0).await.is_ok();
            if timeout(given.unwrap_or(IDLE), state.changed()).await.is_err()
                && self.state.send_if_modified(|state| state.holds == 0 && state.started.take().is_some())
            {
                return;
            }
        }
    }
}
