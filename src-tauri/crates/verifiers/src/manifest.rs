//! Manifests as flat lists of settings, so that layout, order and comments make no difference.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::{FileChange, Side, paths, pattern};

/// Starts the key of a setting whose section lies above the hunk.
pub const UNSEEN: &str = "?";
const MAX_DEPTH: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Npm,
    Cargo,
    Pyproject,
    Maven,
    Ini,
}

/// Keys are joined with `/`. A list is its items, under one key.
pub type Settings = BTreeMap<String, Vec<String>>;

/// A setting whose values differ.
pub struct Difference {
    pub key: String,
    pub old: Vec<String>,
    pub new: Vec<String>,
}

impl Format {
    pub fn of(path: &str) -> Option<Self> {
        Some(match paths::file_name(path) {
            "package.json" => Self::Npm,
            "Cargo.toml" => Self::Cargo,
            "pyproject.toml" => Self::Pyproject,
            "pom.xml" => Self::Maven,
            "pytest.ini" | ".pytest.ini" | "tox.ini" | "setup.cfg" => Self::Ini,
            _ => return None,
        })
    }

    /// `None` if it is malformed.
    pub fn read(self, side: &Side) -> Option<Settings> {
        let mut settings = Settings::new();
        match (side, self) {
            (Side::Opaque { .. }, _) => return None,
            (Side::Whole(text), Self::Npm) => {
                flatten("", &serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?, &mut settings)
            }
            (Side::Whole(text), Self::Cargo | Self::Pyproject) => {
                flatten("", &toml::from_str(text).ok()?, &mut settings)
            }
            (Side::Partial(hunks), Self::Cargo | Self::Pyproject | Self::Ini) => {
                hunks.iter().for_each(|hunk| read_sections(&hunk.heading, &hunk.text, &mut settings));
            }
            _ => side.pieces().into_iter().for_each(|(_, text)| match self {
                Self::Npm => read_json(text, &mut settings),
                Self::Maven => read_xml(text, &mut settings),
                _ => read_sections("", text, &mut settings),
            }),
        }
        settings.values_mut().for_each(|values| values.sort());
        Some(settings)
    }

    pub fn differences(self, change: &FileChange) -> Option<Vec<Difference>> {
        let (old, mut new) = (self.read(&change.old)?, self.read(&change.new)?);
        let mut all: Vec<_> = old
            .into_iter()
            .map(|(key, old)| Difference { new: new.remove(&key).unwrap_or_default(), key, old })
            .collect();
        all.extend(new.into_iter().map(|(key, new)| Difference { key, old: Vec::new(), new }));
        all.retain(|difference| difference.old != difference.new);
        Some(all)
    }
}

impl Difference {
    pub fn name(&self) -> &str {
        self.key.rsplit('/').next().unwrap_or_default()
    }

    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.old.iter().chain(&self.new).map(String::as_str)
    }

    pub fn evidence(&self) -> String {
        let show = |values: &[String]| if values.is_empty() { "nothing".into() } else { values.join(", ") };
        format!("{}: {} → {}", self.key.trim_start_matches("?/"), show(&self.old), show(&self.new))
    }
}

/// The first of a file's added lines that has `word` in it.
pub fn line_of(added: &[(u32, &str)], word: &str) -> Option<u32> {
    added.iter().take(500).find(|(_, line)| line.contains(word)).or(added.first()).map(|(number, _)| *number)
}

fn set(settings: &mut Settings, key: &str, value: &str) {
    // These have two spellings.
    let key = key[..key.floor_char_boundary(300)]
        .replace("pytest/ini_options/", "pytest/")
        .replace("ruff/lint/", "ruff/")
        .replace("/extend-ignore", "/ignore");
    settings.entry(key).or_default().push(value.into());
}

