//! Everything that opens a repository, through the git CLI, which behaves as it does for the user.
//!
//! Invariant: the git that runs here runs no hook, and reads no folder that an agent can write. Those are
//! read by a confined git, in [`capture`].

pub mod advance;
pub mod archive;
pub mod capture;
pub mod checkout;
pub mod diff;
mod dirty;
pub mod locate;
mod memo;
mod mend;
mod objects;
pub mod remote;
mod rewind;
mod spare;
mod tarball;
mod worktree;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use reeve_contracts::{ApiError, ErrorCode, Oid, OperationId, Result, Workspace, WorkspaceId};

use crate::basics::tail;
use crate::process::{self, Env, Output, Spec};
use crate::queues::Queues;

const TIMEOUT: Duration = Duration::from_secs(10 * 60);
const OWN_ADDRESS: &str = "reeve@localhost";
const LOCK_RETRIES: u32 = 5;
/// The last two flush what git writes, since the journal is about to say that it exists.
const QUIET: [&str; 12] = [
    "-c",
    "core.hooksPath=/dev/null",
    "-c",
    "core.fsmonitor=false",
    "-c",
    "gc.auto=0",
    "-c",
    "maintenance.auto=false",
    "-c",
    "core.fsync=objects,reference",
    "-c",
    "core.fsyncMethod=batch",
];

/// One git command.
pub struct Git {
    spec: Spec,
    name: String,
    input: Vec<u8>,
    timeout: Duration,
}

impl Git {
    /// Finds its repository from `cwd`.
    pub fn within(cwd: &Path, env: &Env, args: &[&str]) -> Self {
        Self::from_spec(Spec::new("git", cwd, env).args(QUIET), args)
    }

    fn from_spec(mut spec: Spec, args: &[&str]) -> Self {
        spec.env = spec.env.with("GIT_OPTIONAL_LOCKS", "0").with("GIT_TERMINAL_PROMPT", "0").with("LANGUAGE", "en");
        let name = args.first().copied().unwrap_or_default().into();
        Self { spec: spec.args(args), name, input: Vec::new(), timeout: TIMEOUT }
    }

    pub fn args(self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        Self { spec: self.spec.args(args), ..self }
    }

    pub fn env(mut self, name: &str, value: impl Into<String>) -> Self {
        self.spec.env = self.spec.env.with(name, value);
        self
    }

    /// For a checkout that somebody waits for.
    fn in_parallel(mut self) -> Self {
        self.spec.args.splice(..0, ["-c".into(), "checkout.workers=0".into()]);
        self
    }

    pub fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: input.into(), ..self }
    }

    /// Whatever its exit code. Another git's lock is waited for briefly, and never removed.
    pub async fn output(&self) -> Result<Output> {
        let mut attempt = 0;
        loop {
            let output = process::output(self.spec.clone(), self.input.clone(), self.timeout).await?;
            attempt += 1;
            if output.code == 0 || attempt > LOCK_RETRIES || !tail(&output.stderr, 2000).contains(".lock': File exists")
            {
                return Ok(output);
            }
            tokio::time::sleep(Duration::from_millis(100) * attempt).await;
        }
    }

    pub async fn bytes(self) -> Result<Vec<u8>> {
        match self.output().await? {
            output if output.code == 0 => Ok(output.stdout),
            output => Err(failure(&self.name, &output)),
        }
    }

    pub async fn run(self) -> Result<()> {
        self.bytes().await.map(drop)
    }

    pub async fn text(self) -> Result<String> {
        Ok(line(&self.bytes().await?))
    }

    /// For questions that git answers "no" to by failing.
    pub async fn optional(self) -> Result<Option<String>> {
        let output = self.output().await?;
        Ok((output.code == 0).then(|| line(&output.stdout)))
    }
}

fn line(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches('\n').into()
}

