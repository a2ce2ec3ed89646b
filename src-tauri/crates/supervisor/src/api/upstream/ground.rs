//! Where a run starts and where it lands: a local branch, a remote's, or work that exists already.

use reeve_contracts::commands::RunSpec;
use reeve_contracts::{
    ApiError, ErrorCode, Issue, LandMode, Oid, OperationId, Policy, PullRequest, PullState, Result, Stack, Upstream,
};
use reeve_core::operation::wrong_state;
use reeve_core::upstream::mark_sent;

use super::no_draft;
use crate::api::{invalid, workspaces};
use crate::engine;
use crate::git::Repo;
use crate::supervisor::Supervisor;
use crate::upstream::{GitHub, feedback};

#[derive(Clone)]
pub struct Ground {
    /// Linked, if the run lands by pull request.
    pub repo: Repo,
    pub target: String,
    pub base: Oid,
    pub fork: Option<Oid>,
    pub upstream: Option<Box<Upstream>>,
    pub stack: Option<Stack>,
    pub issue: Option<Issue>,
    /// What the agent is told after the person's own words.
    pub context: Vec<String>,
    pub warnings: Vec<String>,
}

fn unknown(message: String, hint: &str) -> ApiError {
    ApiError::new(ErrorCode::UnknownBase, message).hint(hint)
}

/// That of a local branch, or else of what is checked out. It says only whether and where to look for the remote's.
pub(crate) async fn local_policy(supervisor: &Supervisor, repo: &Repo, branch: Option<&String>) -> Result<Policy> {
    let mut commit = match branch {
        Some(branch) => repo.branch_tip(branch).await?,
        None => None,
    };
    if commit.is_none() {
        commit = repo.resolve("HEAD").await?;
    }
    match commit {
        Some(commit) => supervisor.policy(repo, &commit).await,
        None => Ok(Policy::default()),
    }
}

impl Ground {
    fn at(repo: &Repo, target: String, base: Oid) -> Self {
        let (fork, stack, issue, context, warnings) = Default::default();
        let upstream =
            repo.link.as_ref().map(|it| Box::new(Upstream { remote: it.remote.clone(), ..Upstream::default() }));
        Self { repo: repo.clone(), target, base, fork, upstream, stack, issue, context, warnings }
    }

    /// On local branches, whatever the policy says.
    pub async fn local(repo: &Repo, base: Option<String>, target: Option<String>) -> Result<Self> {
        choose_base(repo, base, target).await.map(|(target, base)| Self::at(repo, target, base))
    }

    pub async fn choose(supervisor: &Supervisor, repo: &Repo, run: &RunSpec) -> Result<Self> {
        let is_dirty = run.include_dirty == Some(true);
        let starts = [run.on.is_some(), run.pull.is_some(), run.branch.is_some() || is_dirty];
        if starts.iter().filter(|given| **given).count() > 1 || (run.on.is_some() && run.after.is_some()) {
            let hint = "Give one of `--on`, `--pr` and `--branch`. `--include-dirty` goes only with the last, and `--after` not with the first.";
            return Err(invalid("A run starts from one place", hint));
        }
        let policy = local_policy(supervisor, repo, run.target.as_ref().or(run.base.as_ref())).await?;
        let linked =
            async || Ok::<_, ApiError>(repo.clone().linked_to(repo.remote(&policy.pull_request.remote).await?));
        let mut ground = match (&run.on, &run.pull, policy.land, &run.branch) {
            (Some(parent), ..) => Self::on_run(supervisor, repo, parent)?,
            (_, Some(pull), ..) => Self::on_pull(supervisor, &linked().await?, pull).await?,
            (.., LandMode::Pr, Some(branch)) => Self::on_branch(supervisor, &linked().await?, run, branch).await?,
            (.., LandMode::Pr, None) => Self::on_remote(&linked().await?, run).await?,
            (.., LandMode::Local, Some(branch)) => Self::on_local_branch(repo, run, branch).await?,
            (.., LandMode::Local, None) => Self::local(repo, run.base.clone(), run.target.clone()).await?,
        };
        if is_dirty {
            let revision = run.branch.clone().or(run.base.clone()).or(repo.current_branch().await?);
            ground.take_edits(supervisor, revision.as_deref().unwrap_or("HEAD"), &policy).await?;
        }
        if let Some(given) = &run.issue {
            let repo = if ground.upstream.is_some() { ground.repo.clone() } else { linked().await? };
            let github = GitHub::of(supervisor, &repo)?;
            let (issue, description, comments) = github.issue(github.number(given)?).await?;
            ground.context.insert(0, feedback::of_issue(&issue, &description, &comments));
            ground.issue = Some(issue);
        }
        match &mut ground.upstream {
            Some(upstream) => {
                let policy = supervisor.target_policy(&ground.repo, &ground.target).await?;
                upstream.draft = run.draft.unwrap_or(policy.pull_request.draft);
                let missing = GitHub::of(supervisor, &ground.repo)?.require_gh().err();
                ground.warnings.extend(missing.map(|error| format!("{error}, and its pull request will need that.")));
            }
            None if run.draft == Some(true) => return Err(no_draft()),
            None => {}
        }
        Ok(ground)
    }

