//! Adding workspaces, looking into them and configuring them.

use std::path::{Path, PathBuf};

use reeve_contracts::commands::{ConfigureWorkspace, FindFiles, TrustWorkspace, TrySettings};
use reeve_contracts::{
    ApiError, ErrorCode, Event, Oid, Policy, Proposal, Result, Trial, Workspace, WorkspaceDetails, WorkspaceId,
};
use rustix::fs::{Access, access};
use tokio::sync::watch;

use super::Caller;
use super::connection::Replies;
use crate::basics::{digest, new_id, now};
use crate::config::policy::{self, Layer};
use crate::config::propose;
use crate::folders::write_atomically;
use crate::git::locate::{Location, git_dir_of, locate};
use crate::git::{self, Repo};
use crate::process::Env;
use crate::store::Mutation;
use crate::supervisor::Supervisor;
use crate::{gate, runtime, spares};

const MAX_MATCHES: usize = 50;
const UNSAVED: &str = "The settings";

fn as_typed(path: &str, env: &Env) -> PathBuf {
    path.strip_prefix("~/").zip(env.home()).map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}

pub fn new_workspace(Location { git_dir, path }: Location) -> Workspace {
    let name = Path::new(&path).file_name().unwrap_or_default().to_string_lossy();
    let name = name.strip_suffix(".git").filter(|stem| !stem.is_empty()).unwrap_or(&name).into();
    Workspace { id: new_id(), revision: 0, name, path, git_dir, demo: false, trusted: false, created_at: now() }
}

pub(crate) async fn add(caller: &Caller, mutation: &Mutation, path: &str) -> Result<Workspace> {
    let env = caller.env().await;
    let folder = as_typed(path, &env);
    let (git_dir, _) = tokio::try_join!(git_dir_of(&folder, &env), git::version(&env))?;
    // Every `reeve run` comes this way, mostly with a repository that is known.
    let known = git_dir.to_str().map(|git_dir| caller.supervisor.store.read(|tx| tx.workspace_at(git_dir)));
    let found = match known.transpose()?.flatten().filter(|known| Path::new(&known.path).is_dir()) {
        Some(known) => known,
        None => new_workspace(locate(&folder, git_dir, &env).await?),
    };
    let repo = caller.supervisor.repo(&found, env);
    if repo.resolve("HEAD").await?.is_none() && repo.branches().await?.is_empty() {
        return Err(no_commits(&repo));
    }
    let added = caller.supervisor.store.mutate(mutation, |tx| {
        let workspace = tx.workspace_at(&found.git_dir)?.unwrap_or(found);
        tx.add_workspace(workspace)
    })?;
    spares::replenish(&caller.supervisor, &caller.supervisor.repo(&added, repo.env));
    Ok(added)
}

pub fn trust(supervisor: &Supervisor, mutation: &Mutation, params: TrustWorkspace) -> Result<Workspace> {
    supervisor.store.mutate(mutation, |tx| {
        mutation.expect_revision(tx.workspace(&params.workspace)?.revision, "The workspace")?;
        tx.trust_workspace(&params.workspace, params.trusted)
    })
}

pub(crate) async fn find(caller: &Caller, path: &str) -> Result<Option<Workspace>> {
    let env = caller.env().await;
    let (folder, workspaces) = (as_typed(path, &env), caller.supervisor.store.read(|tx| tx.workspaces())?);
    let known = |git_dir: &Path| workspaces.iter().find(|it| Path::new(&it.git_dir) == git_dir).cloned();
    // Most commands are typed at the top of a checkout, and starting git would be a fifth of their time.
    match known(&folder.join(".git")).filter(|it| Path::new(&it.git_dir).is_dir()) {
        Some(workspace) => Ok(Some(workspace)),
        None => Ok(known(&git_dir_of(&folder, &env).await?)),
    }
}

pub fn remove(supervisor: &Supervisor, mutation: &Mutation, id: &WorkspaceId) -> Result<()> {
    supervisor.store.mutate(mutation, |tx| {
        let workspace = tx.workspace(id)?;
        mutation.expect_revision(workspace.revision, "The workspace")?;
        match tx.unended_operations()?.iter().find(|operation| operation.workspace == *id) {
            Some(open) => Err(ApiError::new(
                ErrorCode::WrongState,
                format!("Run {} in {} has not ended", open.id, workspace.name),
            )
            .hint("Land or cancel its runs first.")),
            None => tx.remove_workspace(id),
        }
    })
}

pub(crate) async fn open(caller: &Caller, id: &WorkspaceId) -> Result<Repo> {
    let workspace = caller.supervisor.store.read(|tx| tx.workspace(id))?;
    if !Path::new(&workspace.git_dir).is_dir() {
        return Err(ApiError::new(ErrorCode::NotARepository, format!("The repository {} is gone", workspace.path))
            .hint("If it has moved, add it again from where it is now."));
    }
    Ok(caller.supervisor.repo(&workspace, caller.env().await))
}

pub fn require_writable(repo: &Repo) -> Result<()> {
    access(repo.git_dir.join("objects"), Access::WRITE_OK).and(access(&repo.git_dir, Access::WRITE_OK)).map_err(|_| {
        ApiError::new(ErrorCode::ReadOnlyWorkspace, format!("{} is read-only", repo.git_dir.display()))
            .hint("A run needs to add a branch and a worktree. Make the repository writable, or work in a clone.")
    })
}

