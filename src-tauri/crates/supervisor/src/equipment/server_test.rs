//! Trying an MCP server, by asking it for its tools.

use std::time::Duration;

use reeve_contracts::{Access, ApiError, ErrorCode, McpServer, McpTool, Result};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{IntoTransport, StreamableHttpClientTransport};
use rmcp::{RoleClient, ServiceExt};
use tokio::time::timeout;

use super::servers;
use crate::folders::TempFolder;
use crate::process::{self, Env, GRACE, Pipes, Spec};
use crate::runtime::pipes::Tail;
use crate::sandbox::{Sandbox, Support};
use crate::secrets::{self, Holder, mask};
use crate::supervisor::Supervisor;
use crate::webhooks;

/// `npx` may have to download it first.
const PATIENCE: Duration = Duration::from_secs(60);
const MAX_TOOLS: usize = 1000;
const MAX_DESCRIPTION_CHARS: usize = 500;

pub(crate) async fn tools(supervisor: &Supervisor, env: &Env, server: &McpServer) -> Result<Vec<McpTool>> {
    let access = Access { secrets: servers::variables(server).collect(), ..Access::default() };
    let env = secrets::environment(supervisor, env, Holder::Check, &access).await?;
    let server = servers::resolve(server, &env)?;
    let listed = match &server.url {
        Some(url) => Box::pin(connect(url, &server)).await,
        None => Box::pin(start(supervisor, env, &server)).await?,
    };
    listed.map_err(|cause| {
        let message = format!("MCP server {} did not list its tools: {}", server.name, mask::text(cause.trim()));
        ApiError::new(ErrorCode::AgentFailed, message)
            .hint("Check its command or URL, and its keys. A program runs in the sandbox, as it would for an agent.")
    })
}

async fn start(supervisor: &Supervisor, env: Env, server: &McpServer) -> Result<Result<Vec<McpTool>, String>> {
    let folder = TempFolder::within(&supervisor.folders.temp())?;
    let (work, support) = (folder.join("work"), supervisor.sandbox_support(&env).await.cloned());
    std::fs::create_dir(&work)?;
    let sandbox = Sandbox::new(support.unwrap_or(Support::None), &work).hide(&supervisor.folders.root);
    let sandbox = supervisor.without_logins(sandbox, &env).scratch(folder.join("scratch"));
    let env = server.env.iter().fold(env, |env, (name, value)| env.with(name, value));
    let spec = Spec::confined(server.command.as_deref().unwrap_or_default(), &sandbox, &env).args(&server.args);
    let (mut child, Pipes { stdin, stdout, stderr }) = process::spawn(spec).await?;
    let errors = Tail::default();
    let draining = tokio::spawn(errors.clone().drain(stderr));
    let listed = list((stdout, stdin)).await;
    child.kill().await;
    let _ = timeout(GRACE, draining).await;
    Ok(listed.map_err(|cause| Some(errors.text()).filter(|printed| !printed.is_empty()).unwrap_or(cause)))
}

async fn connect(url: &str, server: &McpServer) -> Result<Vec<McpTool>, String> {
    let header = |(name, value): (&String, &String)| {
        name.parse().ok().zip(value.parse().ok()).ok_or_else(|| format!("its header {name:?} is not valid"))
    };
    let headers = server.headers.iter().map(header).collect::<Result<_, _>>()?;
    let client = webhooks::client().map_err(|error| error.to_string())?;
    let config = StreamableHttpClientTransportConfig::with_uri(url).custom_headers(headers);
    list(StreamableHttpClientTransport::with_client(client, config)).await
}

async fn list<T, E, A>(transport: T) -> Result<Vec<McpTool>, String>
where
    T: IntoTransport<RoleClient, E, A>,
    E: std::error::Error + Send + Sync + 'static,
{
    let asking = async {
        let client = ().serve(transport).await.map_err(|error| error.to_string())?;
        client.list_all_tools().await.map_err(|error| error.to_string())
    };
    let tools = timeout(PATIENCE, asking).await.map_err(|_| "it did not answer within a minute")??;
    let described = |tool: rmcp::model::Tool| McpTool {
        name: tool.name.into(),
        description: mask::text(&tool.description.unwrap_or_default()).chars().take(MAX_DESCRIPTION_CHARS).collect(),
    };
    Ok(tools.into_iter().take(MAX_TOOLS).map(described).collect())
}