// Both parsers bound the depth.
fn flatten(key: &str, value: &Value, settings: &mut Settings) {
    match value {
        Value::Object(members) => {
            let key = &key[..key.floor_char_boundary(300)];
            let inner = |name| if key.is_empty() { String::from(name) } else { format!("{key}/{name}") };
            members.iter().for_each(|(name, value)| flatten(&inner(name.as_str()), value, settings));
        }
        Value::Array(items) => items.iter().for_each(|item| flatten(key, item, settings)),
        Value::String(text) => set(settings, key, text),
        other => set(settings, key, &other.to_string()),
    }
}

/// Part of a JSON document, which no parser accepts.
fn read_json(text: &str, settings: &mut Settings) {
    let mut open: Vec<&str> = Vec::new();
    for line in text.lines().map(|line| line.trim().trim_end_matches(',')) {
        let (name, value) =
            line.split_once("\":").map_or(("", line), |(name, value)| (name.trim_start_matches('"'), value.trim()));
        if matches!(value, "{" | "[") {
            open.extend((open.len() < MAX_DEPTH).then_some(name));
        } else if matches!(value, "}" | "]") {
            open.pop();
        } else if !value.is_empty() {
            let path: Vec<&str> = [UNSEEN]
                .into_iter()
                .filter(|_| open.is_empty())
                .chain(open.iter().copied())
                .chain([name])
                .filter(|part| !part.is_empty())
                .collect();
            set(settings, &path.join("/"), value.trim_matches('"'));
        }
    }
}

/// An INI file, or part of a TOML one.
fn read_sections(heading: &str, text: &str, settings: &mut Settings) {
    let mut section = UNSEEN.to_string();
    // Git's heading is the nearest key above, which matters if its list is still open.
    let mut name = heading.split('=').next().unwrap_or_default().trim();
    for line in text
        .lines()
        .map(|line| line.split(" #").next().unwrap_or_default().trim())
        .filter(|line| !line.starts_with(['#', ';']))
    {
        if pattern!(r"^\[+[A-Za-z].*\]$").is_match(line) {
            section = line[..line.floor_char_boundary(200)].trim_matches(['[', ']']).replace('.', "/");
            continue;
        }
        let mut value = line;
        if let Some((key, rest)) = line
            .split_once('=')
            .filter(|(key, rest)| pattern!(r"^[A-Za-z0-9_.-]{1,100} *$").is_match(key) && !rest.starts_with('='))
        {
            (name, value) = (key.trim(), rest.trim());
        }
        let value = value.trim_matches(['[', ']', ',']);
        let items = if value.starts_with(['"', '\'']) { value.split("\", ").collect() } else { vec![value] };
        for item in items.into_iter().map(|item| item.trim().trim_matches(['"', '\''])).filter(|item| !item.is_empty())
        {
            set(settings, &format!("{section}/{name}"), item);
        }
    }
}

/// All or part of a `pom.xml`. What is in a dependency or plugin is keyed by its `artifactId`.
fn read_xml(text: &str, settings: &mut Settings) {
    let text = pattern!(r"(?s)<!--.*?-->").replace_all(text, "");
    let mut open: Vec<String> = vec![UNSEEN.into()];
    for tag in pattern!(r"<(/?)([A-Za-z][A-Za-z0-9_.-]{0,60})[^<>]*>([^<]*)").captures_iter(&text) {
        let (name, value) = (&tag[2], tag[3].trim());
        if &tag[1] == "/" {
            if open.last().is_some_and(|last| last.split(':').next() == Some(name)) {
                open.pop();
            }
        } else if open.len() < MAX_DEPTH && !tag[0].contains("/>") {
            if name == "artifactId"
                && let Some(owner) = open.last_mut().filter(|owner| *owner != "project")
            {
                *owner = format!(
                    "{}:{}",
                    owner.split(':').next().unwrap_or_default(),
                    &value[..value.floor_char_boundary(100)]
                );
            }
            open.push(name.into());
            if !value.is_empty() {
                set(settings, &open.join("/"), value);
            }
        }
    }
}
