//! What agents are given: the built-in agent's providers, and the MCP servers and skills that profiles name.

use std::collections::BTreeMap;

use crate::ApiError;

words! {
    #[derive(Default)]
    pub enum ProviderKind {
        /// The Messages API.
        #[default]
        Anthropic,
        /// The Responses API.
        Openai,
        Deepseek,
        Kimi,
        Qwen,
        Openrouter,
        Ollama,
        Llamacpp,
        /// Any server with OpenAI's chat completions.
        Compatible,
    }

    pub enum ProviderSource {
        /// In `providers.toml`. Only these can be edited or removed.
        Settings,
        /// Its variable is set, or its key is in the keyring.
        Environment,
        /// The models that Reeve runs on this machine. Its name is `local`.
        Local,
    }

    pub enum SearchKind { Brave, Tavily, Searxng }
}

wire! {
    /// What the journal says of providers, MCP servers and skills.
    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum EquipmentEvent {
        ProvidersSaved,
        McpServerSaved { name: String },
        McpServerRemoved { name: String },
        SkillSaved { name: String },
        SkillRemoved { name: String },
    }

    /// Where the built-in agent gets a model.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    #[ts(optional_fields = nullable)]
    pub struct ProviderSpec {
        /// Its models are `NAME/MODEL`.
        pub name: String,
        pub kind: ProviderKind,
        /// The preset's unless given.
        pub url: Option<String>,
        /// The name of the secret or variable that holds its key, never the key. With no `url`, the preset's unless given.
        pub key: Option<String>,
        /// The one to use when none is named.
        pub model: Option<String>,
        /// In tokens, where the provider does not say.
        pub context_window: Option<u32>,
    }

    pub struct Provider {
        pub spec: ProviderSpec,
        pub source: ProviderSource,
        /// The name of the key that it needs, if that is neither in the environment nor in the keyring.
        pub missing_key: Option<String>,
    }

    /// What a kind of provider comes with.
    pub struct ProviderPreset {
        pub kind: ProviderKind,
        pub label: String,
        /// Null if one must be given.
        pub url: Option<String>,
        /// The usual name of its key; null if it needs none.
        pub key: Option<String>,
    }

    /// Which model does what. A model is an alias, `PROVIDER/MODEL`, a provider's name, or a model of the first provider.
    #[derive(Default)]
    #[serde(default, deny_unknown_fields)]
    pub struct Routing {
        /// `default`, `subagent`, `compaction` and a factory's roles are used unasked; any other name where it is given.
        pub aliases: BTreeMap<String, String>,
        /// Tried in order when a model fails. It can end with `local`.
        pub fallback: Vec<String>,
        /// Without it, the built-in agent cannot search the web.
        pub search: Option<WebSearch>,
    }

    #[serde(deny_unknown_fields)]
    #[ts(optional_fields = nullable)]
    pub struct WebSearch {
        pub kind: SearchKind,
        /// SearXNG needs one.
        pub url: Option<String>,
        /// The name of its key. `BRAVE_API_KEY` or `TAVILY_API_KEY` unless given.
        pub key: Option<String>,
    }

    pub struct Providers {
        /// The first is the default, unless there is an alias `default`.
        pub providers: Vec<Provider>,
        pub routing: Routing,
        pub presets: Vec<ProviderPreset>,
        /// The path of `providers.toml`.
        pub file: String,
    }

    pub struct ProviderModel {
        pub id: String,
        pub context_window: Option<u64>,
    }

    /// A model has answered.
    pub struct ProviderTest {
        pub model: String,
        pub millis: u64,
    }

    /// A program, or else a URL. `${NAME}` anywhere in it stands for that secret or variable.
    #[derive(Default)]
    pub struct McpServer {
        pub name: String,
        pub command: Option<String>,
        pub args: Vec<String>,
        pub env: BTreeMap<String, String>,
        /// Streamable HTTP.
        pub url: Option<String>,
        pub headers: BTreeMap<String, String>,
    }

    pub struct McpServers {
        pub servers: Vec<McpServer>,
        /// The path of `mcp.json`.
        pub file: String,
    }

    pub struct McpTool {
        pub name: String,
        pub description: String,
    }

    pub struct Skill {
        /// Of its folder.
        pub name: String,
        /// When to use it. Empty if it has a `problem`.
        pub description: String,
        pub folder: String,
        /// Why no agent can be given it.
        pub problem: Option<ApiError>,
    }

    pub struct SkillFile {
        pub skill: Skill,
        /// Its `SKILL.md`.
        pub text: String,
        /// Its other files, from its folder.
        pub files: Vec<String>,
    }
}
