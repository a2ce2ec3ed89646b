//! Landing by pull request: pushing the checked commit, and opening the pull request or bringing it up to date.
//!
//! Invariant: every attempt begins by asking the remote and GitHub what they have, so one that follows a crash or a
//! lost reply repeats nothing.

use reeve_contracts::{
    Effect, ErrorCode, Level, Oid, Operation, PullRequest, PullState, Push, Result, Status, Upstream, UpstreamEvent,
};
use reeve_core::report::markdown;
use reeve_core::upstream::{branch, ended, event, merged, merged_notice, seen};

use super::land::MAX_ATTEMPTS;
use super::outlive::Rest;
use super::sync::{Brought, stranded};
use super::verify::Judged;
use super::{Run, status};
use crate::attest::attested;
use crate::gate;
use crate::gate::site::Site;
use crate::upstream::{GitHub, feedback, look};

impl Run<'_> {
    pub(super) async fn propose(&self) -> Result<()> {
        let github = GitHub::of(self.supervisor, &self.repo)?;
        if !self.follow_parent().await? {
            return Ok(());
        }
        let mut attempt = 0;
        loop {
            if !Box::pin(self.review_pull(&github)).await? || Box::pin(self.bring_in()).await?.1 == Brought::Conflict {
                return Ok(());
            }
            let base = self.base_branch()?;
            let Some(judged) = self.judge_to_land().await? else { return Ok(()) };
            attempt += 1;
            match Box::pin(self.publish(&github, &judged, &base)).await {
                // Somebody has pushed meanwhile.
                Err(error) if error.code == ErrorCode::RevisionConflict && attempt < MAX_ATTEMPTS => {}
                ended => return ended,
            }
        }
    }

    fn upstream(&self) -> Result<(Operation, Upstream)> {
        let run = self.latest()?;
        let upstream = run.upstream.as_deref().cloned().unwrap_or_default();
        Ok((run, upstream))
    }

    /// Finds out what has become of its pull request. False if that leaves nothing to push.
    async fn review_pull(&self, github: &GitHub<'_>) -> Result<bool> {
        let (Self { supervisor, repo, .. }, (before, upstream)) = (self, self.upstream()?);
        supervisor.activities.set(self.id(), "Asking", &upstream.remote.host);
        let run = match &upstream.pull {
            Some(_) => look(supervisor, repo, self.id()).await?,
            None => {
                // An old pull request from a branch of the same name is not this run's.
                let is_its = |pull: &PullRequest| {
                    pull.state == PullState::Open
                        || (upstream.made_from.is_some() && upstream.head.as_ref() == Some(&pull.head))
                        || branch(&before) == before.branch
                };
                let found = github.pull_from(branch(&before)).await?.filter(is_its);
                supervisor
                    .store
                    .update(self.id(), |latest| found.map_or_else(Vec::new, |pull| seen(latest, pull, false)))?
            }
        };
        if self.is_overtaken(&run) {
            return Ok(false);
        }
        let Some(pull) = run.pull().filter(|pull| pull.state != PullState::Open) else { return Ok(true) };
        let rest = if pull.state == PullState::Merged { Some(Box::pin(self.rest_after(pull)).await?) } else { None };
        if matches!(rest, Some(Rest::Nothing)) {
            self.conclude(|latest| merged(latest, pull))?;
            supervisor.transcripts.notice(self.id(), Level::Info, merged_notice(pull));
            return Ok(false);
        }
        // Only a person who has been told opens it again, or another.
        if before.pull().is_none_or(|known| known.state == PullState::Open) {
            return Err(ended(&run, pull));
        }
        match rest {
            Some(rest) => Box::pin(self.outlive(rest)).await,
            None => Ok(true),
        }
    }

    /// The target, or the branch of the run that it is stacked on.
    fn base_branch(&self) -> Result<String> {
        let run = self.latest()?;
        let Some(stack) = &run.stack else { return Ok(run.target) };
        let parent = self.supervisor.store.operation(&stack.on)?;
        // Anything else would publish work of that run's which nobody has approved.
        let is_public = parent.upstream.as_ref().is_some_and(|it| it.head.as_ref() == Some(&stack.commit))
            && parent.pull().is_some_and(|pull| pull.state == PullState::Open);
        if is_public { Ok(branch(&parent).into()) } else { Err(stranded(&run, &parent)) }
    }

    async fn publish(&self, github: &GitHub<'_>, judged: &Judged, base: &str) -> Result<()> {
        let (Self { supervisor, repo, .. }, (run, upstream)) = (self, self.upstream()?);
        let (verdict, branch) = (&judged.verdict, branch(&run));
        let below = upstream.head.iter().chain(&upstream.carried).chain([&verdict.onto]).collect();
        let merging = format!("Merge branch '{base}' into {branch}");
        let commit = repo.commit_on(&verdict.tree, below, &judged.message, &merging).await?;
        repo.pin(self.id(), "landing", &commit).await?;
        let is_new = upstream.head.as_ref() != Some(&commit);
        if is_new && self.unless_overtaken(self.run_push_hook(judged, upstream.head.as_ref(), &commit)).await?.is_none()
        {
            return Ok(());
        }
        // GitHub does not reopen one whose branch has moved since.
        let known = match upstream.pull {
            Some(closed) if closed.state == PullState::Closed => self.reopen(github, closed, base).await?,
            open => open,
        };

        supervisor.activities.set(self.id(), "Pushing", branch);
        let push = Push { branch: branch.into(), commit: commit.clone(), checkpoint: verdict.checkpoint.clone() };
        repo.pin(self.id(), &format!("pushed/{}", push.checkpoint), &push.checkpoint).await?;
        if self.is_overtaken(&self.conclude(|_| vec![event(UpstreamEvent::Pushing { push })])?) {
            return Ok(());
        }
        let pushed = |(): &()| vec![event(UpstreamEvent::Pushed)];
        supervisor
            .store
            .effect(self.id(), Effect::Push { commit: commit.clone() }, repo.push(&commit, branch), pushed)
            .await?;

        let report = self.report()?;
        let text = match known {
            None => {
                let title = judged.message.lines().next().unwrap_or_default();
                let closes = run.issue.as_ref().map(|issue| issue.number);
                let pull = self.with_pull(github.open((branch, base), title, closes, &report, upstream.draft)).await?;
                format!("Pushed {} to {branch}, and opened {}", commit.short(), pull.url)
            }
            Some(pull) if is_new => {
                if let Err(error) = github.replace_report(pull.number, &report).await {
                    let text = format!("The report in the pull request is still the old one. {error}");
                    supervisor.transcripts.notice(self.id(), Level::Warning, text);
                }
                format!("Pushed {} to {}", commit.short(), pull.url)
            }
            Some(pull) => format!("{} has the checked commit, {}.", pull.url, commit.short()),
        };
        supervisor.transcripts.notice(self.id(), Level::Info, text);
        self.conclude(|_| vec![event(UpstreamEvent::Approved), status(Status::Proposed)]).map(drop)
    }

    async fn run_push_hook(&self, judged: &Judged, old: Option<&Oid>, commit: &Oid) -> Result<()> {
        let (run, policy, onto) = (self.latest()?, judged.policy.clone(), judged.verdict.onto.clone());
        self.supervisor.activities.set(self.id(), "Running", gate::push::HOOK);
        let tip = self.repo.target_tip(&run.target).await?;
        let site = Site { policy, onto, ..gate::site_at(self.supervisor, &self.repo, &run.target, tip).await? };
        Box::pin(gate::push::clear(&site, branch(&run), old, commit)).await
    }

    /// `None` if GitHub will not, as when its branch has been deleted. A new one is then opened.
    async fn reopen(&self, github: &GitHub<'_>, closed: PullRequest, base: &str) -> Result<Option<PullRequest>> {
        let reopened = async {
            let open = github.edit(closed.number, "state", "open").await?;
            // The run that it was stacked on may have landed while it was closed.
            let open = if open.base == base { open } else { github.edit(closed.number, "base", base).await? };
            Ok(PullRequest { state: open.state, base: open.base, ..closed.clone() })
        };
        match self.with_pull(reopened).await {
            Err(error) if error.code == ErrorCode::UpstreamFailed => {
                let open = github.pull_from(branch(&self.latest()?)).await?.filter(|it| it.state == PullState::Open);
                match open {
                    Some(open) => self.with_pull(async { Ok(open) }).await.map(Some),
                    None => Ok(None),
                }
            }
            other => other.map(Some),
        }
    }

    async fn with_pull(&self, request: impl Future<Output = Result<PullRequest>>) -> Result<PullRequest> {
        let seen = |pull: &PullRequest| vec![event(UpstreamEvent::Seen { pull: Box::new(pull.clone()) })];
        self.supervisor.store.effect(self.id(), Effect::PullRequest, request, seen).await
    }

    fn report(&self) -> Result<String> {
        let mut attested = attested(self.supervisor, self.id())?;
        // The issue or the pull request that its objective quotes is a click away.
        if feedback::quotes_others(&attested.objective) {
            attested.objective = self.latest()?.title;
        }
        Ok(markdown(&attested))
    }
}
