//! What a repository of several packages, or of TypeScript and Rust, adds to a proposal.
//!
//! Its `paths` only leave out what is known to be another suite's, so a file that nothing accounts for runs them all.

use serde_json::Value;
use shell_words::quote;

use super::{Draft, SCRIPTS, has_script};

const MAX_PACKAGES: usize = 100;
const MAX_CRATES: usize = 8;
const NOT_ITS_OWN: [&str; 7] = ["node_modules", "vendor", "examples", "fixtures", "test", "tests", "templates"];
const SLOW_SCRIPTS: [&str; 3] = ["test:e2e", "e2e", "test:integration"];
/// With one of these, JavaScript runs the Rust.
const BINDINGS: [&str; 3] = ["napi", "neon", "wasm-bindgen"];

impl Draft<'_> {
    /// Below the root, in order.
    fn folders_with(&self, manifest: &str) -> Vec<String> {
        let folders = self.files.iter().filter_map(|path| path.strip_suffix(manifest)?.strip_suffix('/'));
        let own = folders.filter(|folder| !folder.split('/').any(|part| NOT_ITS_OWN.contains(&part)));
        let mut folders: Vec<_> = own.map(String::from).collect();
        folders.sort();
        folders.truncate(MAX_PACKAGES);
        folders
    }

    pub(super) async fn monorepo(&mut self, tool: &str, root: &Value) {
        let has_members = root.get("workspaces").is_some() || self.has("pnpm-workspace.yaml");
        let (members, crates) =
            (if has_members { self.folders_with("package.json") } else { Vec::new() }, self.folders_with("Cargo.toml"));
        if !has_members && crates.is_empty() && !self.has("Cargo.toml") {
            return;
        }
        // The plain name goes to the packages' script, as it would to the root's.
        self.checks.iter_mut().filter(|suite| suite.tool == "cargo").for_each(|suite| suite.name = "cargo-test".into());
        self.member_scripts(tool, root, &members).await;
        let is_within = |inner: &String, outer: &String| format!("{inner}/").starts_with(&format!("{outer}/"));
        // Without a workspace at the root, each outermost crate is one.
        let outermost = crates.iter().filter(|it| !crates.iter().any(|other| other != *it && is_within(it, other)));
        for folder in outermost.take(if self.has("Cargo.toml") { 0 } else { MAX_CRATES }) {
            let run = format!("cargo test --workspace --manifest-path {}/Cargo.toml", quote(folder));
            self.check("cargo", &format!("cargo-test {folder}"), run);
        }

        let mut rust = self.text("Cargo.toml").await;
        for folder in &crates {
            rust += &self.text(&format!("{folder}/Cargo.toml")).await;
        }
        let runs_rust =
            BINDINGS.iter().any(|name| rust.contains(name)) || root["scripts"].to_string().contains("cargo ");
        let of_rust = ["*.rs", "Cargo.toml", "Cargo.lock"].into_iter().filter(|_| !rust.is_empty() && !runs_rust);
        let of_rust: Vec<_> = of_rust.map(String::from).collect();
        let of_node =
            members.iter().filter(|member| !crates.iter().any(|it| is_within(it, member) || is_within(member, it)));
        let of_node: Vec<_> = of_node.map(|member| format!("/{}", globset::escape(member))).collect();
        for suite in &mut self.checks {
            let others = match suite.tool.as_str() {
                "cargo" => &of_node[..],
                own if own == tool => &of_rust,
                _ => &[],
            };
            suite.paths = ["!*.md".into()].into_iter().chain(others.iter().map(|path| format!("!{path}"))).collect();
        }
        // It drives the whole product.
        if let Some(script) = SLOW_SCRIPTS.into_iter().find(|name| has_script(root, name)) {
            let (name, run, paths) = (script.into(), format!("{tool} run {script}"), vec!["!*.md".into()]);
            self.checks.push(super::Suite { tool: tool.into(), name, run, paths, at_landing: true });
        }
    }

    /// The scripts that its packages have and its root has not.
    async fn member_scripts(&mut self, tool: &str, root: &Value, members: &[String]) {
        let mut packages = Vec::new();
        for member in members {
            packages.extend(serde_json::from_str::<Value>(&self.text(&format!("{member}/package.json")).await));
        }
        for name in SCRIPTS.into_iter().filter(|name| !has_script(root, name)) {
            let run = match tool {
                _ if !packages.iter().any(|package| has_script(package, name)) => continue,
                "pnpm" => format!("pnpm --recursive run {name}"),
                "bun" => format!("bun run --filter '*' {name}"),
                // It reads yarn's workspaces too, whose own command differs between its versions.
                _ => format!("npm run {name} --workspaces --if-present"),
            };
            self.check(tool, name, run);
        }
    }
}
