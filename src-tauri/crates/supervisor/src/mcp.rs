//! An instance's MCP server. It runs beside the agent, in its sandbox, and has no authority of its own: it writes
//! the handoff file, and passes other calls to a socket on which the supervisor serves this one instance.

use std::io;
use std::path::{Path, PathBuf};

use reeve_contracts::CodeQuestion;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;

use crate::folders::write_atomically;
use crate::handoff::TOOL;
use crate::memory::agent::Proposal;

/// A command line that starts this server, for agents that Reeve cannot configure.
pub const VARIABLE: &str = "REEVE_MCP";
/// Beside the handoff file.
pub const SOCKET: &str = "tools";
pub const ASK: &str = "ask_operator";
pub const SUBTASK: &str = "start_subtask";
pub const EXPLORING: [&str; 3] = ["search_memory", "read_memory", "explore_code"];
pub const PROPOSE: &str = "propose_memory";

/// One line on the socket. The reply is a [`Reply`], and then the socket closes.
#[derive(Serialize, Deserialize)]
#[serde(tag = "name", content = "arguments", rename_all = "snake_case")]
pub enum Call {
    /// The reply names the tools that this instance lacks.
    Withheld,
    /// Whether the report would be accepted as things stand.
    SubmitHandoff(Value),
    ReadHandoffs {},
    ReadArtifact {
        path: String,
        #[serde(default)]
        offset: usize,
    },
    AskOperator {
        question: String,
        #[serde(default)]
        options: Vec<String>,
    },
    StartSubtask {
        objective: String,
    },
    SearchMemory {
        query: String,
        #[serde(default)]
        limit: Option<u32>,
    },
    ReadMemory {
        name: String,
        #[serde(default)]
        from_line: Option<u32>,
    },
    ExploreCode {
        question: CodeQuestion,
        subject: String,
    },
    ProposeMemory(Proposal),
}

/// What the model reads.
pub type Reply = Result<String, String>;

fn tool(name: &'static str, description: &'static str, required: &[&str], properties: Value) -> Tool {
    let schema = [("type", json!("object")), ("required", json!(required)), ("properties", properties)];
    Tool::new(name, description, serde_json::Map::from_iter(schema.map(|(key, value)| (key.to_owned(), value))))
}

fn tools() -> Vec<Tool> {
    let text = json!({"type": "string"});
    let list = |description: &str| json!({"type": "array", "items": text, "description": description});
    let objects = |description: &str, required: [&str; 2], properties: Value| {
        let items = json!({"type": "object", "required": required, "properties": properties});
        json!({"type": "array", "items": items, "description": description})
    };
    let report = json!({
        "outcome": {"type": "string", "enum": ["done", "changes_requested", "blocked"]},
        "summary": text,
        "changed": list("Paths that you changed"),
        "verifications": objects(
            "Commands that you ran to check the work",
            ["command", "passed"],
            json!({"command": text, "passed": {"type": "boolean"}}),
        ),
        "criteria": list("Acceptance criteria that are met; or, if you were asked to write them, those that must be"),
        "ties": objects(
            "If you were asked for them: each acceptance criterion, with the name of the test or check that proves it",
            ["criterion", "evidence"],
            json!({"criterion": text, "evidence": text}),
        ),
        "tasks": list("If you were asked for them: independent parts of the work, each described in full"),
        "artifacts": list("Paths of files that you cite"),
        "decisions": list("Choices that a reviewer should know of"),
        "blockers": list("What kept you from finishing, or what must change"),
        "next_action": text,
    });
    vec![
        tool(
            TOOL,
            "Report on your work before you end your turn. Reeve compares what you say with what it measures.",
            &["outcome", "summary"],
            report,
        ),
        tool("read_handoffs", "Read what earlier agents of this run have handed off, oldest first.", &[], json!({})),
        tool(
            "read_artifact",
            "Read a file that a handoff cites, as it was when it was handed off.",
            &["path"],
            json!({"path": text, "offset": {"type": "integer", "description": "In bytes, to read on"}}),
        ),
        tool(
            ASK,
            "Ask the person who runs this, and wait for the answer. It may take hours, so ask only what the repository \
             cannot tell you and you should not guess.",
            &["question"],
            json!({"question": text, "options": list("Answers to choose from")}),
        ),
        tool(
            SUBTASK,
            "Have a new agent do one part of the work in a copy of your worktree, and wait for it. It knows only what \
             you write here, and spends your budget. Its changes are merged into your worktree.",
            &["objective"],
            json!({"objective": text}),
        ),
    ]
}

