//! The variables of a slot, and of a policy's `[env]`.
//!
//! A sandbox is built from the environment of what it holds, and an agent sends its key where a variable says. So
//! some names are never set, and others only by the user or a repository that they trust.

use std::collections::BTreeMap;

use reeve_core::slot::{self, expand};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::process::Env;
use crate::{runtime, sandbox, secrets};

pub type Table = BTreeMap<String, String>;

const MAX_VARIABLES: usize = 100;
const MAX_VALUE_BYTES: usize = 4096;
/// Beginnings of names. They are Reeve's own, or act on the sandbox's program before it has confined anything.
const RESERVED: &str = "REEVE_ LD_ DYLD_ GLIBC_ MALLOC_ GCONV_PATH LOCPATH NLSPATH";
/// Parts of names that choose what code a program loads, or whom it talks to and believes.
const STEERING: &str = "PROXY CERT SSL TLS CA_BUNDLE XDG_ GIT_ BUN_ BASH SHELL ZDOTDIR NODE_OPTIONS NODE_PATH PYTHON \
    AWS_ AZURE_ CLOUD_";
/// First words of the variables of what fetches an agent's programs, or serves it without a model's key.
const SUPPLIERS: &str = "NPM PIP UV GH GITHUB OLLAMA LLAMACPP BRAVE TAVILY";
/// Endings of names that say where a service is.
const OF_A_SERVICE: &str = "URL URI DSN HOST PORT DB DATABASE SCHEMA NAME USER SLOT";

pub fn parse<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Table>, D::Error> {
    let given = BTreeMap::<String, toml::Value>::deserialize(deserializer)?;
    if given.len() > MAX_VARIABLES {
        return Err(D::Error::custom(format!("[env] has more than {MAX_VARIABLES} variables")));
    }
    let read = |(name, value): (String, toml::Value)| match template(&name, value) {
        Ok(text) => Ok((name, text)),
        Err(cause) => Err(D::Error::custom(format!("{name:?} in [env] {cause}"))),
    };
    given.into_iter().map(read).collect::<Result<_, _>>().map(Some)
}

fn template(name: &str, value: toml::Value) -> Result<String, String> {
    secrets::check_name(name).map_err(|_| "is no name for a variable")?;
    if name == "HOME" || RESERVED.split(' ').any(|start| name.starts_with(start)) {
        return Err("is reserved; set it in the command that needs it".into());
    }
    let text = match value {
        toml::Value::String(text) => text.replace("\r\n", "\n"),
        toml::Value::Integer(number) => number.to_string(),
        toml::Value::Boolean(flag) => flag.to_string(),
        _ => return Err("needs text, in quotes".into()),
    };
    if text.len() > MAX_VALUE_BYTES || text.contains('\0') {
        return Err(format!("needs at most {MAX_VALUE_BYTES} bytes, and no NUL"));
    }
    // Left as it is, a misspelt slot would give every run the same database.
    let (known, mut unknown) = (slot::variables(1), text.contains("$((").then(|| "$((".to_owned()));
    let filled = expand(&text, |used| {
        if used.to_uppercase().starts_with("REEVE_") && !known.contains_key(used) {
            unknown = Some(format!("${used}"));
        }
        known.get(used).cloned()
    });
    let bare = known.keys().find(|name| filled.contains(*name)).map(|name| format!("{name} as plain text"));
    match unknown.or(bare) {
        Some(used) => Err(format!("has {used}; use ${{REEVE_SLOT}}, ${{REEVE_PORT}}, or ${{REEVE_PORT_1}} to 9")),
        None => Ok(text),
    }
}

/// Whether it could move the sandbox's walls, or turn an agent's program against its key.
pub fn needs_trust(name: &str) -> bool {
    let name = name.to_uppercase();
    let family = |name: &str| name.split('_').next().map(String::from);
    let keys = runtime::all().into_iter().flat_map(|runtime| runtime.credentials());
    ["PATH", "ENV", "TMPDIR"].contains(&name.as_str())
        || STEERING.split_whitespace().any(|part| name.contains(part))
        || sandbox::is_shaped_by(&name)
        || keys.copied().chain(SUPPLIERS.split(' ')).any(|known| family(known) == family(&name))
}

/// As [`in_slot`], for a shell, which nothing confines, in a repository that is not trusted.
pub fn of_services(env: &Env, slot: u32, table: &Table) -> Env {
    let locates_service =
        |name: &str| OF_A_SERVICE.split(' ').any(|ending| name.ends_with(ending)) && !needs_trust(name);
    // A prompt may be made of a variable, and runs the commands in it.
    let is_inert = |value: &&str| !value.contains(['(', '`', '\\']);
    let all = in_slot(env, slot, table);
    let names = table.keys().filter(|name| locates_service(name));
    let taken = names.filter_map(|name| Some((name, all.get(name).filter(is_inert)?)));
    taken.fold(in_slot(env, slot, &Table::new()), |env, (name, value)| env.with(name, value))
}

/// A value may use the slot's variables, the table's other ones, and inherited ones that are no secrets.
pub fn in_slot(env: &Env, slot: u32, table: &Table) -> Env {
    let base = slot::variables(slot).into_iter().fold(env.clone(), |env, (name, value)| env.with(&name, value));
    let secret = if table.is_empty() { Vec::new() } else { secrets::withheld(env, &Default::default()) };
    let inherited = |name: &str| base.get(name).filter(|_| !secret.iter().any(|it| it == name)).map(String::from);
    table.iter().fold(base.clone(), |env, (name, template)| {
        let value = |used: &str| match table.get(used).filter(|_| used != name) {
            Some(other) => Some(expand(other, inherited)),
            None => inherited(used),
        };
        env.with(name, expand(template, value))
    })
}