    /// Its base is settled when it is admitted, since that run may still be at work.
    fn on_run(supervisor: &Supervisor, repo: &Repo, id: &OperationId) -> Result<Self> {
        let parent = supervisor.store.operation(id)?;
        if parent.workspace != repo.workspace {
            return Err(invalid(
                format!("Run {} is in another workspace", parent.id),
                "Name one of this repository's.",
            ));
        }
        let can_land = !engine::has_given_up(&parent) && parent.purpose.is_none() && !parent.competing;
        let base =
            parent.change().filter(|_| can_land).ok_or_else(|| wrong_state(&parent, "be built on"))?.since().clone();
        let repo = parent.upstream.iter().fold(repo.clone(), |repo, upstream| repo.linked_to(upstream.remote.clone()));
        Ok(Self { stack: Some(Stack { on: parent.id, commit: base.clone() }), ..Self::at(&repo, parent.target, base) })
    }

    async fn on_remote(repo: &Repo, run: &RunSpec) -> Result<Self> {
        let prefix = format!("{}/", repo.link()?.remote.name);
        let plain = |name: String| name.strip_prefix(&prefix).map_or(name.clone(), String::from);
        let named = run.base.clone().or(repo.current_branch().await?).unwrap_or("HEAD".into());
        let (base, target) = (plain(named.clone()), run.target.clone().map(plain));
        let local = repo.branch_tip(&base).await?;
        let fetched = match repo.fetch(&base).await {
            // Work can begin without the network, which landing will need.
            Err(error) if error.code == ErrorCode::Unreachable && target.as_ref().is_none_or(|it| *it == base) => {
                let known = repo.tip(&base).await?.ok_or(error.clone())?;
                let warning = format!("It starts from {prefix}{base} as that was last fetched. {error}");
                return Ok(Self { warnings: vec![warning], ..Self::at(repo, base, known) });
            }
            fetched => fetched?,
        };
        let target = match (target, &fetched) {
            (Some(target), _) => target,
            // A branch that was never pushed is an error, below, unless its checkout is what the run is to take in.
            (None, None) if local.is_none() || run.include_dirty == Some(true) => repo.default_branch().await?,
            (None, _) => base.clone(),
        };
        if target != base || fetched.is_none() {
            repo.fresh_tip(&target).await?;
        }
        let mut warnings = Vec::new();
        if let Some((local, tip)) =
            local.zip(fetched.as_ref()).filter(|_| named == base && run.include_dirty != Some(true))
            && !repo.contains(tip, &local).await?
        {
            warnings.push(format!(
                "It starts from {prefix}{base}, without your commits on {base} that are not pushed. `--include-dirty` takes them in."
            ));
        }
        let commit = match fetched {
            Some(tip) => tip,
            None => choose_base(repo, Some(named), Some(target.clone())).await?.1,
        };
        Ok(Self { warnings, ..Self::at(repo, target, commit) })
    }

    async fn on_pull(supervisor: &Supervisor, repo: &Repo, given: &str) -> Result<Self> {
        let github = GitHub::of(supervisor, repo)?;
        let found = github.pull(github.number(given)?).await?;
        let number = found.pull.number;
        if found.pull.state != PullState::Open {
            return Err(ApiError::new(
                ErrorCode::PullClosed,
                format!("Pull request #{number} is {}", found.pull.state),
            )
            .hint("Reopen it on GitHub, or start a run of its own."));
        }
        let Some(branch) = found.branch.clone() else {
            let hint = "Fetch it into a branch of your own, and continue that with `--branch`.";
            return Err(invalid(format!("Pull request #{number} is from a fork, to which Reeve does not push"), hint));
        };
        let (head, description) = (repo.fresh_tip(&branch).await?, found.description.clone());
        let mut pull = github.in_full(found).await?;
        let context = vec![feedback::of_pull(&github, &pull, &description).await];
        let told = feedback::unsent(&pull);
        mark_sent(&mut pull, |id| told.iter().any(|it| it == id));
        let ground = Self::continuing(repo, pull.base.clone(), &branch, (None, Some(head)), Some(pull)).await?;
        Ok(Self { context, ..ground })
    }

