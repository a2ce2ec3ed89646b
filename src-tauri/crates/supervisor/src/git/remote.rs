//! Fetching from a remote and pushing to it.
//!
//! Invariant: no push is forced, so no commit on the remote is ever lost to one.

use std::path::Path;
use std::time::Duration;

use reeve_contracts::{ApiError, ErrorCode, Oid, Remote, Result};
use url::Url;

use super::{Git, Repo, line};
use crate::basics::tail;
use crate::process::{self, Env, Output, Spec};

const GITHUB: &str = "github.com";
/// The variables from which `gh` takes a token.
const TOKENS: [&str; 4] = ["GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];
const FETCH_TIMEOUT: Duration = Duration::from_secs(5 * 60);
const SSH_TIMEOUT: Duration = Duration::from_secs(10);

/// A remote, with the environment that can sign in to it.
#[derive(Clone)]
pub struct Link {
    pub remote: Remote,
    pub env: Env,
}

impl Link {
    pub(super) fn tracking(&self, branch: &str) -> String {
        format!("refs/remotes/{}/{branch}", self.remote.name)
    }
}

/// The host, `OWNER/NAME`, and whether it is reached through ssh.
fn parse(address: &str) -> Option<(String, String, bool)> {
    let url = match address.split_once(':')? {
        (_, rest) if rest.starts_with("//") => Url::parse(address),
        (host, path) => Url::parse(&format!("ssh://{host}/{}", path.trim_start_matches('/'))),
    };
    let url = url.ok()?;
    let (owner, name) = url.path().trim_matches('/').split_once('/')?;
    let name = name.strip_suffix(".git").unwrap_or(name);
    let host = url.host_str()?.to_ascii_lowercase();
    let is_plain = |part: &&str| {
        !part.trim_matches('.').is_empty() && part.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
    };
    ([&host, owner, name].iter().all(is_plain) && !host.starts_with('-'))
        .then(|| (host.clone(), format!("{owner}/{name}"), url.scheme().contains("ssh")))
}

fn failure(action: &str, remote: &str, output: &Output) -> ApiError {
    let said = tail(&output.stderr, 1500);
    let says = |signs: &[&str]| signs.iter().any(|sign| said.contains(sign));
    let denied = ["Permission", "Authentication failed", "could not read Username", "error: 403", "Host key"];
    let lost =
        ["Could not resolve", "unable to access", "Could not read from remote", "hung up", "timed out", "early EOF"];
    let (code, hint) = if says(&denied) {
        (ErrorCode::NotLoggedIn, "Let git sign in without a prompt, with `gh auth setup-git` or an ssh agent.")
    } else if says(&["not found", "does not appear"]) {
        (ErrorCode::NotFound, "Check its address, and that your account can see it.")
    } else if says(&lost) {
        (ErrorCode::Unreachable, "Check the network.")
    } else {
        (ErrorCode::GitFailed, "Mend what git names.")
    };
    ApiError::new(code, format!("Could not {action} {remote}: {said}"))
        .hint(format!("No work was lost. {hint} Then try again."))
}

/// A network that swallows packets ends a command only by its time limit.
fn stalled(error: ApiError) -> ApiError {
    match error.code {
        ErrorCode::LimitReached => ApiError::new(ErrorCode::Unreachable, format!("The remote did not answer: {error}"))
            .hint("No work was lost. Check the network, then try again."),
        _ => error,
    }
}

impl Repo {
    /// Its targets become the remote's branches, and only the link keeps `gh`'s tokens.
    pub fn linked_to(self, remote: Remote) -> Self {
        Self { link: Some(Link { remote, env: self.env.clone() }), ..self.without_tokens() }
    }

    /// Takes `gh`'s tokens out of `env`, which agents, set-up and checks get.
    pub fn without_tokens(self) -> Self {
        Self { env: self.env.clone().without(&TOKENS), ..self }
    }

    pub fn link(&self) -> Result<&Link> {
        self.link.as_ref().ok_or_else(|| {
            ApiError::new(ErrorCode::WrongState, "This run lands on a local branch, and has no pull request")
                .hint("`land = \"pr\"` in the workspace's settings has new runs open one.")
        })
    }

    /// Fails unless git has such a remote, and its address is of the form that GitHub's are.
    pub async fn remote(&self, name: &str) -> Result<Remote> {
        let written = self.git(&["config", "--get", &format!("remote.{name}.url")]).optional().await?;
        let mut found = written.as_deref().and_then(parse);
        if written.is_some() && found.as_ref().is_none_or(|(host, ..)| host != GITHUB) {
            // As `insteadOf` rewrites it.
            let rewritten = self.git(&["remote", "get-url", "--", name]).optional().await?;
            found = rewritten.as_deref().and_then(parse).or(found);
        }
        let (host, repository, by_ssh) = found.ok_or_else(|| {
            let message = format!("This repository has no remote {name:?} on GitHub");
            ApiError::new(ErrorCode::InvalidConfig, message)
                .hint("Add one with `git remote add`, or name another as `remote` under [pull_request].")
        })?;
        let host = if by_ssh && host != GITHUB { self.behind_alias(&host).await.unwrap_or(host) } else { host };
        let host = if host.ends_with(".github.com") { GITHUB.into() } else { host };
        Ok(Remote { name: name.into(), host, repository })
    }

    /// As [`Self::remote`], if its host is known to be GitHub's.
    pub async fn remote_on_github(&self, name: &str) -> Option<Remote> {
        let remote = self.remote(name).await.ok()?;
        let host = remote.host.as_str();
        (host.split('.').any(|part| part == "github")
            || host.ends_with(".ghe.com")
            || self.env.get("GH_HOST") == Some(host))
        .then_some(remote)
    }

    /// People with two accounts give the host another name in their ssh settings.
    async fn behind_alias(&self, host: &str) -> Option<String> {
        let ask = Spec::new("ssh", Path::new("/"), &self.env).args(["-G", host]);
        let settings = line(&process::output(ask, Vec::new(), SSH_TIMEOUT).await.ok()?.stdout);
        settings.lines().find_map(|setting| setting.strip_prefix("hostname ")).map(String::from)
    }

    fn signed_in(&self, args: &[&str]) -> Result<Git> {
        Ok(Self { env: self.link()?.env.clone(), ..self.clone() }.git(args))
    }

    /// The tip of the remote's branch as it is now. `None` if there is no such branch.
    pub async fn fetch(&self, branch: &str) -> Result<Option<Oid>> {
        let (link, source) = (self.link()?, format!("refs/heads/{branch}"));
        if self.git(&["check-ref-format", &source]).optional().await?.is_none() {
            return Ok(None);
        }
        let (remote, tracking) = (&link.remote.name, link.tracking(branch));
        let _turn = self.shared.writes.turn(&format!("{} {tracking}", self.git_dir.display())).await;
        let quietly =
            ["fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules"];
        let fetch = self.signed_in(&quietly)?.args(["--", remote, &format!("+{source}:{tracking}")]);
        match (Git { timeout: FETCH_TIMEOUT, ..fetch }).output().await.map_err(stalled)? {
            output if output.code == 0 => self.tip(branch).await,
            output if line(&output.stderr).contains("couldn't find remote ref") => Ok(None),
            output => Err(failure("fetch from", remote, &output)),
        }
    }

    /// The target as it is now.
    pub async fn fresh_tip(&self, target: &str) -> Result<Oid> {
        let Some(link) = &self.link else { return self.target_tip(target).await };
        self.fetch(target).await?.ok_or_else(|| {
            ApiError::new(ErrorCode::UnknownBase, format!("{} has no branch {target}", link.remote.name))
                .hint("Push it, start from another with `--base`, or continue it with `--branch`.")
        })
    }

    pub async fn default_branch(&self) -> Result<String> {
        let remote = &self.link()?.remote.name;
        let output = self.signed_in(&["ls-remote", "--symref", "--", remote, "HEAD"])?.output().await?;
        let listed = line(&output.stdout);
        let name = listed.lines().find_map(|it| it.strip_prefix("ref: refs/heads/")?.strip_suffix("\tHEAD"));
        name.map(String::from).ok_or_else(|| failure("find the default branch of", remote, &output))
    }

    /// Fails with `RevisionConflict` if the branch has a commit that `commit` lacks.
    pub async fn push(&self, commit: &Oid, branch: &str) -> Result<()> {
        let remote = &self.link()?.remote.name;
        // Git LFS would upload from its `pre-push` hook, which runs where it cannot sign in.
        if self.git_dir.join("lfs/objects").is_dir() && self.env.find("git-lfs").is_some() {
            let output = self.signed_in(&["lfs", "push", "--", remote, &commit.0])?.output().await?;
            if output.code != 0 {
                return Err(failure("push large files to", remote, &output));
            }
        }
        let push =
            self.signed_in(&["push", "--porcelain", "--no-verify", "--no-follow-tags", "--recurse-submodules=no"])?;
        let output =
            push.args(["--", remote, &format!("{commit}:refs/heads/{branch}")]).output().await.map_err(stalled)?;
        let report = line(&output.stdout);
        match report.lines().find(|it| it.starts_with('!')).and_then(|it| it.rsplit('\t').next()) {
            _ if output.code == 0 => Ok(()),
            Some(why) if why.starts_with("[rejected]") => {
                Err(ApiError::new(ErrorCode::RevisionConflict, format!("Others keep pushing to {branch}"))
                    .hint("Nothing was overwritten. Land it again when the branch is quieter."))
            }
            Some(why) if why.starts_with("[remote rejected]") => {
                let message =
                    format!("{remote} turned down the push to {branch}: {why}\n{}", tail(&output.stderr, 1500));
                Err(ApiError::new(ErrorCode::PushRejected, message)
                    .hint("The work is kept. Meet the rule that it names, then land again."))
            }
            _ => Err(failure("push to", remote, &output)),
        }
    }

    /// A commit with exactly `tree` that has all of `below` in its history, or one of those if it will do. The first
    /// is the branch that it continues.
    pub async fn commit_on(&self, tree: &Oid, below: Vec<&Oid>, message: &str, merging: &str) -> Result<Oid> {
        let mut parents: Vec<&Oid> = Vec::new();
        for commit in below {
            let mut kept = Vec::new();
            let mut is_new = true;
            for parent in parents {
                is_new &= !self.contains(parent, commit).await?;
                if !is_new || !self.contains(commit, parent).await? {
                    kept.push(parent);
                }
            }
            parents = kept.into_iter().chain(is_new.then_some(commit)).collect();
        }
        let parent = match parents[..] {
            [only] => only.clone(),
            // The merge is a commit of its own, so that the next shows only the work.
            [branch, other] => match self.merge(branch, other, branch).await? {
                merge if merge.conflicts.is_empty() => self.user_commit(&merge.tree, &parents, merging).await?,
                _ => return self.user_commit(tree, &parents, merging).await,
            },
            _ => return self.user_commit(tree, &parents, message).await,
        };
        if self.tree_of(&parent).await? == *tree {
            Ok(parent)
        } else {
            self.user_commit(tree, &[&parent], message).await
        }
    }
}