pub fn no_commits(repo: &Repo) -> ApiError {
    ApiError::new(ErrorCode::NoCommits, format!("{} has no commits yet", repo.path.display()))
        .hint("Make a first commit, so that there is something to branch from.")
}

async fn head(repo: &Repo) -> Result<Oid> {
    repo.resolve("HEAD").await?.ok_or_else(|| no_commits(repo))
}

pub(crate) async fn inspect(caller: &Caller, id: &WorkspaceId) -> Result<WorkspaceDetails> {
    let private = caller.supervisor.folders.private_policy(id);
    caller.supervisor.store.read(|tx| tx.workspace(id))?;
    let mut details = WorkspaceDetails {
        branch: None,
        branches: Vec::new(),
        policy: Policy::default(),
        private_path: private.to_string_lossy().into(),
        private_text: policy::private_text(&private)?,
        problem: None,
        needs_trust: Vec::new(),
        remote: None,
    };
    let fill = async {
        let repo = open(caller, id).await?;
        (details.branch, details.branches) = (repo.current_branch().await?, repo.branches().await?);
        let head = head(&repo).await?;
        details.policy = caller.supervisor.policy(&repo, &head).await?;
        details.remote = repo.remote_on_github(&details.policy.pull_request.remote).await;
        let present = repo
            .git(&["ls-tree", "--full-tree", "--name-only", &head.0, "--"])
            .args(runtime::repository_files())
            .text()
            .await?;
        let granting = policy::asks_for_access(&repo, &head).await?.then_some(policy::PATH);
        details.needs_trust = present.lines().chain(granting).map(String::from).collect();
        spares::replenish(&caller.supervisor, &repo);
        require_writable(&repo)
    };
    details.problem = fill.await.err();
    Ok(details)
}

pub(crate) async fn files(caller: &Caller, params: FindFiles) -> Result<Vec<String>> {
    let repo = open(caller, &params.workspace).await?;
    let operation = params.operation.map(|id| caller.supervisor.store.operation(&id)).transpose()?;
    let tree = match operation.as_ref().and_then(|operation| operation.change()) {
        Some(change) => change.checkpoints.last().map_or(&change.base, |last| &last.tree).clone(),
        None => head(&repo).await?,
    };
    let query = params.query.to_lowercase();
    let ranked = repo.files(&tree).await?.into_iter().filter_map(|path| Some((rank(&path, &query)?, path.len(), path)));
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort_unstable();
    Ok(ranked.into_iter().take(MAX_MATCHES).map(|(.., path)| path).collect())
}

/// Lower is better: the start of the file's name, part of it, part of the path, or just its letters in order.
fn rank(path: &str, query: &str) -> Option<usize> {
    let path = path.to_lowercase();
    let (name, mut letters) = (path.rsplit('/').next().unwrap_or(&path), path.chars());
    let scattered = query.chars().all(|wanted| letters.any(|letter| letter == wanted));
    [name.starts_with(query), name.contains(query), path.contains(query), scattered].iter().position(|holds| *holds)
}

pub(crate) async fn propose(caller: &Caller, id: &WorkspaceId) -> Result<Proposal> {
    let repo = open(caller, id).await?;
    propose::propose(&repo, &head(&repo).await?).await
}

pub(crate) async fn try_settings(caller: &Caller, params: TrySettings, replies: &Replies) -> Result<()> {
    let repo = open(caller, &params.workspace).await?;
    let (branch, tip) = (repo.current_branch().await?.unwrap_or_else(|| "detached".into()), head(&repo).await?);
    let policy = Layer::parse(UNSAVED, params.text.as_bytes())?.over(policy::shared(&repo, &tip).await?);
    let (progress, mut progressed) = watch::channel(Vec::new());
    let trial = async move {
        let report = |checks: &[_]| drop(progress.send_replace(checks.to_vec()));
        let site = gate::site::Site { supervisor: caller.supervisor.clone(), repo, policy, target: branch, onto: tip };
        gate::try_policy(&site, &report).await
    };
    let forward = async {
        while progressed.changed().await.is_ok() {
            let checks = progressed.borrow_and_update().clone();
            replies.item(&Trial { checks }).await?;
        }
        Ok(())
    };
    tokio::try_join!(trial, forward).map(drop)
}

pub(crate) async fn configure(
    caller: &Caller,
    mutation: &Mutation,
    params: ConfigureWorkspace,
) -> Result<WorkspaceDetails> {
    let (supervisor, ConfigureWorkspace { workspace: id, text }) = (&caller.supervisor, params);
    Layer::parse(UNSAVED, text.as_bytes())?;
    supervisor.store.write(|tx| {
        mutation.expect_revision(tx.workspace(&id)?.revision, "The workspace")?;
        tx.journal(None, &Event::WorkspaceConfigured { workspace: id.clone(), digest: digest(&text) })
    })?;
    write_atomically(&supervisor.folders.private_policy(&id), text.as_bytes())?;
    let details = inspect(caller, &id).await?;
    supervisor.store.mutate(mutation, |_| Ok(details))
}