fn failure(name: &str, output: &Output) -> ApiError {
    ApiError::new(ErrorCode::GitFailed, format!("git {name} failed: {}", tail(&output.stderr, 2000)))
        .hint("No work was lost. Mend what git names, and try again.")
}

/// The parts of NUL-separated output.
fn fields(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split(|byte| *byte == 0).filter(|field| !field.is_empty())
}

fn os_path(bytes: &[u8]) -> &Path {
    Path::new(<OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes))
}

/// Git tells from an index's own age which files may have changed within the same instant, so that is kept.
pub fn copy_index(from: &Path, to: &Path) -> std::io::Result<()> {
    std::fs::copy(from, to)?;
    std::fs::File::open(to)?.set_modified(from.metadata()?.modified()?)
}

pub struct Merge {
    /// With conflict markers in it, if there are conflicts.
    pub tree: Oid,
    pub conflicts: Vec<String>,
}

/// What all uses of repositories have in common.
#[derive(Default)]
pub struct Shared {
    /// By repository.
    writes: Queues,
    recent: diff::Recent,
    answers: memo::Answers,
}

#[derive(Clone)]
pub struct Repo {
    pub workspace: WorkspaceId,
    pub git_dir: PathBuf,
    /// The main checkout; `git_dir` again if there is none.
    pub path: PathBuf,
    pub env: Env,
    pub trusted: bool,
    /// A run that began in a sandbox never goes on without one.
    pub needs_sandbox: bool,
    /// If its targets are a remote's branches.
    pub link: Option<remote::Link>,
    shared: Arc<Shared>,
}

impl Repo {
    pub fn new(workspace: &Workspace, env: Env, shared: &Arc<Shared>) -> Self {
        Self {
            workspace: workspace.id.clone(),
            git_dir: (&workspace.git_dir).into(),
            path: (&workspace.path).into(),
            env,
            trusted: workspace.trusted,
            needs_sandbox: false,
            link: None,
            shared: shared.clone(),
        }
    }

    pub fn git(&self, args: &[&str]) -> Git {
        self.git_at(&self.git_dir, &self.path, args)
    }

    /// Naming the git directory keeps git from ever finding some other repository.
    fn git_at(&self, git_dir: &Path, cwd: &Path, args: &[&str]) -> Git {
        Git::from_spec(
            Spec::new("git", cwd, &self.env).args(QUIET).args([OsStr::new("--git-dir"), git_dir.as_ref()]),
            args,
        )
    }

    async fn write_turn(&self) -> impl Drop + use<> {
        self.shared.writes.turn(&self.git_dir.to_string_lossy()).await
    }

    pub async fn resolve(&self, revision: &str) -> Result<Option<Oid>> {
        Ok(self.git(&["rev-parse", "--verify", "--quiet", "--end-of-options", revision]).optional().await?.map(Oid))
    }

    pub async fn tree_of(&self, commit: &Oid) -> Result<Oid> {
        Ok(Oid(line(&self.ask_about(&[commit], &["rev-parse", "--verify", &format!("{commit}^{{tree}}")]).await?)))
    }

    /// Takes the name literally, so that `main~1` is no branch.
    pub async fn branch_tip(&self, branch: &str) -> Result<Option<Oid>> {
        self.ref_tip(&format!("refs/heads/{branch}")).await
    }

    async fn ref_tip(&self, name: &str) -> Result<Option<Oid>> {
        Ok(self.git(&["show-ref", "--verify", "--hash", name]).optional().await?.map(Oid))
    }

    /// Of the remote's branch as it was last fetched, if there is a link; else of the local one.
    pub async fn tip(&self, branch: &str) -> Result<Option<Oid>> {
        match &self.link {
            Some(link) => self.ref_tip(&link.tracking(branch)).await,
            None => self.branch_tip(branch).await,
        }
    }

