//! Suggests a policy from the files that a repository has.

mod monorepo;
mod postgres;

use std::collections::HashSet;

use reeve_contracts::{Oid, Policy, Proposal, Result};
use serde_json::Value;
use toml_edit::{Array, ArrayOfTables, DocumentMut, Table, value};

use super::MAX_BYTES;
use super::policy::Layer;
use crate::git::Repo;

const SCRIPTS: [&str; 3] = ["typecheck", "lint", "test"];

struct Draft<'a> {
    repo: &'a Repo,
    commit: &'a Oid,
    files: HashSet<String>,
    setup: Vec<String>,
    preview: Option<String>,
    checks: Vec<Suite>,
    env: Vec<(&'static str, String)>,
    teardown: Vec<String>,
    on_github: bool,
}

#[derive(Default)]
struct Suite {
    tool: String,
    name: String,
    run: String,
    paths: Vec<String>,
    at_landing: bool,
}

pub(crate) async fn propose(repo: &Repo, commit: &Oid) -> Result<Proposal> {
    let files = repo.files(commit).await?.into_iter().collect();
    let (setup, preview, checks, env, teardown) = Default::default();
    let on_github = repo.remote_on_github(&Policy::default().pull_request.remote).await.is_some();
    let mut draft = Draft { repo, commit, files, setup, preview, checks, env, teardown, on_github };
    let node = draft.node().await;
    draft.python().await;
    if draft.has("Cargo.toml") {
        draft.check("cargo", "test", "cargo test --workspace".into());
    }
    if let Some((tool, package)) = &node {
        draft.monorepo(tool, package).await;
    }
    draft.postgres(node.as_ref()).await;
    if draft.has("go.mod") {
        draft.check("go", "vet", "go vet ./...".into());
        draft.check("go", "test", "go test ./...".into());
    }
    if draft.has("pom.xml") {
        draft.check("maven", "test", "mvn --batch-mode test".into());
    } else if draft.has("gradlew") {
        draft.check("gradle", "test", "./gradlew --no-daemon test".into());
    }
    let makefile = draft.text("Makefile").await;
    let target =
        ["test", "check"].into_iter().find(|name| makefile.lines().any(|line| line.starts_with(&format!("{name}:"))));
    if let Some(target) = target.filter(|_| draft.checks.is_empty()) {
        draft.check("make", target, format!("make {target}"));
    }
    let text = draft.render();
    Ok(Proposal { policy: Layer::parse("the proposal", text.as_bytes())?.over(Policy::default()), text })
}

/// `npm init` writes a test script that only fails.
fn has_script(package: &Value, name: &str) -> bool {
    package["scripts"][name].as_str().is_some_and(|run| !run.contains("no test specified"))
}

