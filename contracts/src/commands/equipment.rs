//! The commands of providers, MCP servers and skills. Each lives in files of the data folder, which people may edit.

use super::{Command, Kind, Visitor};
use crate::*;

commands! {
    "provider.list", Read Query, ListProviders {} -> Providers;
    /// Creates or replaces one. Its key is saved apart, with `secret.set`.
    "provider.save", Admin Query, SaveProvider { pub provider: ProviderSpec } -> Providers;
    /// Refused while an alias or the fallback chain names it.
    "provider.remove", Admin Query, RemoveProvider { pub name: String } -> Providers;
    /// Replaces the aliases, the fallback chain and the web search.
    "provider.route", Admin Query, SetRouting { pub routing: Routing } -> Providers;
    /// Asks a model for a few tokens. A failure is an error with its cause.
    "provider.test", Admin Query, TestProvider { pub name: String, pub model: Option<String> } -> ProviderTest;
    /// Asks the provider which models it has.
    "provider.models", Admin Query, ListProviderModels { pub name: String } -> Vec<ProviderModel>;

    "mcp_server.list", Admin Query, ListMcpServers {} -> McpServers;
    /// Takes the usual JSON, `{"mcpServers": {NAME: {...}}}` or just its inner object, and gives the servers that it held.
    /// A key that is written out is refused: it must be `${NAME}`.
    "mcp_server.add", Admin Query, AddMcpServers { pub text: String, pub replace: Option<bool> } -> Vec<McpServer>;
    /// Refused while a profile names it.
    "mcp_server.remove", Admin Query, RemoveMcpServer { pub name: String } -> ();
    /// Starts it in a sandbox, or connects to it, and lists its tools. A failure is an error with its cause.
    "mcp_server.test", Admin Query, TestMcpServer { pub name: String } -> Vec<McpTool>;

    "skill.list", Read Query, ListSkills {} -> Vec<Skill>;
    "skill.get", Read Query, GetSkill { pub name: String } -> SkillFile;
    /// Copies a folder that holds a `SKILL.md`, or each such folder within it, into the library.
    "skill.add", Admin Query, AddSkills { pub path: String, pub replace: Option<bool> } -> Vec<Skill>;
    /// Writes a valid `SKILL.md` under the name that it gives itself. The skill's other files stay.
    "skill.save", Admin Query, SaveSkill { pub text: String, pub replace: Option<bool> } -> SkillFile;
    /// Refused while a profile names it.
    "skill.remove", Admin Query, RemoveSkill { pub name: String } -> ();

    /// Takes back these of a run's `grants`, so that its agent asks again.
    "operation.revoke", Decide Mutation, RevokeGrants { pub operation: OperationId, pub grants: Vec<String> } -> Operation;
}
