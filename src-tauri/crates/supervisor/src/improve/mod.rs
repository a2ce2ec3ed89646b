//! What an improvement is measured against: the text in force, the cases, and the digest that names both.

pub mod cases;
pub mod patch;
pub mod prompt;

use reeve_contracts::commands::ListImprovements;
use reeve_contracts::{
    ApiError, Comparison, ErrorCode, Factory, FactorySource, FactoryStep, Improved, Improvement, ImprovementStatus,
    Label, Policy, ProblemKind, Proposer, ReplayCase, Result, Score, StepKind,
};
use reeve_core::factory::ALL_TOOLS;
use reeve_core::replay;

use crate::basics::digest_json;
use crate::config::policy::{self, Layer};
use crate::git::Repo;
use crate::library;
use crate::supervisor::Supervisor;

/// Each is run twice.
const MAX_RERUN_CASES: usize = 5;
const PROPOSED: &str = "The proposed text";

/// All that a replay depends on, as it is at this moment.
pub struct Basis {
    pub old: String,
    /// The policy in force and the one to be tried.
    pub policies: Option<(Policy, Policy)>,
    cases: Vec<ReplayCase>,
    notes: Vec<String>,
    pub digest: String,
}

/// The text that a promotion would replace.
pub async fn in_force(supervisor: &Supervisor, repo: &Repo, improvement: &Improvement) -> Result<String> {
    match &improvement.factory {
        _ if improvement.proposer == Proposer::Change => Ok(improvement.old.clone()),
        Some(name) => Ok(library::get(supervisor, name, Some((repo, &improvement.target))).await?.text),
        None => policy::private_text(&supervisor.folders.private_policy(&repo.workspace)),
    }
}

/// Fails with `invalid_config` if the new text cannot be used.
pub async fn basis(supervisor: &Supervisor, repo: &Repo, improvement: &Improvement) -> Result<Basis> {
    let old = in_force(supervisor, repo, improvement).await?;
    if old.trim() == improvement.new.trim() && improvement.proposer != Proposer::Change {
        return Err(ApiError::new(ErrorCode::InvalidConfig, format!("{PROPOSED} is the one in force"))
            .hint("Propose one that differs."));
    }
    let mut basis = Basis { old, policies: None, cases: Vec::new(), notes: Vec::new(), digest: String::new() };
    basis.cases = supervisor.store.read(|tx| cases::for_replay(tx, improvement))?;
    // A run that merely lands later must not undo a replay. A label, or a change turned down, does.
    let tells =
        |case: &&ReplayCase| case.labelled || (improvement.of == Improved::Policy && case.label == Some(Label::Bad));
    let mut told: Vec<_> =
        basis.cases.iter().filter(tells).map(|it| (it.id.clone(), it.label, it.commit.clone())).collect();
    told.sort();
    basis.cases.retain(|case| case.label != Some(Label::Ignored));
    match improvement.of {
        Improved::Policy => basis.of_policy(supervisor, repo, improvement).await?,
        Improved::Factory => basis.of_factory(supervisor, repo, improvement).await?,
    }
    basis.digest = digest_json(&(&basis.old, &improvement.new, &basis.policies, told))?;
    Ok(basis)
}

impl Basis {
    async fn of_policy(&mut self, supervisor: &Supervisor, repo: &Repo, improvement: &Improvement) -> Result<()> {
        let private = supervisor.folders.private_policy(&repo.workspace);
        let (old, new) = if improvement.proposer == Proposer::Change {
            if !policy::private_text(&private)?.trim().is_empty() {
                self.notes.push("Your private settings win over this file on both sides, as they do in a run.".into());
            }
            let under = |text: &str| policy::with_private(&private, policy::shared_text(repo, text.as_bytes())?);
            (under(&self.old)?, under(&improvement.new)?)
        } else {
            let shared = policy::shared(repo, &repo.target_tip(&improvement.target).await?).await?;
            let new = Layer::parse(PROPOSED, improvement.new.as_bytes())?.over(shared.clone());
            (policy::with_private(&private, shared)?, new)
        };
        let tried = replay::confined(new.clone(), &old);
        if tried != new {
            let note = "It asks for files, secrets or network that the policy in force does not grant. The replay \
                        withheld them, so it does not show what the policy would let through. Promoting it grants them.";
            self.notes.push(note.into());
        }
        self.cases.retain(|case| case.commit != case.base);
        if replay::judge_alike(&old, &new) {
            self.notes.push("No verdict can differ under it, so only the bad cases are replayed.".into());
            self.cases.retain(|case| case.label == Some(Label::Bad));
        } else if self.cases.iter().all(|case| case.label != Some(Label::Bad)) {
            self.notes.push("No case is labelled bad, so nothing shows what it would let through.".into());
        }
        let mut lost = Vec::new();
        for case in &self.cases {
            // Unless it counts against a promotion, a case whose commits have gone is not worth a failure.
            if case.label != Some(Label::Bad) && !cases::is_whole(repo, case).await? {
                self.notes.push(format!("Case {} is left out: the repository no longer has its commits.", case.id));
                lost.push(case.id.clone());
            }
        }
        self.cases.retain(|case| !lost.contains(&case.id));
        self.policies = Some((old, tried));
        Ok(())
    }