impl Draft<'_> {
    fn has(&self, path: &str) -> bool {
        self.files.contains(path)
    }

    async fn text(&self, path: &str) -> String {
        let bytes = self.repo.file(self.commit, path, MAX_BYTES).await.ok().flatten().unwrap_or_default();
        String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into()
    }

    fn check(&mut self, tool: &str, name: &str, run: String) {
        let taken = self.checks.iter().any(|other| other.name == name);
        let name = if taken { format!("{tool}-{name}") } else { name.into() };
        self.checks.push(Suite { tool: tool.into(), name, run, ..Suite::default() });
    }

    /// Gives the package manager and the root's manifest, if there is one.
    async fn node(&mut self) -> Option<(&'static str, Value)> {
        let package: Value = serde_json::from_str(&self.text("package.json").await).ok()?;
        let managers = [
            ("pnpm-lock.yaml", "pnpm", "pnpm install --frozen-lockfile"),
            ("yarn.lock", "yarn", "yarn install --frozen-lockfile"),
            ("bun.lock", "bun", "bun install --frozen-lockfile"),
            ("package-lock.json", "npm", "npm ci"),
        ];
        let found = managers.into_iter().find(|(lock, ..)| self.has(lock));
        let (_, tool, install) = found.unwrap_or(("", "npm", "npm install --no-package-lock"));
        if ["dependencies", "devDependencies", "workspaces"].iter().any(|key| package.get(key).is_some())
            || self.has("pnpm-workspace.yaml")
        {
            self.setup.push(install.into());
        }
        for name in SCRIPTS.into_iter().filter(|name| has_script(&package, name)) {
            self.check(
                tool,
                name,
                if (tool, name) == ("npm", "test") { "npm test".into() } else { format!("{tool} run {name}") },
            );
        }
        self.preview = has_script(&package, "dev").then(|| format!("{tool} run dev"));
        Some((tool, package))
    }

    async fn python(&mut self) {
        let is_test = |path: &&String| {
            let name = path.rsplit('/').next().unwrap_or(path);
            name.ends_with("_test.py") || (name.starts_with("test") && name.ends_with(".py"))
        };
        let Some(test) = self.files.iter().filter(is_test).min().cloned() else { return };
        let project: toml::Table = self.text("pyproject.toml").await.parse().unwrap_or_default();
        let for_tests = |lists: Option<&toml::Value>| {
            ["test", "tests", "testing", "dev"]
                .into_iter()
                .find(|name| lists.is_some_and(|all| all.get(name).is_some()))
        };
        let extra = for_tests(project.get("project").and_then(|keys| keys.get("optional-dependencies")));
        let group = for_tests(project.get("dependency-groups")).filter(|_| extra.is_none());
        let requirements = ["requirements.txt", "requirements-dev.txt", "requirements-test.txt"];
        let mut needs: String =
            requirements.iter().filter(|file| self.has(file)).map(|file| format!(" -r {file}")).collect();
        if self.has("setup.py") || project.contains_key("project") {
            needs += &extra.map_or(" -e .".into(), |extra| format!(" -e '.[{extra}]'"));
        }
        needs.extend(group.map(|group| format!(" --group {group}")));
        let (setup, run) = if self.has("uv.lock") {
            (vec!["uv sync --frozen".into()], "uv run --frozen pytest".into())
        } else if self.has("poetry.lock") {
            (vec!["POETRY_VIRTUALENVS_IN_PROJECT=1 poetry install".into()], "poetry run pytest".into())
        } else if needs.is_empty() && self.text(&test).await.contains("unittest") {
            let folder = ["tests", "test"].into_iter().find(|name| test.starts_with(&format!("{name}/")));
            let folder = folder.filter(|name| !self.has(&format!("{name}/__init__.py")));
            (
                Vec::new(),
                format!(
                    "python3 -B -m unittest{}",
                    folder.map(|name| format!(" discover -s {name}")).unwrap_or_default()
                ),
            )
        } else {
            let make = "python3 -m venv .venv && echo '*' > .venv/.gitignore".into();
            // Only a recent pip reads dependency groups.
            let upgrade = group.map(|_| ".venv/bin/pip install --quiet --upgrade pip".into());
            let install = format!(".venv/bin/pip install --quiet pytest{needs}");
            ([make].into_iter().chain(upgrade).chain([install]).collect(), ".venv/bin/python -m pytest".into())
        };
        self.setup.extend(setup);
        self.check("python", "test", run);
    }

    fn render(&self) -> String {
        let mut document = DocumentMut::new();
        if self.on_github {
            document["land"] = value("pr");
        }
        let is_private = |name: &&str| self.repo.path.join(name).is_file() && !self.has(name);
        let copy: Array = [".env", ".env.local"].into_iter().filter(is_private).collect();
        let (setup, teardown) = (self.setup.iter().collect(), self.teardown.iter().collect());
        for (key, list) in [("setup", setup), ("teardown", teardown), ("copy", copy)] {
            if !list.is_empty() {
                document[key] = value(list);
            }
        }
        if let Some(preview) = &self.preview {
            document["preview"] = value(preview);
        }
        if !self.env.is_empty() {
            document["env"] = Table::from_iter(self.env.iter().map(|(name, text)| (*name, text))).into();
        }
        let table = |suite: &Suite| {
            let mut table = Table::from_iter([("name", &suite.name), ("run", &suite.run)]);
            table.extend((!suite.paths.is_empty()).then(|| ("paths", Array::from_iter(&suite.paths))));
            table.extend(suite.at_landing.then_some(("when", "land")));
            table
        };
        document["check"] = self.checks.iter().map(table).collect::<ArrayOfTables>().into();
        document.to_string().trim_start().into()
    }
}
