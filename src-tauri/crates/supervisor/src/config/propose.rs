//! Suggests a policy from the files that a repository has.

use std::collections::HashSet;

use reeve_contracts::{Oid, Policy, Proposal, Result};
use toml_edit::{Array, ArrayOfTables, DocumentMut, Table, value};

use super::MAX_BYTES;
use super::policy::Layer;
use crate::git::Repo;

struct Draft<'a> {
    repo: &'a Repo,
    commit: &'a Oid,
    files: HashSet<String>,
    setup: Vec<String>,
    preview: Option<String>,
    checks: Vec<(String, String)>,
}

pub(crate) async fn propose(repo: &Repo, commit: &Oid) -> Result<Proposal> {
    let files = repo.files(commit).await?.into_iter().collect();
    let mut draft = Draft { repo, commit, files, setup: Vec::new(), preview: None, checks: Vec::new() };
    draft.node().await;
    draft.python().await;
    if draft.has("Cargo.toml") {
        draft.check("cargo", "test", "cargo test --workspace".into());
    }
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

impl Draft<'_> {
    fn has(&self, path: &str) -> bool {
        self.files.contains(path)
    }

    async fn text(&self, path: &str) -> String {
        let bytes = self.repo.file(self.commit, path, MAX_BYTES).await.ok().flatten().unwrap_or_default();
        String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into()
    }

    fn check(&mut self, tool: &str, name: &str, run: String) {
        let taken = self.checks.iter().any(|(other, _)| other == name);
        self.checks.push((if taken { format!("{tool}-{name}") } else { name.into() }, run));
    }

    async fn node(&mut self) {
        let Ok(package) = serde_json::from_str::<serde_json::Value>(&self.text("package.json").await) else { return };
        let managers = [
            ("pnpm-lock.yaml", "pnpm", "pnpm install --frozen-lockfile"),
            ("yarn.lock", "yarn", "yarn install --frozen-lockfile"),
            ("bun.lock", "bun", "bun install --frozen-lockfile"),
            ("package-lock.json", "npm", "npm ci"),
        ];
        let found = managers.into_iter().find(|(lock, ..)| self.has(lock));
        let (_, tool, install) = found.unwrap_or(("", "npm", "npm install --no-package-lock"));
        if ["dependencies", "devDependencies", "workspaces"].iter().any(|key| package.get(key).is_some()) {
            self.setup.push(install.into());
        }
        // `npm init` writes a test script that only fails.
        let has_script =
            |name: &str| package["scripts"][name].as_str().is_some_and(|run| !run.contains("no test specified"));
        for name in ["typecheck", "lint", "test"].into_iter().filter(|name| has_script(name)) {
            self.check(
                tool,
                name,
                if (tool, name) == ("npm", "test") { "npm test".into() } else { format!("{tool} run {name}") },
            );
        }
        self.preview = has_script("dev").then(|| format!("{tool} run dev"));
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
        let is_private = |name: &&str| self.repo.path.join(name).is_file() && !self.has(name);
        let copy: Array = [".env", ".env.local"].into_iter().filter(is_private).collect();
        for (key, list) in [("setup", self.setup.iter().collect()), ("copy", copy)] {
            if !list.is_empty() {
                document[key] = value(list);
            }
        }
        if let Some(preview) = &self.preview {
            document["preview"] = value(preview);
        }
        let table = |(name, run): &(String, String)| Table::from_iter([("name", name), ("run", run)]);
        document["check"] = self.checks.iter().map(table).collect::<ArrayOfTables>().into();
        document.to_string().trim_start().into()
    }
}