    async fn of_factory(&mut self, supervisor: &Supervisor, repo: &Repo, improvement: &Improvement) -> Result<()> {
        let is_removed = improvement.proposer == Proposer::Change && improvement.new.is_empty();
        let new = (!is_removed).then(|| factory(supervisor, improvement, &improvement.new)).transpose()?;
        match (factory(supervisor, improvement, &self.old), new) {
            (Ok(old), Some(new)) => self.notes.extend(widening(&old, &new)),
            _ => {
                self.notes.push("One side is missing or invalid, so none of its recorded runs can be a case.".into());
                self.cases.clear();
            }
        }
        if self.cases.len() > MAX_RERUN_CASES {
            self.notes.push(format!("{MAX_RERUN_CASES} of its {} recorded runs are rerun.", self.cases.len()));
            self.cases.sort_by_key(|case| (case.operation != improvement.operation, case.label != Some(Label::Bad)));
            self.cases.truncate(MAX_RERUN_CASES);
        }
        if let Some(name) = improvement.factory.as_ref().filter(|_| improvement.proposer != Proposer::Change)
            && library::get(supervisor, name, Some((repo, &improvement.target))).await?.summary.source
                == FactorySource::Repository
        {
            self.notes.push(
                "Promoting it puts a copy in your library, which is then run in place of the repository's.".into(),
            );
        }
        Ok(())
    }

    /// Drops what an earlier replay found, and sets the improvement up for one on this basis.
    pub fn begin(self, supervisor: &Supervisor, mut improvement: Improvement) -> Result<Improvement> {
        let it = &mut improvement;
        (it.diff, it.old, it.basis, it.notes) = (patch::diff(&self.old, &it.new)?, self.old, self.digest, self.notes);
        it.comparisons =
            self.cases.into_iter().map(|case| Comparison { case, old: None, new: None, shift: None }).collect();
        (it.old_score, it.new_score, it.refusals, it.failure, it.estimate) =
            (Score::default(), Score::default(), Vec::new(), None, None);
        it.status = ImprovementStatus::Replaying;
        let alike = ListImprovements {
            workspace: it.factory.is_none().then(|| it.workspace.clone()),
            factory: it.factory.clone(),
        };
        let is_parent = |other: &Improvement| {
            other.of == it.of && other.status == ImprovementStatus::Promoted && other.new == it.old
        };
        it.parent =
            supervisor.store.read(|tx| tx.improvements(&alike))?.into_iter().find(is_parent).map(|parent| parent.id);
        if it.comparisons.is_empty() {
            it.notes.push("There are no cases to replay, so there is no evidence for it or against it.".into());
            replay::conclude(it);
        } else if it.of == Improved::Factory {
            let runs = it.comparisons.iter().filter_map(|comparison| comparison.case.operation.as_ref());
            let runs: Vec<_> = runs.map(|id| supervisor.store.operation(id)).collect::<Result<_>>()?;
            (it.estimate, it.status) = (Some(replay::estimate(&runs)), ImprovementStatus::NeedsConsent);
            it.notes.push("Each case is rerun once on each side, and agents vary from run to run.".into());
        }
        Ok(improvement)
    }
}

/// One of the improvement's texts, if it is a valid factory.
pub fn factory(supervisor: &Supervisor, improvement: &Improvement, text: &str) -> Result<Factory> {
    let name = improvement.factory.clone().unwrap_or_default();
    let mut validation = library::check(&name, text, &supervisor.store.read(|tx| tx.profiles())?, &ALL_TOOLS);
    // A repository's factory may name a profile that only a colleague has.
    validation.problems.retain(|it| improvement.proposer != Proposer::Change || it.kind != ProblemKind::UnknownProfile);
    Ok(Factory { name, ..library::require_valid(PROPOSED, validation)? })
}

/// What the new factory may do that the old one may not, and the checks on it that are gone.
fn widening(old: &Factory, new: &Factory) -> Vec<String> {
    let mut notes = Vec::new();
    for role in &new.roles {
        let before = old.roles.iter().find(|before| before.name == role.name).and_then(|it| it.profile.as_ref());
        if let Some(profile) = role.profile.as_ref().filter(|profile| Some(*profile) != before) {
            notes.push(format!("Role {} goes to profile {profile}, with all that that profile is granted.", role.name));
        }
    }
    for step in &new.steps {
        let before = old.step(&step.id).map(|before| old.tools_of(before)).unwrap_or_default();
        let added = new.tools_of(step).into_iter().filter(|tool| !before.contains(tool));
        notes.extend(added.map(|tool| format!("Step {} gains `{tool}`.", step.id)));
        if step.run.is_some() && old.steps.iter().all(|before| before.run != step.run) {
            notes.push(format!("Step {} runs a new command.", step.id));
        }
    }
    let guards = |step: &&FactoryStep| step.approve || matches!(step.kind, StepKind::Gate | StepKind::Human);
    let lost = old.steps.iter().filter(guards).filter(|step| new.step(&step.id).filter(guards).is_none());
    notes.extend(lost.map(|step| format!("The gate or the approval at step {} is gone.", step.id)));
    notes
}
