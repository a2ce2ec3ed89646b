//! The kinds of provider, and how they differ.

use crate::error::{Error, Kind, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Messages,
    Responses,
    Chat,
}

pub struct Preset {
    pub kind: &'static str,
    pub format: Format,
    pub url: Option<&'static str>,
    /// Of its variables `PREFIX_BASE_URL` and `PREFIX_MODEL`.
    pub prefix: Option<&'static str>,
    pub key_variable: Option<&'static str>,
    /// Without one, it is the first that the provider lists.
    pub model: Option<&'static str>,
    /// How the names of its own models begin.
    pub family: Option<&'static str>,
    /// For a model whose window the provider does not tell.
    pub window: u64,
    /// It needs no key, and may take minutes over a prompt.
    pub is_local: bool,
    /// It refuses a history in which a reply lacks `reasoning_content`.
    pub wants_reasoning: bool,
}

const COMPATIBLE: Preset = Preset {
    kind: "compatible",
    format: Format::Chat,
    url: None,
    prefix: None,
    key_variable: None,
    model: None,
    family: None,
    window: 128_000,
    is_local: false,
    wants_reasoning: false,
};

pub const PRESETS: &[Preset] = &[
    Preset {
        kind: "anthropic",
        format: Format::Messages,
        url: Some("https://api.anthropic.com/v1"),
        prefix: Some("ANTHROPIC"),
        key_variable: Some("ANTHROPIC_API_KEY"),
        model: Some("claude-sonnet-5-6"),
        family: Some("claude-"),
        window: 200_000,
        ..COMPATIBLE
    },
    Preset {
        kind: "openai",
        format: Format::Responses,
        url: Some("https://api.openai.com/v1"),
        prefix: Some("OPENAI"),
        key_variable: Some("OPENAI_API_KEY"),
        model: Some("gpt-6.2-sol"),
        family: Some("gpt-"),
        window: 272_000,
        ..COMPATIBLE
    },
    Preset {
        kind: "deepseek",
        url: Some("https://api.deepseek.com/v1"),
        prefix: Some("DEEPSEEK"),
        key_variable: Some("DEEPSEEK_API_KEY"),
        family: Some("deepseek-"),
        wants_reasoning: true,
        ..COMPATIBLE
    },
    Preset {
        kind: "kimi",
        url: Some("https://api.moonshot.ai/v1"),
        prefix: Some("MOONSHOT"),
        key_variable: Some("MOONSHOT_API_KEY"),
        model: Some("kimi-k3"),
        family: Some("kimi-"),
        window: 256_000,
        wants_reasoning: true,
        ..COMPATIBLE
    },
    Preset {
        kind: "qwen",
        url: Some("https://dashscope-intl.aliyuncs.com/compatible-mode/v1"),
        prefix: Some("DASHSCOPE"),
        key_variable: Some("DASHSCOPE_API_KEY"),
        model: Some("qwen-plus"),
        family: Some("qwen"),
        ..COMPATIBLE
    },
    Preset {
        kind: "openrouter",
        url: Some("https://openrouter.ai/api/v1"),
        prefix: Some("OPENROUTER"),
        key_variable: Some("OPENROUTER_API_KEY"),
        model: Some("openrouter/auto"),
        ..COMPATIBLE
    },
    Preset {
        kind: "ollama",
        url: Some("http://127.0.0.1:11434/v1"),
        prefix: Some("OLLAMA"),
        key_variable: Some("OLLAMA_API_KEY"),
        window: 4096,
        is_local: true,
        ..COMPATIBLE
    },
    Preset {
        kind: "llamacpp",
        url: Some("http://127.0.0.1:8080/v1"),
        prefix: Some("LLAMACPP"),
        key_variable: Some("LLAMACPP_API_KEY"),
        window: 4096,
        is_local: true,
        ..COMPATIBLE
    },
    COMPATIBLE,
];

pub fn named(kind: &str) -> Result<&'static Preset> {
    PRESETS.iter().find(|preset| preset.kind == kind).ok_or_else(|| {
        let kinds: Vec<_> = PRESETS.iter().map(|preset| preset.kind).collect();
        Error::new(Kind::Config, format!("There is no kind of provider {kind:?}. The kinds are {}.", kinds.join(", ")))
    })
}
