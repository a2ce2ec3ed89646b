//! The MCP client. A server that fails costs only its own tools.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::rc::Rc;
use std::time::Duration;

use futures_util::future::join_all;
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::model::{CallToolRequestParams, ClientCapabilities, ClientConfig, Implementation};
use rmcp::service::{RunningService, ServiceError};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{StreamableHttpClientTransport, TokioChildProcess};
use rmcp::{Peer, RoleClient, ServiceExt};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;
use tokio::sync::{Mutex, OnceCell};
use tokio::time::timeout;

use crate::client::View;
use crate::config::Config;
use crate::http;
use crate::keys::Environment;
use crate::provider::tool::{MAX_NAME, ToolSpec, plain_name, plain_schema};
use crate::text::{abridge, decode, head};

const START: Duration = Duration::from_secs(60);
const CALL: Duration = Duration::from_secs(600);
const CLOSE: Duration = Duration::from_secs(1);
const MAX_STARTS: u32 = 4;
const MAX_DESCRIPTION: usize = 2048;

type Service = RunningService<RoleClient, ClientConfig>;

#[derive(Deserialize, Default)]
#[serde(default)]
struct Spec {
    r#type: String,
    command: Option<String>,
    args: Vec<String>,
    env: BTreeMap<String, String>,
    cwd: Option<PathBuf>,
    #[serde(alias = "httpUrl", alias = "serverUrl")]
    url: Option<String>,
    headers: BTreeMap<String, String>,
    disabled: bool,
}

struct Server {
    name: String,
    spec: Spec,
    root: PathBuf,
    unasked: bool,
    service: Mutex<Option<Service>>,
    starts: Cell<u32>,
    /// The end of its stderr, which says why it died.
    complaint: Rc<RefCell<String>>,
}

pub struct Tool {
    pub spec: ToolSpec,
    own_name: String,
    server: Rc<Server>,
}

pub struct Servers {
    servers: Vec<Rc<Server>>,
    tools: OnceCell<Vec<Tool>>,
}

impl Servers {
    /// Of two with one name, the client's wins over the user's, and that over the repository's.
    pub fn new(config: &Config, given: BTreeMap<String, Value>, root: &Path, view: &View) -> Self {
        let (file, mut specs) = (root.join(".mcp.json"), BTreeMap::new());
        if config.trusted && file.exists() {
            match Config::of_file(&file) {
                Ok(theirs) => specs = theirs.mcp_servers,
                Err(error) => view.notice(&error.message),
            }
            specs.retain(|name, _| !config.unasked.contains(name));
        }
        specs.extend(config.mcp_servers.clone().into_iter().chain(given));
        let mut servers = Vec::new();
        for (name, spec) in specs {
            match Spec::deserialize(spec) {
                Ok(spec) if spec.disabled => {}
                Ok(spec) => servers.push(Rc::new(Server {
                    unasked: config.unasked.contains(&name),
                    name,
                    spec,
                    root: root.into(),
                    service: Mutex::default(),
                    starts: Cell::default(),
                    complaint: Rc::default(),
                })),
                Err(error) => view.notice(&format!("The MCP server {name} is left out: {error}.")),
            }
        }
        // In a small window, these are the last to be left out.
        servers.sort_by_key(|server| !server.unasked);
        Self { servers, tools: OnceCell::new() }
    }

    /// The first call starts the servers.
    pub async fn tools(&self, environment: &Environment, view: &View) -> &[Tool] {
        let start = async || {
            let listings = join_all(self.servers.iter().map(|server| server.list(environment))).await;
            let mut tools = Vec::new();
            for (server, listing) in self.servers.iter().zip(listings) {
                match listing {
                    Ok(listed) => listed.into_iter().for_each(|tool| tools.push(Tool::new(server, tool, &tools))),
                    Err(cause) => view.notice(&format!("{} Its tools are left out.", server.failure(&cause))),
                }
            }
            tools
        };
        self.tools.get_or_init(start).await
    }

    pub async fn close(&self) {
        let close = async |server: &Rc<Server>| server.service.lock().await.take()?.close().await.ok();
        let _ = timeout(CLOSE, join_all(self.servers.iter().map(close))).await;
    }
}

impl Tool {
    fn new(server: &Rc<Server>, tool: rmcp::model::Tool, known: &[Self]) -> Self {
        let mut name = plain_name(&format!("mcp__{}__{}", server.name, tool.name));
        if known.iter().any(|it| it.spec.name == name) {
            name = format!("{}_{}", head(&name, MAX_NAME - 6), known.len());
        }
        let description = head(tool.description.as_deref().unwrap_or_default(), MAX_DESCRIPTION).into();
        let spec = ToolSpec { name, description, schema: plain_schema(&tool.input_schema) };
        Self { spec, own_name: tool.name.into(), server: server.clone() }
    }

    pub fn is_unasked(&self) -> bool {
        self.server.unasked
    }

