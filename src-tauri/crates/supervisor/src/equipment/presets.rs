//! What each kind of provider comes with, and the providers that variables alone describe.

use reeve_contracts::{ProviderKind, ProviderPreset, ProviderSpec, SearchKind, WebSearch};

use crate::process::Env;

/// Anthropic's other key, which goes as a bearer token.
pub const BEARER: &str = "ANTHROPIC_AUTH_TOKEN";

pub const KEYS: &[&str] = &[
    "ANTHROPIC_API_KEY",
    BEARER,
    "OPENAI_API_KEY",
    "DEEPSEEK_API_KEY",
    "MOONSHOT_API_KEY",
    "DASHSCOPE_API_KEY",
    "OPENROUTER_API_KEY",
];

/// The kind, its label, its address, and how the names of its variables begin.
type Row = (ProviderKind, &'static str, &'static str, &'static str);

const ROWS: [Row; 9] = [
    (ProviderKind::Anthropic, "Anthropic", "https://api.anthropic.com", "ANTHROPIC"),
    (ProviderKind::Openai, "OpenAI", "https://api.openai.com/v1", "OPENAI"),
    (ProviderKind::Deepseek, "DeepSeek", "https://api.deepseek.com/v1", "DEEPSEEK"),
    (ProviderKind::Kimi, "Kimi", "https://api.moonshot.ai/v1", "MOONSHOT"),
    (ProviderKind::Qwen, "Qwen", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "DASHSCOPE"),
    (ProviderKind::Openrouter, "OpenRouter", "https://openrouter.ai/api/v1", "OPENROUTER"),
    (ProviderKind::Ollama, "Ollama", "http://127.0.0.1:11434/v1", "OLLAMA"),
    (ProviderKind::Llamacpp, "llama.cpp", "http://127.0.0.1:8080/v1", "LLAMACPP"),
    (ProviderKind::Compatible, "Any OpenAI-compatible server", "", ""),
];

fn filled(text: &str) -> Option<String> {
    Some(text.into()).filter(|_| !text.is_empty())
}

pub fn all() -> Vec<ProviderPreset> {
    let preset = |(kind, label, url, prefix): Row| {
        let key = (!prefix.is_empty() && !is_free(kind)).then(|| format!("{prefix}_API_KEY"));
        ProviderPreset { kind, label: label.into(), url: filled(url), key }
    };
    ROWS.map(preset).into()
}

/// Of the kinds whose models are in the price table. The agent chooses for the others.
pub fn model(spec: &ProviderSpec) -> Option<String> {
    let usual = match spec.kind {
        ProviderKind::Anthropic => "claude-sonnet-5-6",
        ProviderKind::Openai => "gpt-6.2-sol",
        _ => "",
    };
    spec.model.clone().or(filled(usual))
}

/// How the names of a vendor's own models begin.
pub fn family(kind: ProviderKind) -> Option<&'static str> {
    match kind {
        ProviderKind::Anthropic => Some("claude-"),
        ProviderKind::Openai => Some("gpt-"),
        ProviderKind::Deepseek => Some("deepseek-"),
        ProviderKind::Kimi => Some("kimi-"),
        ProviderKind::Qwen => Some("qwen"),
        _ => None,
    }
}

fn of(kind: ProviderKind) -> Option<ProviderPreset> {
    all().into_iter().find(|preset| preset.kind == kind)
}

pub fn url(spec: &ProviderSpec) -> Option<String> {
    spec.url.clone().or_else(|| of(spec.kind)?.url)
}

/// A preset's key goes only to the preset's own address.
pub fn key(spec: &ProviderSpec) -> Option<String> {
    spec.key.clone().or_else(|| of(spec.kind).filter(|preset| preset.url == url(spec))?.key)
}

pub fn search_key(search: &WebSearch) -> Option<String> {
    let usual = match search.kind {
        SearchKind::Brave => "BRAVE_API_KEY",
        SearchKind::Tavily => "TAVILY_API_KEY",
        SearchKind::Searxng => "",
    };
    search.key.clone().or(filled(usual))
}

/// Whether its models run on the user's own hardware.
pub fn is_free(kind: ProviderKind) -> bool {
    matches!(kind, ProviderKind::Ollama | ProviderKind::Llamacpp)
}

/// Each is named for its kind.
pub fn in_environment(env: &Env) -> impl Iterator<Item = ProviderSpec> {
    ROWS.into_iter().filter(|(.., prefix)| !prefix.is_empty()).filter_map(|(kind, .., prefix)| {
        let variable = |ending: &str| env.get(&format!("{prefix}_{ending}")).map(String::from);
        let bearer = (kind == ProviderKind::Anthropic).then(|| BEARER.to_owned());
        let key = bearer.into_iter().chain([format!("{prefix}_API_KEY")]).find(|key| env.get(key).is_some());
        let url = variable("BASE_URL").or(variable("HOST").filter(|_| kind == ProviderKind::Ollama).map(ollama_url));
        let spec =
            ProviderSpec { name: kind.to_string(), kind, url, key, model: variable("MODEL"), context_window: None };
        (spec.key.is_some() || spec.url.is_some() || is_free(kind) && spec.model.is_some()).then_some(spec)
    })
}

pub fn search_in_environment(env: &Env) -> Option<WebSearch> {
    let searches = [SearchKind::Brave, SearchKind::Tavily].map(|kind| WebSearch { kind, url: None, key: None });
    searches.into_iter().find(|search| search_key(search).is_some_and(|key| env.get(&key).is_some()))
}

/// Ollama's variable may lack the scheme and the port, and may name the address that the server listens on.
fn ollama_url(host: String) -> String {
    let host = host.trim_end_matches('/').trim_end_matches("/v1").replace("0.0.0.0", "127.0.0.1");
    match (host.contains("://"), host.contains(':')) {
        (true, _) => format!("{host}/v1"),
        _ if host.starts_with(':') => format!("http://127.0.0.1{host}/v1"),
        (false, true) => format!("http://{host}/v1"),
        (false, false) => format!("http://{host}:11434/v1"),
    }
}