    pub async fn target_tip(&self, target: &str) -> Result<Oid> {
        self.tip(target).await?.ok_or_else(|| {
            ApiError::new(ErrorCode::UnknownBase, format!("The target branch {target} does not exist"))
                .hint("Create it again, or start a run on another branch.")
        })
    }

    pub async fn current_branch(&self) -> Result<Option<String>> {
        let head = self.git(&["symbolic-ref", "--quiet", "HEAD"]).optional().await?;
        Ok(head.and_then(|name| name.strip_prefix("refs/heads/").map(String::from)))
    }

    pub async fn branches(&self) -> Result<Vec<String>> {
        let list = ["for-each-ref", "--sort=-committerdate", "--format=%(refname:lstrip=2)", "refs/heads"];
        Ok(self.git(&list).text().await?.lines().map(String::from).collect())
    }

    pub async fn contains(&self, descendant: &Oid, commit: &Oid) -> Result<bool> {
        let is_ancestor = self.git(&["merge-base", "--is-ancestor", &commit.0, &descendant.0]);
        Ok(descendant == commit || is_ancestor.optional().await?.is_some())
    }

    /// Where a change's own work begins: at its base, unless a person has merged the target into it since.
    pub async fn fork_point(&self, target: &Oid, change: &Oid, base: &Oid) -> Result<Oid> {
        let found = self.git(&["merge-base", &change.0, &target.0, &base.0]).optional().await?;
        Ok(found.map_or_else(|| base.clone(), Oid))
    }

    pub async fn files(&self, tree: &Oid) -> Result<Vec<String>> {
        let names = self.git(&["ls-tree", "-r", "-z", "--full-tree", "--name-only", &tree.0]).bytes().await?;
        Ok(fields(&names).map(|name| String::from_utf8_lossy(name).into()).collect())
    }

    /// `None` if the commit has no such file.
    pub async fn file(&self, commit: &Oid, path: &str, limit: u64) -> Result<Option<Vec<u8>>> {
        let list = ["ls-tree", "-l", "-z", "--full-tree", &commit.0, "--", &format!("./{path}")];
        let entry = line(&self.ask_about(&[commit], &list).await?);
        let about = entry.strip_suffix(&format!("\t{path}\0")).unwrap_or_default();
        let [_mode, _kind, blob, size] = about.split_whitespace().collect::<Vec<_>>()[..] else { return Ok(None) };
        match size.parse() {
            Ok(size) if size > limit => Err(too_large(path, size, limit)),
            _ => self.ask_about(&[commit], &["cat-file", "blob", blob]).await.map(Some),
        }
    }

    /// Its content; or just its size, if that is over the limit.
    pub async fn blob(&self, blob: &Oid, limit: u64) -> Result<Result<Vec<u8>, u64>> {
        let size = self.git(&["cat-file", "-s", checked(blob)?]).text().await?.parse().unwrap_or(u64::MAX);
        Ok(if size > limit { Err(size) } else { Ok(self.git(&["cat-file", "blob", &blob.0]).bytes().await?) })
    }

    /// Brings what `change` did since `base` to the target, and touches no checkout.
    pub async fn merge(&self, target: &Oid, change: &Oid, base: &Oid) -> Result<Merge> {
        // Counting the base as merged already keeps commits that were dropped from the target from coming back.
        let target = match self.contains(target, base).await? {
            true => target.clone(),
            false => {
                self.private_commit(&self.tree_of(target).await?, &[target, base], "The target, past the base").await?
            }
        };
        let merge =
            self.git(&["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", &target.0, &change.0]);
        let output = merge.output().await?;
        let mut parts = fields(&output.stdout).map(|field| String::from_utf8_lossy(field).into_owned());
        let tree = parts.next().filter(|_| output.code <= 1).ok_or_else(|| failure("merge-tree", &output))?;
        let mut conflicts: Vec<_> = parts.collect();
        if output.code == 1 && conflicts.is_empty() {
            // A conflict between renamed folders names no file.
            conflicts.push(".".into());
        }
        Ok(Merge { tree: Oid(tree), conflicts })
    }

