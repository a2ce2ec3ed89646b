use std::collections::BTreeMap;

use reeve_contracts::commands::equipment::{AddMcpServers, ListMcpServers, RemoveMcpServer, TestMcpServer};
use reeve_contracts::{McpServer, McpTool, Result};
use serde_json::json;

use crate::args::{McpServerCommand, ServerFields};
use crate::exit::Exit;
use crate::session::Session;
use crate::view::text::{bold, count, dim, green, line, table};
use crate::{input, view};

pub async fn dispatch(session: &Session, command: McpServerCommand) -> Result<Exit> {
    match command {
        McpServerCommand::List => {
            session.print(&session.client.call(ListMcpServers {}).await?, |all| match all.servers.as_slice() {
                [] => "No MCP servers yet. `reeve mcp-server add` or `import` adds some.".into(),
                servers => view::sections([rows(servers), dim(line(&all.file))]),
            })
        }
        McpServerCommand::Add(ServerFields { name, url, header, env, force, command }) => {
            let server = match url {
                Some(url) => json!({"type": "http", "url": url, "headers": BTreeMap::from_iter(header)}),
                None => json!({"command": command.first(), "args": command.get(1..), "env": BTreeMap::from_iter(env)}),
            };
            add(session, json!({"mcpServers": {name: server}}).to_string(), force).await
        }
        McpServerCommand::Import { file, force } => add(session, input::text(&file)?, force).await,
        McpServerCommand::Test { name } => {
            let row = |it: &McpTool| vec![bold(line(&it.name)), dim(line(it.description.lines().next().unwrap_or("")))];
            session.print(&session.client.call(TestMcpServer { name }).await?, |tools| {
                let head = format!("{} It has {}.", green("✓"), count(tools.len(), "tool"));
                view::sections([head, table(&tools.iter().map(row).collect::<Vec<_>>())])
            })
        }
        McpServerCommand::Remove { name } => {
            session.client.call(RemoveMcpServer { name: name.clone() }).await?;
            super::removed(session, &name)
        }
    }
}

async fn add(session: &Session, text: String, force: bool) -> Result<Exit> {
    session.print(&session.client.call(AddMcpServers { text, replace: Some(force) }).await?, |added| {
        let name = added.first().map_or("NAME", |first| &first.name);
        let steps = [
            (format!("mcp-server test {name}"), "list its tools"),
            (format!("profile edit PROFILE --mcp-server {name}"), "give it to an agent"),
        ];
        view::sections([rows(added), view::next(&steps)])
    })
}

fn rows(servers: &[McpServer]) -> String {
    let row = |it: &McpServer| {
        let words: Vec<_> = it.url.iter().chain(&it.command).chain(&it.args).map(String::as_str).collect();
        vec![bold(line(&it.name)), line(&words.join(" "))]
    };
    table(&servers.iter().map(row).collect::<Vec<_>>())
}
