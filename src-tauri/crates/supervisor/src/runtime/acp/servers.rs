//! MCP servers, as the protocol names them.

use agent_client_protocol_schema::v1 as wire;
use reeve_contracts::McpServer;

/// `None` for one at a URL, if the agent takes none of those.
pub fn on_the_wire(server: &McpServer, offers: &wire::AgentCapabilities) -> Option<wire::McpServer> {
    let McpServer { name, command, args, env, url, headers } = server.clone();
    let Some(url) = url else {
        let env = env.into_iter().map(|(name, value)| wire::EnvVariable::new(name, value)).collect();
        return Some(wire::McpServer::Stdio(wire::McpServerStdio::new(name, command?).args(args).env(env)));
    };
    let headers = headers.into_iter().map(|(name, value)| wire::HttpHeader::new(name, value)).collect();
    offers.mcp_capabilities.http.then(|| wire::McpServer::Http(wire::McpServerHttp::new(name, url).headers(headers)))
}
