//! The demo: a sample repository, and the scripted agents that work on it.

mod agent;
mod scripts;

use std::path::Path;

pub use agent::Scripted;
use reeve_contracts::{Permissions, Profile, ProfileSpec, Result};

use crate::runtime::Runtime;

macro_rules! sample {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!(concat!("sample/", $path)))),*] };
}

const SAMPLE: &[(&str, &str)] = sample![
    ".gitignore",
    ".reeve/config.toml",
    "README.md",
    "examples/weekend.csv",
    "pyproject.toml",
    "tally/__init__.py",
    "tally/__main__.py",
    "tally/money.py",
    "tally/report.py",
    "tally/split.py",
    "tests/__init__.py",
    "tests/test_money.py",
    "tests/test_report.py",
    "tests/test_split.py",
];

/// A run to start. Its profile is saved first.
pub struct Task {
    pub objective: String,
    pub profile: Profile,
    /// A shipped factory, all of whose roles the profile plays.
    pub factory: Option<&'static str>,
}

/// Writes the sample's files, `.reeve/config.toml` among them, into an empty folder. The caller commits them.
pub fn write_sample(folder: &Path) -> Result<()> {
    for (path, content) in SAMPLE {
        let path = folder.join(path);
        std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
        std::fs::write(path, content)?;
    }
    Ok(())
}

pub fn tasks() -> Vec<Task> {
    let task = |script: &scripts::Script| {
        let name = if script.permissions == Permissions::Ask { "scripted-asking" } else { "scripted" };
        let spec = ProfileSpec {
            runtime: Scripted.name().into(),
            role: "Scripted demo agent, with no model".into(),
            permissions: script.permissions,
            ..ProfileSpec::default()
        };
        Task {
            factory: script.role.map(|_| "standard"),
            objective: script.objective.into(),
            profile: Profile { name: name.into(), spec, ..Profile::default() },
        }
    };
    scripts::ALL.iter().filter(|script| matches!(script.role, None | Some("scout"))).map(task).collect()
}
