//! `mcp.json`: the MCP servers that a profile can name, in the JSON that other tools use too.

use std::collections::BTreeMap;
use std::path::PathBuf;

use reeve_contracts::{ApiError, ErrorCode, McpServer, Result};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{decode, invalid, is_plain_name, taken, too_many};
use crate::folders::{Folders, write_atomically};
use crate::process::Env;
use crate::secrets::{check_name, is_secret_name, mask};
use crate::{config, handoff};

const MAX_SERVERS: usize = 64;
const SHAPE: &str = r#"Write it as {"mcpServers": {"NAME": {"command": "...", "args": []}}}, or with "url"."#;
const BY_NAME: &str = "Save it with `reeve secret set NAME`, or set it as a variable, and write ${NAME} in its place.";

type Entries = Map<String, Value>;

/// Other tools' own keys are passed over.
#[derive(Deserialize, Default)]
#[serde(default)]
struct Entry {
    #[serde(rename = "type")]
    transport: String,
    command: Option<String>,
    args: Vec<String>,
    env: BTreeMap<String, Value>,
    #[serde(alias = "serverUrl", alias = "httpUrl")]
    url: Option<String>,
    headers: BTreeMap<String, Value>,
}

pub fn path(folders: &Folders) -> PathBuf {
    folders.root.join("mcp.json")
}

fn entries(place: &str, bytes: &[u8]) -> Result<Entries> {
    if bytes.len() as u64 > config::MAX_BYTES {
        return Err(ApiError::new(ErrorCode::TooLarge, format!("{place} is larger than 256 KiB")).hint(SHAPE));
    }
    let text = decode(bytes);
    let mut whole: Entries = serde_json::from_str(if text.trim().is_empty() { "{}" } else { &text })
        .map_err(|error| invalid(format!("{place} is not a JSON object: {error}"), SHAPE))?;
    match whole.remove("mcpServers").or_else(|| whole.remove("servers")) {
        None => Ok(whole),
        Some(Value::Object(inner)) => Ok(inner),
        Some(_) => Err(invalid(format!("{place} does not give its servers by name"), SHAPE)),
    }
}

fn load(folders: &Folders) -> Result<Entries> {
    entries(&path(folders).to_string_lossy(), &config::read(&path(folders))?)
}

fn save(folders: &Folders, entries: Entries) -> Result<()> {
    let text = format!("{:#}\n", json!({"mcpServers": entries}));
    self::entries("The list of servers", text.as_bytes())?;
    Ok(write_atomically(&path(folders), text.as_bytes())?)
}

fn understand(name: &str, entry: &Value) -> Result<McpServer> {
    let flaw = |cause: &str, hint: &str| invalid(format!("MCP server {name:?} {cause}"), hint);
    if !is_plain_name(name) || name == handoff::SERVER {
        return Err(flaw(
            "needs another name",
            "Use up to 64 letters, digits, dashes or underscores, and not `reeve`.",
        ));
    }
    let entry = Entry::deserialize(entry).map_err(|error| flaw(&format!("cannot be read: {error}"), SHAPE))?;
    if entry.transport == "sse" {
        return Err(flaw(
            "uses the retired SSE transport",
            "Give its streamable HTTP address, which often ends in /mcp.",
        ));
    }
    // As editors write them. A server starts in the worktree.
    let plain =
        |text: &str| text.replace("${env:", "${").replace("${workspaceFolder}", ".").replace("${userHome}", "${HOME}");
    let texts = |map: BTreeMap<String, Value>| {
        let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), plain);
        map.into_iter().map(|(key, value)| (key, text(value))).collect()
    };
    let server = McpServer {
        name: name.into(),
        command: entry.command.as_deref().filter(|command| !command.trim().is_empty()).map(plain),
        args: entry.args.iter().map(|arg| plain(arg)).collect(),
        env: texts(entry.env),
        url: entry.url.as_deref().map(plain),
        headers: texts(entry.headers),
    };
    let is_address = |url: &String| ["http://", "https://", "${"].iter().any(|start| url.starts_with(start));
    if server.command.is_some() == server.url.is_some() || !server.url.iter().all(is_address) {
        return Err(flaw("needs either a `command` or an http(s) `url`", SHAPE));
    }
    if texts_of(&server).chain(server.env.keys()).any(|text| text.contains('\0')) {
        return Err(flaw("has a null character in it", "Take it out."));
    }
    if texts_of(&server).any(|text| text.contains("${input:")) {
        return Err(flaw("has an ${input:...}, which only an editor asks for", BY_NAME));
    }
    let mut fields = server.env.iter().chain(&server.headers);
    match fields.find(|(field, value)| is_key(field) && !value.is_empty() && !value.contains("${")) {
        None => Ok(server),
        Some((field, _)) => Err(flaw(&format!("has a key written out, in {field}"), BY_NAME)),
    }
}

