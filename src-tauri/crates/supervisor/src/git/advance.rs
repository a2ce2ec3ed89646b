//! Moving the target branch to a checked commit, and the user's files with it.
//!
//! Invariant: the branch moves only from the commit that the change was checked on, and is locked from
//! before the first file is touched. `merge --ff-only` would accept a rewound branch, or another one that
//! the user had just switched to.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reeve_contracts::{ApiError, ErrorCode, Oid, Result};
use reeve_core::gate::some_of;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};

use super::{Git, Repo, fields, os_path};
use crate::basics::tail;
use crate::crash;
use crate::process::{self, Child};

/// Long enough to type a passphrase or touch a key.
const SIGNING_TIMEOUT: Duration = Duration::from_secs(120);
const REF_TIMEOUT: Duration = Duration::from_secs(60);

pub fn target_moved(target: &str) -> ApiError {
    ApiError::new(ErrorCode::RevisionConflict, format!("{target} moved while the change was being checked"))
        .hint("Nothing was changed. Land it again when the branch is quieter.")
}

fn blocked(message: String, hint: &str) -> ApiError {
    ApiError::new(ErrorCode::LandingBlocked, message).hint(format!("Nothing was changed. {hint}"))
}

impl Repo {
    /// As the user, and signed if they sign.
    pub async fn user_commit(&self, tree: &Oid, parents: &[&Oid], message: &str) -> Result<Oid> {
        // `commit-tree` does not read this setting by itself.
        let signs = self.git(&["config", "--type=bool", "commit.gpgsign"]).optional().await?.as_deref() == Some("true");
        let commit = self.git(&["commit-tree", &tree.0, "-F", "-"]).args(signs.then_some("-S"));
        let commit = commit.args(parents.iter().flat_map(|parent| ["-p", &parent.0]));
        let commit = Git { timeout: SIGNING_TIMEOUT, ..commit.input(format!("{}\n", message.trim_end())) };
        commit.text().await.map(Oid).map_err(|error| match error.message {
            cause if cause.contains("identity unknown") || cause.contains("empty ident") => blocked(
                "Git does not know who you are, so it cannot make the commit".into(),
                "Set user.name and user.email with `git config`, then land again.",
            ),
            cause if signs => {
                blocked(format!("The commit could not be signed: {cause}"), "Unlock your signing key, then land again.")
            }
            cause => blocked(cause, "Mend what git names, then land again."),
        })
    }

    /// Fails with [`target_moved`] if the branch is no longer at `onto`.
    pub async fn advance(&self, target: &str, onto: &Oid, commit: &Oid) -> Result<()> {
        let _turn = self.write_turn().await;
        let branch = format!("refs/heads/{target}");
        self.refuse_if_rebasing(target, &branch)?;
        let checkout = self.checkout_of(&branch).await?;
        // Run in that checkout, git locks its HEAD too, so the user cannot switch branches meanwhile.
        let git =
            |args: &[&str]| checkout.as_ref().map_or_else(|| self.git(args), |path| Git::within(path, &self.env, args));

        let mut transaction = RefTransaction::start(git(&["update-ref", "-m", "reeve: land", "--stdin"])).await?;
        if let Err(cause) = transaction.send(&format!("update {branch} {commit} {onto}\nprepare"), "prepare").await {
            let moved = self.branch_tip(target).await?.as_ref() != Some(onto);
            return Err(if moved { target_moved(target) } else { cause });
        }
        crash::point("landing", "locked");
        if self.checkout_of(&branch).await? != checkout {
            return Err(target_moved(target));
        }
        if let Some(path) = &checkout {
            self.move_files(path, onto, commit).await?;
        }
        crash::point("landing", "files_moved");
        transaction.send("commit", "commit").await
    }

    pub(super) async fn checkout_of(&self, branch: &str) -> Result<Option<PathBuf>> {
        let list = self.git(&["worktree", "list", "--porcelain", "-z"]).bytes().await?;
        let (mut paths, wanted) = (Vec::new(), format!("branch {branch}"));
        for field in fields(&list) {
            if let Some(path) = field.strip_prefix(b"worktree ") {
                paths.push(if paths.is_empty() { self.path.clone() } else { os_path(path).into() });
            } else if field == wanted.as_bytes() {
                return Ok(paths.pop().filter(|path| path.is_dir()));
            }
        }
        Ok(None)
    }

    /// During a rebase no checkout is on the branch, yet finishing or aborting it would undo the landing.
    fn refuse_if_rebasing(&self, target: &str, branch: &str) -> Result<()> {
        let linked = std::fs::read_dir(self.git_dir.join("worktrees")).into_iter().flatten().flatten();
        let mut git_dirs = linked.map(|entry| entry.path()).chain([self.git_dir.clone()]);
        let names_it = |file: PathBuf| std::fs::read_to_string(file).is_ok_and(|name| name.trim_end() == branch);
        if git_dirs
            .any(|dir| ["rebase-merge", "rebase-apply"].iter().any(|state| names_it(dir.join(state).join("head-name"))))
        {
            return Err(blocked(format!("{target} is being rebased"), "Finish or abort the rebase, then land again."));
        }
        Ok(())
    }

