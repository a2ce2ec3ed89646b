//! `reeve mcp`: memory's search for agents that Reeve does not run. It has no tool that writes.

use std::io::IsTerminal;

use reeve_client::Machine;
use reeve_contracts::commands::memory::SearchMemory;
use reeve_contracts::{ApiError, ErrorCode, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde::Deserialize;
use serde_json::json;

use crate::exit::Exit;
use crate::output;
use crate::session::Session;
use crate::view::text::{bold, line};

/// Not `reeve`, which is the server that a run's agent gets.
const NAME: &str = "reeve-memory";

struct Server {
    machine: Machine,
    tool: Tool,
}

#[derive(Deserialize)]
struct Arguments {
    query: String,
    limit: Option<u32>,
}

impl Server {
    /// Connects for each call, since an agent's session may outlast a supervisor.
    async fn search(&self, request: CallToolRequestParams) -> Result<String> {
        if request.name != self.tool.name {
            return Err(ApiError::new(ErrorCode::UnknownCommand, format!("The only tool is {}", self.tool.name)));
        }
        let Arguments { query, limit } = serde_json::from_value(request.arguments.unwrap_or_default().into())?;
        let session = Session::start(self.machine.clone(), true).await?;
        let workspace = super::known_workspace(&session).await?;
        let found = session.client.call(SearchMemory { workspace, query, limit, rerank: None }).await?;
        Ok(reeve_memory::pack::results(&found))
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(vec![self.tool.clone()]))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        Ok(match self.search(request).await {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]).into(),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error.message)]).into(),
        })
    }
}

pub async fn offer(machine: Machine, json: bool, config: bool) -> Result<Exit> {
    if config || std::io::stdin().is_terminal() {
        return configuration(crate::session::only_here(&machine, "mcp --config")?, json);
    }
    let [mut tool, ..] = reeve_supervisor::memory_tools();
    tool.annotations = Some(ToolAnnotations::new().read_only(true));
    let serving = Server { machine, tool }.serve((tokio::io::stdin(), tokio::io::stdout())).await.map_err(|error| {
        ApiError::new(ErrorCode::InvalidRequest, format!("No MCP client began a session: {error}"))
            .hint("An agent starts this command. `reeve mcp --config` prints the lines that have it do so.")
    })?;
    serving.waiting().await.map_err(std::io::Error::other)?;
    Ok(Exit::Done)
}

fn configuration(home: &reeve_client::Home, json: bool) -> Result<Exit> {
    let (program, home) = (std::env::current_exe()?, format!("REEVE_HOME={}", home.path().display()));
    let rest = shell_words::join(["--env", &home, "--", &program.to_string_lossy(), "mcp"]);
    let (claude, codex) =
        (format!("claude mcp add {NAME} --scope user {rest}"), format!("codex mcp add {NAME} {rest}"));
    match json {
        true => output::json(&json!({"claude": claude, "codex": codex}))?,
        false => output::print(&format!(
            "{}\n  {}\n\n{}\n  {}",
            bold("Claude Code"),
            line(&claude),
            bold("Codex"),
            line(&codex)
        )),
    }
    Ok(Exit::Done)
}