/// The first is also what `reeve mcp` offers.
pub fn memory_tools() -> [Tool; 4] {
    let (text, number, [search, read, explore]) = (json!({"type": "string"}), json!({"type": "integer"}), EXPLORING);
    let citation = json!({"type": "object", "required": ["path", "start"],
        "properties": {"path": text, "start": number, "end": number, "quote": text}});
    let proposal = json!({
        "title": text,
        "body": {"type": "string", "description": "Markdown. [[Title]] links to another page"},
        "citations": {"type": "array", "items": citation, "description": "Lines of the repository that show it"},
        "kind": {"type": "string", "enum": ["lesson", "decision", "convention", "procedure", "note"]},
        "tags": {"type": "array", "items": text},
        "replace": {"type": "boolean", "description": "To correct the page that has this title"},
    });
    [
        tool(
            search,
            "Search the project's memory: lessons of earlier runs, people's notes and run reports.",
            &["query"],
            json!({"query": text, "limit": number}),
        ),
        tool(
            read,
            "Read a page of memory by its name, or a source by its path.",
            &["name"],
            json!({"name": text, "from_line": number}),
        ),
        tool(
            explore,
            "Find where a name is defined or referred to, or outline the file at a path.",
            &["question", "subject"],
            json!({"question": {"type": "string", "enum": ["definitions", "references", "outline"]}, "subject": text}),
        ),
        tool(
            PROPOSE,
            "Propose one lasting fact that would save later agents time, citing the lines that show it. Not an account \
             of your work. It is kept if your change lands.",
            &["title", "body", "citations"],
            proposal,
        ),
    ]
}

/// With the handoff file.
struct Server(PathBuf);

impl Server {
    /// The connection stays open until the reply, so that the supervisor sees a call given up.
    async fn ask(call: &Call) -> io::Result<Reply> {
        let (mut socket, mut reply) = (UnixStream::connect(SOCKET).await?, Vec::new());
        socket.write_all((serde_json::to_string(call)? + "\n").as_bytes()).await?;
        socket.read_to_end(&mut reply).await?;
        Ok(serde_json::from_slice(&reply)?)
    }

    async fn call(&self, name: &str, arguments: Value) -> Reply {
        let call = serde_json::from_value(json!({"name": name, "arguments": arguments}));
        let call: Call = call.map_err(|error| format!("That is no call of a tool that Reeve has: {error}"))?;
        let Call::SubmitHandoff(report) = &call else {
            return Self::ask(&call).await.map_err(|error| format!("Reeve did not answer: {error}"))?;
        };
        let text = report.to_string();
        let saved = async {
            reeve_core::handoff::parse(&text, "")?;
            // It is validated again when the turn ends, so it can be saved unasked.
            Self::ask(&call).await.unwrap_or(Ok(String::new()))?;
            write_atomically(&self.0, text.as_bytes()).map_err(|error| error.to_string())
        };
        match saved.await {
            Ok(()) => Ok("Recorded. A later call replaces it.".into()),
            Err(problem) => Err(format!("Not recorded: {problem}.")),
        }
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
        let withheld = Self::ask(&Call::Withheld).await.ok().and_then(Result::ok);
        let is_offered =
            |tool: &Tool| withheld.as_ref().map_or(tool.name == TOOL, |names| !names.contains(&*tool.name));
        Ok(ListToolsResult::with_all_items(tools().into_iter().chain(memory_tools()).filter(is_offered).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let call = self.call(&request.name, request.arguments.unwrap_or_default().into());
        Ok(match context.ct.run_until_cancelled(call).await.unwrap_or(Err("The call was cancelled.".into())) {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]).into(),
            Err(problem) => CallToolResult::error(vec![ContentBlock::text(problem)]).into(),
        })
    }
}

/// In a process of its own, on stdin and stdout.
pub(crate) async fn serve(file: &Path) -> io::Result<i32> {
    // The folder's path may be too long for a socket's address.
    std::env::set_current_dir(file.parent().unwrap_or(file))?;
    let running =
        Server(file.into()).serve((tokio::io::stdin(), tokio::io::stdout())).await.map_err(io::Error::other)?;
    running.waiting().await.map(|_| 0).map_err(io::Error::other)
}