    async fn on_branch(supervisor: &Supervisor, repo: &Repo, run: &RunSpec, branch: &String) -> Result<Self> {
        let tips = (repo.branch_tip(branch).await?, repo.fetch(branch).await?);
        // What keeps gh from answering now is said when it lands.
        let pull = GitHub::of(supervisor, repo)?.pull_from(branch).await.ok().flatten();
        let pull = pull.filter(|pull| pull.state == PullState::Open);
        let named = run.target.clone().or(run.base.clone().filter(|base| base != branch));
        let target = match pull.as_ref().map(|pull| pull.base.clone()).or(named) {
            Some(target) => target,
            None => repo.default_branch().await?,
        };
        if target == *branch {
            let message = format!("{branch} is the branch that the pull request would be merged into");
            return Err(invalid(message, "Leave `--branch` out, or name another `--target`."));
        }
        Self::continuing(repo, target, branch, tips, pull).await
    }

    async fn continuing(
        repo: &Repo,
        target: String,
        branch: &str,
        tips: (Option<Oid>, Option<Oid>),
        pull: Option<PullRequest>,
    ) -> Result<Self> {
        let (carried, head) = match tips {
            (Some(local), Some(pushed)) if repo.contains(&pushed, &local).await? => (None, Some(pushed)),
            // If the two have diverged, the remote's commits are brought in as any teammate's are.
            (Some(local), Some(pushed)) if !repo.contains(&local, &pushed).await? => (Some(local), None),
            tips => tips,
        };
        let base = carried.clone().or(head.clone()).ok_or_else(|| no_branch(branch))?;
        let tip = repo.fresh_tip(&target).await?;
        let mut ground = Self { fork: Some(repo.fork_point(&tip, &base, &tip).await?), ..Self::at(repo, target, base) };
        if let Some(upstream) = &mut ground.upstream {
            (upstream.branch, upstream.head, upstream.carried, upstream.pull) =
                (Some(branch.into()), head, carried, pull);
        }
        Ok(ground)
    }

    /// It lands on that branch; or, with a target, together with it.
    async fn on_local_branch(repo: &Repo, run: &RunSpec, branch: &str) -> Result<Self> {
        let base = repo.branch_tip(branch).await?.ok_or_else(|| no_branch(branch))?;
        let target = run.target.clone().unwrap_or(branch.into());
        let tip = repo.target_tip(&target).await?;
        Ok(Self { fork: Some(repo.fork_point(&tip, &base, &tip).await?), ..Self::at(repo, target, base) })
    }

    async fn take_edits(&mut self, supervisor: &Supervisor, revision: &str, policy: &Policy) -> Result<()> {
        let (head, edited) = self.repo.uncommitted(revision, &policy.copy, &supervisor.folders.temp()).await?;
        if edited == head {
            self.warnings.push("There are no uncommitted edits to take in.".into());
        }
        if let Some(upstream) = self.upstream.as_mut().filter(|it| it.head.is_some() && self.base != head) {
            // The edits are to the local branch, which is behind the remote's.
            upstream.head = None;
        }
        let tip = self.repo.target_tip(&self.target).await?;
        (self.fork, self.base) = (Some(self.repo.fork_point(&tip, &head, &tip).await?), edited);
        Ok(())
    }
}

fn no_branch(branch: &str) -> ApiError {
    unknown(format!("There is no branch {branch:?}"), "`git branch --all` lists them.")
}

/// The branch to land on, and the commit to start from.
async fn choose_base(repo: &Repo, base: Option<String>, target: Option<String>) -> Result<(String, Oid)> {
    let current = repo.current_branch().await?;
    let Some(base) = base.or(current.clone()) else {
        let hint = "Check out a branch, or say where to land with `--target BRANCH`.";
        let target =
            target.ok_or_else(|| unknown("HEAD is detached, so there is no branch to land on".into(), hint))?;
        return Ok((target, repo.resolve("HEAD").await?.ok_or_else(|| workspaces::no_commits(repo))?));
    };
    if let Some(tip) = repo.branch_tip(&base).await? {
        return Ok((target.unwrap_or(base), tip));
    }
    let Some(commit) = repo.resolve(&format!("{base}^{{commit}}")).await? else {
        let branches = repo.branches().await?;
        let hint = format!("The branches are {}.", reeve_core::gate::some_of(branches.iter().map(String::as_str)));
        return Err(match branches.is_empty() {
            true => workspaces::no_commits(repo),
            false => unknown(format!("There is no branch or commit {base:?}"), &hint),
        });
    };
    // A tag, a commit or a remote's branch cannot be landed on.
    let hint = "Say where to land with `--target BRANCH`.";
    Ok((target.or(current).ok_or_else(|| unknown(format!("{base} is not a local branch"), hint))?, commit))
}
