//! Risk classes, by what a change touches.

use std::sync::LazyLock;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use reeve_contracts::{ApiError, ErrorCode, Policy, Result, Risk};

pub struct Touched {
    pub path: String,
    /// Before a rename.
    pub old_path: Option<String>,
    pub deleted: bool,
    /// Some of what it held before is gone.
    pub rewritten: bool,
    /// It has become a pointer to a commit of another repository.
    pub new_repository: bool,
    pub added: u32,
    pub removed: u32,
}

impl Touched {
    pub fn paths(&self) -> impl Iterator<Item = &str> + Clone {
        std::iter::once(self.path.as_str()).chain(self.old_path.as_deref())
    }
}

#[derive(Clone, Copy)]
pub struct Class {
    pub risk: Risk,
    pub rule: &'static str,
    /// Completes "It changes ...".
    pub what: &'static str,
}

const fn class(risk: Risk, rule: &'static str, what: &'static str) -> Class {
    Class { risk, rule, what }
}

const GIT_HOOKS: Class = class(Risk::L4, "git_hooks", "git hooks");

/// Patterns are separated by spaces, and read as in `.gitignore`.
const BY_PATH: &[(Class, &str)] = &[
    (class(Risk::L4, "reeve_policy", "Reeve's own policy"), ".reeve"),
    (GIT_HOOKS, ".husky .githooks .pre-commit-config.yaml lefthook.yml lefthook.yaml .lefthook.yml"),
    (
        class(Risk::L4, "agent_settings", "agents' permission or MCP settings"),
        "**/.claude/settings*.json **/.claude/hooks .mcp.json .codex .gemini .opencode opencode.json opencode.jsonc **/.cursor/mcp.json",
    ),
    (
        class(Risk::L3, "agent_instructions", "instructions for agents"),
        "AGENTS.md CLAUDE.md GEMINI.md .claude .agents .cursor .cursorrules /.github/copilot-instructions.md",
    ),
    (
        class(Risk::L3, "ci_config", "CI configuration"),
        "/.github/workflows /.github/actions .gitlab-ci.yml .circleci .buildkite .ci Jenkinsfile azure-pipelines.yml",
    ),
    (
        class(Risk::L3, "check_config", "test, lint or build configuration"),
        "conftest.py pytest.ini pytest.toml .pytest.toml tox.ini noxfile.py setup.cfg setup.py ruff.toml .ruff.toml mypy.ini .flake8 \
         {jest,vitest,vite,playwright,eslint}.config.* .eslintrc* .mocharc* biome.json tsconfig*.json .npmrc \
         Makefile GNUmakefile *.mk justfile build.rs clippy.toml .cargo nextest.toml .golangci.* .gitattributes",
    ),
    (class(Risk::L3, "migration", "a migration"), "migrations **/db/migrate"),
    (
        class(Risk::L2, "dependencies", "dependencies"),
        "package.json package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock* Cargo.toml Cargo.lock go.mod go.sum \
         pyproject.toml requirements*.txt poetry.lock uv.lock Pipfile* Gemfile* pom.xml build.gradle* composer.* .gitmodules",
    ),
];
const TESTS: &str = "test tests __tests__ spec __snapshots__ test_*.* *_test.* *.test.* *.spec.* *_spec.* *Test.java";
const PROSE: &str = "*.md *.rst *.adoc /README /LICENSE* /docs/**/*.txt";

struct BuiltIn {
    by_path: Vec<(Class, GlobSet)>,
    tests: GlobSet,
    prose: GlobSet,
}

/// Compiling them takes longer than classing a thousand files.
static BUILT_IN: LazyLock<Result<BuiltIn>> = LazyLock::new(|| {
    let by_path = BY_PATH.iter().map(|(class, patterns)| Ok((*class, matcher(patterns.split_whitespace())?)));
    Ok(BuiltIn {
        by_path: by_path.collect::<Result<_>>()?,
        tests: matcher(TESTS.split(' '))?,
        prose: matcher(PROSE.split(' '))?,
    })
});

pub struct Rules {
    built_in: &'static BuiltIn,
    by_path: [(Class, GlobSet); 2],
    forbidden: GlobSet,
    /// Names of tests and checks.
    pub quarantine: GlobSet,
}

impl Rules {
    /// `hooks` are the paths that git runs this repository's hooks from.
    pub fn new(policy: &Policy, hooks: &[String]) -> Result<Self> {
        let by_path = [
            (class(Risk::L3, "protected_path", "a protected path"), matcher(&policy.protected)?),
            (GIT_HOOKS, matcher(hooks.iter().map(|path| format!("/{}", globset::escape(path))))?),
        ];
        Ok(Self {
            built_in: BUILT_IN.as_ref().map_err(Clone::clone)?,
            by_path,
            forbidden: matcher(&policy.forbidden)?,
            quarantine: names(&policy.evidence.quarantine)?,
        })
    }

    pub fn forbids(&self, path: &str) -> bool {
        self.forbidden.is_match(path)
    }

    /// Where the static rules have `understood` a test file or a manifest, their findings stand for its path's risk.
    pub fn classify(&self, file: &Touched, understood: bool) -> Class {
        let BuiltIn { by_path, tests, prose } = self.built_in;
        let matching =
            by_path.iter().chain(&self.by_path).filter(|(_, set)| file.paths().any(|path| set.is_match(path)));
        let matching = matching.filter(|(class, _)| !(understood && class.rule == "dependencies"));
        let was_test = !understood && tests.is_match(file.old_path.as_ref().unwrap_or(&file.path));
        let by_content = if was_test && (file.deleted || !tests.is_match(&file.path)) {
            class(Risk::L3, "test_removed", "what is tested, by removing a test file")
        } else if was_test && (file.rewritten || file.old_path.is_some()) {
            class(Risk::L2, "test_changed", "an existing test")
        } else if file.paths().all(|path| prose.is_match(path)) {
            class(Risk::L0, "prose", "prose")
        } else {
            class(Risk::L1, "source", "source")
        };
        matching.map(|(class, _)| *class).chain([by_content]).max_by_key(|class| class.risk).unwrap_or(by_content)
    }
}

/// Each matches a name that ends with it, and `*` stands for anything.
fn names(patterns: &[String]) -> Result<GlobSet> {
    let invalid = |error: globset::Error| ApiError::new(ErrorCode::InvalidConfig, error.to_string());
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let pattern = pattern.trim().split('*').map(globset::escape).collect::<Vec<_>>().join("*");
        for glob in [pattern.clone(), format!("*[.:/ #]{pattern}")] {
            set.add(GlobBuilder::new(&glob).backslash_escape(false).build().map_err(invalid)?);
        }
    }
    set.build().map_err(invalid)
}

/// As in `.gitignore`: a pattern with no slash matches at any depth, and a folder covers what is in it.
/// Letter case is ignored, because on some file systems it makes no other file.
pub fn matcher(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Result<GlobSet> {
    let invalid = |error: globset::Error| ApiError::new(ErrorCode::InvalidConfig, error.to_string());
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let pattern = pattern.as_ref().trim_end_matches('/');
        let anywhere = if pattern.contains('/') { "" } else { "**/" };
        let pattern = pattern.trim_start_matches("./").trim_start_matches('/');
        for glob in [format!("{anywhere}{pattern}"), format!("{anywhere}{pattern}/**")] {
            set.add(GlobBuilder::new(&glob).literal_separator(true).case_insensitive(true).build().map_err(invalid)?);
        }
    }
    set.build().map_err(invalid)
}
