//! How an agent reports: by writing the file `$REEVE_HANDOFF`, or through the one tool of an MCP server that runs
//! beside it in its sandbox and writes that file. The supervisor reads it when the turn has ended.

use std::io;
use std::path::{Path, PathBuf};

use reeve_contracts::{Handoff, HandoffOutcome, HandoffStatus, InstanceId};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};

use crate::basics::{new_id, now};
use crate::folders::{read_regular, write_atomically};

pub const VARIABLE: &str = "REEVE_HANDOFF";
pub const SERVER: &str = "reeve";
pub const TOOL: &str = "submit_handoff";

/// `None` if the agent made no report, which is no offence.
pub fn collect(file: &Path, instance: &InstanceId, worktree: &str) -> Option<Handoff> {
    file.symlink_metadata().ok()?;
    let text = read_regular(file).ok_or_else(|| "it is not a plain file of at most 256 KiB".to_owned());
    let parsed = text.and_then(|text| reeve_core::handoff::parse(&text, worktree));
    let status = match &parsed {
        Ok(report) if report.outcome == HandoffOutcome::Blocked => HandoffStatus::Blocked,
        Ok(_) => HandoffStatus::Accepted,
        Err(_) => HandoffStatus::Rejected,
    };
    Some(Handoff {
        id: new_id(),
        status,
        instance: instance.clone(),
        problem: parsed.clone().err(),
        report: parsed.ok(),
        at: now(),
    })
}

struct Server(PathBuf);

fn tool() -> Tool {
    let list = |description: &str| json!({"type": "array", "items": {"type": "string"}, "description": description});
    let verification = json!({"type": "object", "required": ["command", "passed"], "properties": {"command": {"type": "string"}, "passed": {"type": "boolean"}}});
    let properties = json!({
        "outcome": {"type": "string", "enum": ["done", "changes_requested", "blocked"]},
        "summary": {"type": "string"},
        "changed": list("Paths that you changed"),
        "verifications": {"type": "array", "items": verification, "description": "Commands that you ran to check the work"},
        "criteria": list("Acceptance criteria that are met"),
        "artifacts": list("Paths of files that you cite"),
        "decisions": list("Choices that a reviewer should know of"),
        "blockers": list("What kept you from finishing"),
        "next_action": {"type": "string"},
    });
    let schema = [("type", json!("object")), ("required", json!(["outcome", "summary"])), ("properties", properties)];
    let description =
        "Report on your work before you end your turn. Reeve compares what you say with what it measures.";
    Tool::new(TOOL, description, serde_json::Map::from_iter(schema.map(|(key, value)| (key.to_owned(), value))))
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
        Ok(ListToolsResult::with_all_items(vec![tool()]))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if request.name != TOOL {
            return Err(ErrorData::invalid_params(format!("The only tool is {TOOL}"), None));
        }
        let text = Value::from(request.arguments.unwrap_or_default()).to_string();
        let saved = reeve_core::handoff::parse(&text, "")
            .and_then(|_| write_atomically(&self.0, text.as_bytes()).map_err(|error| error.to_string()));
        Ok(match saved {
            Ok(()) => CallToolResult::success(vec![ContentBlock::text("Recorded. A later call replaces it.")]).into(),
            Err(problem) => CallToolResult::error(vec![ContentBlock::text(format!("Not recorded: {problem}."))]).into(),
        })
    }
}

/// In a process of its own, on stdin and stdout.
pub async fn serve(file: &Path) -> io::Result<i32> {
    let running =
        Server(file.into()).serve((tokio::io::stdin(), tokio::io::stdout())).await.map_err(io::Error::other)?;
    running.waiting().await.map(|_| 0).map_err(io::Error::other)
}