    async fn move_files(&self, checkout: &Path, onto: &Oid, commit: &Oid) -> Result<()> {
        let git = |args: &[&str]| Git::within(checkout, &self.env, args).env("GIT_LITERAL_PATHSPECS", "1");
        for state in ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"] {
            if git(&["rev-parse", "--quiet", "--verify", state]).optional().await?.is_some() {
                let message = format!("A merge, cherry-pick or revert is under way in {}", checkout.display());
                return Err(blocked(message, "Finish or abort it, then land again."));
            }
        }

        // `read-tree` stops at an untracked file, but overwrites an ignored one.
        let changes = self.changes(onto, commit, false).await?;
        let added = changes.iter().filter(|change| change.old.is_none()).map(|change| os_path(&change.path));
        let occupied = added.filter_map(|path| {
            let is_taken = |part: &&Path| {
                checkout.join(part).symlink_metadata().is_ok_and(|found| *part == path || !found.is_dir())
            };
            path.ancestors().find(is_taken)
        });
        let occupied: Vec<&Path> = occupied.collect();
        for paths in occupied.chunks(500) {
            let untracked = git(&["ls-files", "-z", "--others", "--"]).args(paths).bytes().await?;
            // Git lists nothing that is inside a nested repository, so what it does not know counts too.
            let tracked = git(&["ls-files", "-z", "--cached", "--"]).args(paths).bytes().await?;
            let is_empty = |path: &Path| checkout.join(path).read_dir().is_ok_and(|mut inside| inside.next().is_none());
            let unknown = paths
                .iter()
                .copied()
                .filter(|path| !is_empty(path) && !fields(&tracked).any(|file| os_path(file).starts_with(path)));
            let names: BTreeSet<_> =
                fields(&untracked).map(os_path).chain(unknown).map(Path::to_string_lossy).collect();
            if !names.is_empty() {
                let names = some_of(names.iter().map(AsRef::as_ref));
                let message =
                    format!("Landing would overwrite {names}, which git does not track in {}", checkout.display());
                return Err(blocked(message, "Move it out of the way, then land again."));
            }
        }

        git(&["update-index", "-q", "--refresh"]).output().await?;
        let moved = git(&["read-tree", "-m", "-u", "--no-recurse-submodules", &onto.0, &commit.0]).output().await?;
        match tail(&moved.stderr, 1000) {
            _ if moved.code == 0 => Ok(()),
            cause if cause.contains("Cannot merge") => {
                let file = cause
                    .split_once('\'')
                    .and_then(|(_, rest)| rest.rsplit_once('\''))
                    .map_or("a file", |(file, _)| file);
                let message = format!("You have uncommitted edits to {file}, which the change touches too");
                Err(blocked(message, "Commit or stash them, then land again."))
            }
            cause => Err(ApiError::new(
                ErrorCode::LandingBlocked,
                format!("Could not update {}: {cause}", checkout.display()),
            )
            .hint("The branch has not moved. Mend what git names, then land again.")),
        }
    }
}

/// `git update-ref --stdin`. Git aborts and unlocks when its input ends, so also if the supervisor dies.
struct RefTransaction {
    stdin: ChildStdin,
    stdout: BufReader<ChildStdout>,
    stderr: ChildStderr,
    _child: Child,
}

impl RefTransaction {
    async fn start(git: Git) -> Result<Self> {
        let (child, pipes) = process::spawn(git.spec).await?;
        let mut this =
            Self { stdin: pipes.stdin, stdout: BufReader::new(pipes.stdout), stderr: pipes.stderr, _child: child };
        this.send("start", "start").await?;
        Ok(this)
    }

    async fn send(&mut self, commands: &str, step: &str) -> Result<()> {
        let (mut reply, mut cause) = (String::new(), Vec::new());
        let exchange = async {
            self.stdin.write_all(format!("{commands}\n").as_bytes()).await?;
            if self.stdout.read_line(&mut reply).await? == 0 {
                self.stderr.read_to_end(&mut cause).await?;
            }
            std::io::Result::Ok(())
        };
        let _ = tokio::time::timeout(REF_TIMEOUT, exchange).await;
        if reply.trim_end() == format!("{step}: ok") {
            return Ok(());
        }
        Err(ApiError::new(ErrorCode::LandingBlocked, format!("Git could not move the branch: {}", tail(&cause, 1000)))
            .hint("If another git command is running there, let it finish, then land again."))
    }
}