    /// Brings what became of `base` in `theirs` to `ours`, whatever their history says. Each may be a tree.
    pub async fn merge_from(&self, base: &Oid, ours: &Oid, theirs: &Oid) -> Result<Merge> {
        let root = self.private_commit(&self.tree_of(base).await?, &[], "The base of a merge").await?;
        let side = async |of: &Oid| self.private_commit(&self.tree_of(of).await?, &[&root], "A side of a merge").await;
        self.merge(&side(theirs).await?, &side(ours).await?, &root).await
    }

    /// A commit of Reeve's own, which needs no identity or key from the user.
    pub async fn private_commit(&self, tree: &Oid, parents: &[&Oid], message: &str) -> Result<Oid> {
        let mut commit = self.git(&["commit-tree", "--no-gpg-sign", &tree.0, "-m", message]);
        for role in ["AUTHOR", "COMMITTER"] {
            commit = commit.env(&format!("GIT_{role}_NAME"), "Reeve").env(&format!("GIT_{role}_EMAIL"), OWN_ADDRESS);
        }
        commit.args(parents.iter().flat_map(|parent| ["-p", &parent.0])).text().await.map(Oid)
    }

    /// Keeps a commit from git's garbage collection, under a private ref.
    pub async fn pin(&self, operation: &OperationId, name: &str, commit: &Oid) -> Result<()> {
        let _turn = self.write_turn().await;
        self.git(&["update-ref", &format!("refs/reeve/{operation}/{name}"), &commit.0]).run().await
    }

    pub async fn unpin(&self, operation: &OperationId, names: impl Iterator<Item = String>) -> Result<()> {
        let deletions: String = names.map(|name| format!("delete refs/reeve/{operation}/{name}\n")).collect();
        let _turn = self.write_turn().await;
        self.git(&["update-ref", "--stdin"]).input(deletions).run().await
    }

    /// Makes an empty folder a repository whose `main` holds what the folder does.
    pub async fn create_with_files(&self, message: &str) -> Result<()> {
        Git::within(&self.path, &self.env, &["init", "--quiet", "--template=", "--initial-branch=main"]).run().await?;
        for (key, value) in [("user.name", "Reeve demo"), ("user.email", "demo@localhost"), ("commit.gpgsign", "false")]
        {
            self.git(&["config", key, value]).run().await?;
        }
        // The user's global hooks are for their own projects.
        self.git(&["config", "core.hooksPath", ".git/hooks"]).run().await?;
        self.git(&["add", "--all", "--force"]).run().await?;
        self.git(&["commit", "--quiet", "-m", message]).run().await
    }
}

/// An id from a request must be an id, not an option or an expression.
pub fn checked(id: &Oid) -> Result<&str> {
    if id.0.len() < 40 || !id.0.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return Err(ApiError::new(ErrorCode::InvalidRequest, format!("{:?} is not a git object id", id.0))
            .hint("Give it in full, as Reeve reported it."));
    }
    Ok(&id.0)
}

pub fn too_large(what: &str, size: u64, limit: u64) -> ApiError {
    ApiError::new(ErrorCode::TooLarge, format!("{what} has {size} bytes, and the limit is {limit}"))
        .hint("Open it in the repository instead.")
}

pub(crate) async fn version(env: &Env) -> Result<String> {
    let unusable = |message: String| {
        ApiError::new(ErrorCode::GitFailed, message)
            .hint("Reeve needs git 2.38 or later, which merges without a checkout.")
    };
    let version =
        Git::within(Path::new("/"), env, &["version"]).text().await.map_err(|error| unusable(error.message))?;
    let numbers: Vec<u32> = version.split([' ', '.']).filter_map(|part| part.parse().ok()).take(2).collect();
    if numbers < vec![2, 38] { Err(unusable(format!("{version} is too old"))) } else { Ok(version) }
}