    /// The result, as MCP has it. A call that fails is not repeated, since it may have had its effect.
    pub async fn call(&self, environment: &Environment, input: &Value) -> Result<Value, String> {
        let server = &self.server;
        let peer = server.peer(environment).await.map_err(|cause| server.failure(&cause))?;
        let arguments = input.as_object().cloned().unwrap_or_default();
        let params = CallToolRequestParams::new(self.own_name.clone()).with_arguments(arguments);
        match timeout(CALL, peer.call_tool(params)).await {
            Ok(Ok(result)) => Ok(json!(result)),
            Ok(Err(ServiceError::McpError(error))) => Err(error.message.into()),
            Ok(Err(error)) => {
                *server.service.lock().await = None;
                Err(format!("{} The next call starts it again.", server.failure(&http::cause(&error))))
            }
            Err(_) => Err(server.failure(&format!("it gave no answer in {} s", CALL.as_secs()))),
        }
    }
}

impl Server {
    fn failure(&self, cause: &str) -> String {
        let complaint = self.complaint.take();
        let said = if complaint.trim().is_empty() { String::new() } else { format!(" It said: {}", complaint.trim()) };
        format!("The MCP server {} failed: {}.{said}", self.name, head(cause, 500))
    }

    async fn list(&self, environment: &Environment) -> Result<Vec<rmcp::model::Tool>, String> {
        let peer = self.peer(environment).await?;
        let listed = timeout(START, peer.list_all_tools()).await.map_err(|_| "it did not list its tools in time")?;
        listed.map_err(|error| http::cause(&error))
    }

    async fn peer(&self, environment: &Environment) -> Result<Peer<RoleClient>, String> {
        let mut service = self.service.lock().await;
        if let Some(running) = service.as_ref().filter(|it| !it.peer().is_transport_closed()) {
            return Ok(running.peer().clone());
        }
        if self.starts.replace(self.starts.get() + 1) >= MAX_STARTS {
            return Err(format!("it has been started {MAX_STARTS} times, and is not tried again"));
        }
        let late = |_| format!("it did not start in {} s", START.as_secs());
        let started = timeout(START, Box::pin(self.start(environment))).await.map_err(late)??;
        Ok(service.insert(started).peer().clone())
    }

    async fn start(&self, environment: &Environment) -> Result<Service, String> {
        let (spec, expand) = (&self.spec, |text: &String| expand(text, environment));
        let client = ClientConfig::new(ClientCapabilities::default(), Implementation::new("reeve", crate::VERSION));
        let started = match (&spec.command, &spec.url) {
            (Some(program), _) => {
                let mut command = environment.command(expand(program));
                command.args(spec.args.iter().map(expand)).envs(spec.env.iter().map(|(name, it)| (name, expand(it))));
                command.current_dir(self.root.join(spec.cwd.clone().unwrap_or_default()));
                let spawned = TokioChildProcess::builder(command).stderr(Stdio::piped()).spawn();
                let (transport, stderr) = spawned.map_err(|error| format!("cannot run {program}: {error}"))?;
                let listening = stderr.map(|it| tokio::task::spawn_local(listen(it, self.complaint.clone())));
                let started = client.serve(transport).await;
                if let (Err(_), Some(listening)) = (&started, listening) {
                    let _ = timeout(CLOSE, listening).await;
                }
                started
            }
            (None, Some(_)) if spec.r#type == "sse" => return Err("SSE is not supported, only streamable HTTP".into()),
            (None, Some(url)) => {
                let header = |(name, value): (&String, &String)| {
                    let header = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(expand(value)).ok());
                    header.ok_or_else(|| format!("its header {name:?} is not valid"))
                };
                let (url, headers) =
                    (expand(url), spec.headers.iter().map(header).collect::<Result<HashMap<_, _>, _>>()?);
                let web = http::client(&url).pool_max_idle_per_host(0).build().map_err(|error| http::cause(&error))?;
                let config = StreamableHttpClientTransportConfig::with_uri(url).custom_headers(headers);
                client.serve(StreamableHttpClientTransport::with_client(web, config)).await
            }
            (None, None) => return Err("it has neither a command nor a url".into()),
        };
        started.map_err(|error| http::cause(&error))
    }
}

async fn listen(mut stderr: tokio::process::ChildStderr, complaint: Rc<RefCell<String>>) {
    let mut buffer = vec![0; 4096];
    while let Ok(count @ 1..) = stderr.read(&mut buffer).await {
        complaint.replace_with(|said| abridge(&format!("{said}{}", decode(&buffer[..count])), 1000));
    }
}

/// Fills in `${NAME}` and `${NAME:-default}`, from an environment that has no keys of providers.
fn expand(text: &str, environment: &Environment) -> String {
    let mut pieces = text.split("${");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |done, piece| match piece.split_once('}') {
        Some((inside, rest)) => {
            let (name, default) = inside.split_once(":-").unwrap_or((inside, ""));
            format!("{done}{}{rest}", environment.get(name).unwrap_or(default))
        }
        None => format!("{done}${{{piece}"),
    })
}