fn is_key(field: &str) -> bool {
    field.eq_ignore_ascii_case("authorization") || is_secret_name(&field.replace('-', "_"))
}

pub fn list(folders: &Folders) -> Result<Vec<McpServer>> {
    load(folders)?.iter().map(|(name, entry)| understand(name, entry)).collect()
}

fn unknown(name: &str) -> ApiError {
    ApiError::new(ErrorCode::NotFound, format!("There is no MCP server named {name:?}"))
        .hint("`reeve mcp-server list` shows them, and `reeve mcp-server add` adds one.")
}

pub fn named(folders: &Folders, name: &str) -> Result<McpServer> {
    understand(name, load(folders)?.get(name).ok_or_else(|| unknown(name))?)
}

/// All of them or none.
pub fn add(folders: &Folders, text: &str, replace: bool) -> Result<Vec<McpServer>> {
    let (mut known, given) = (load(folders)?, entries("The text", text.as_bytes())?);
    let servers: Vec<_> = given.iter().map(|(name, entry)| understand(name, entry)).collect::<Result<_>>()?;
    if servers.is_empty() {
        return Err(invalid("The text holds no server".into(), SHAPE));
    }
    for (name, entry) in given {
        if known.insert(name.clone(), entry.clone()).is_some_and(|old| old != entry && !replace) {
            return Err(taken("an MCP server", &name));
        }
    }
    if known.len() > MAX_SERVERS {
        return Err(too_many(MAX_SERVERS, "MCP servers"));
    }
    save(folders, known).map(|()| servers)
}

pub fn remove(folders: &Folders, name: &str) -> Result<()> {
    let mut known = load(folders)?;
    known.remove(name).ok_or_else(|| unknown(name))?;
    save(folders, known)
}

fn texts_of(server: &McpServer) -> impl Iterator<Item = &String> {
    server
        .command
        .iter()
        .chain(&server.args)
        .chain(&server.url)
        .chain(server.env.values())
        .chain(server.headers.values())
}

/// Each `${NAME}` or `${NAME:-default}`: what is between the braces, the name and the default.
fn references(text: &str) -> impl Iterator<Item = (&str, &str, Option<&str>)> {
    text.split("${").skip(1).filter_map(|rest| {
        let (inner, _) = rest.split_once('}')?;
        let (name, default) = inner.split_once(":-").map_or((inner, None), |(name, default)| (name, Some(default)));
        check_name(name).is_ok().then_some((inner, name, default))
    })
}

/// The secrets and variables that it names.
pub fn variables(server: &McpServer) -> impl Iterator<Item = String> {
    texts_of(server).flat_map(|text| references(text)).map(|(_, name, _)| name.into())
}

/// The same, with the values in place of their names.
pub fn resolve(server: &McpServer, env: &Env) -> Result<McpServer> {
    // A variable that fills a key's place is a secret, whatever it is called.
    let keys = server.env.iter().chain(&server.headers).filter(|(field, text)| is_key(field) && text.ends_with('}'));
    for (_, name, _) in keys.filter_map(|(_, text)| references(text).last()) {
        mask::learn(name, env.get(name).filter(|value| !value.starts_with('/')).unwrap_or_default());
    }
    let fill = |text: &String| {
        let (mut filled, mut rest) = (String::new(), text.as_str());
        for (inner, name, default) in references(text) {
            let value = env.get(name).or(default).ok_or_else(|| {
                let hint = format!("Save it with `reeve secret set {name}`, or set it in your shell.");
                invalid(format!("MCP server {} needs {name}, which is not set", server.name), &hint)
            })?;
            let (before, after) = rest.split_once(&format!("${{{inner}}}")).unwrap_or((rest, ""));
            (filled, rest) = (filled + before + value, after);
        }
        Result::<String>::Ok(filled + rest)
    };
    let each = |map: &BTreeMap<String, String>| {
        map.iter().map(|(key, value)| Ok((key.clone(), fill(value)?))).collect::<Result<_>>()
    };
    Ok(McpServer {
        name: server.name.clone(),
        command: server.command.as_ref().map(fill).transpose()?,
        args: server.args.iter().map(fill).collect::<Result<_>>()?,
        env: each(&server.env)?,
        url: server.url.as_ref().map(fill).transpose()?,
        headers: each(&server.headers)?,
    })
}

/// As it stands under its name in `mcpServers`.
pub fn usual_json(McpServer { command, args, env, url, headers, .. }: &McpServer) -> Value {
    match url {
        Some(url) => json!({"type": "http", "url": url, "headers": headers}),
        None => json!({"command": command, "args": args, "env": env}),
    }
}
