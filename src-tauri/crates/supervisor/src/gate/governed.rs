//! The policy and the factories that a change edits in its repository.

use reeve_contracts::{ApiError, Decision, ErrorCode, Improvement, Oid, Operation, Reason, Result, Risk, Verdict};

use super::site::Site;
use crate::config::{MAX_BYTES, policy};
use crate::git::Repo;
use crate::library;

pub struct Edit {
    /// `None` for the policy.
    pub factory: Option<String>,
    pub old: String,
    pub new: String,
}

/// From one commit or tree to another. A factory that one side lacks is the shipped one there, or else empty.
pub async fn edits(repo: &Repo, from: &Oid, to: &Oid) -> Result<Vec<Edit>> {
    let read = async |tree: &Oid| -> Result<_> {
        let settings = repo.file(tree, policy::PATH, MAX_BYTES).await?.unwrap_or_default();
        Ok((String::from_utf8_lossy(&settings).into_owned(), library::committed(repo, tree, None).await?))
    };
    let ((old, before), (new, after)) = (read(from).await?, read(to).await?);
    // The list is cut there, and a run would still find the rest by name.
    if after.len() >= library::MAX_FACTORIES {
        let message = format!("The change leaves {} or more factories, too many to compare", library::MAX_FACTORIES);
        return Err(ApiError::new(ErrorCode::LimitReached, message).hint("Remove some from .reeve/factories."));
    }
    let mut names: Vec<_> = before.iter().chain(&after).map(|kept| kept.name.clone()).collect();
    names.sort();
    names.dedup();
    let text = |side: &[library::Kept], name: &str| {
        let kept = side.iter().find(|kept| kept.name == name).map(|kept| kept.text.clone());
        // What cannot be read stands as the reason why, which is no valid factory either.
        kept.or(library::shipped(name).map(|kept| kept.text))
            .map_or_else(String::new, |text| text.unwrap_or_else(|problem| problem.message))
    };
    let factories =
        names.into_iter().map(|name| Edit { old: text(&before, &name), new: text(&after, &name), factory: Some(name) });
    Ok([Edit { factory: None, old, new }].into_iter().chain(factories).filter(|edit| edit.old != edit.new).collect())
}

/// Adds an objection that no earlier consent covers, if the change has one but its edits are not those that were promoted.
pub async fn doubt_promotion(site: &Site, run: &Operation, verdict: &mut Verdict) -> Result<()> {
    if verdict.risk != Risk::L4 || run.change().is_none_or(|change| change.consent.is_none()) {
        return Ok(());
    }
    let known = site.supervisor.store.read(|tx| tx.improvements_of_change(&run.id))?;
    let is_promoted = |edit: &Edit| {
        let is_it = |it: &Improvement| (&it.factory, &it.old, &it.new) == (&edit.factory, &edit.old, &edit.new);
        known.iter().any(|it| it.promoted_at.is_some() && is_it(it))
    };
    if !edits(&site.repo, &verdict.onto, &verdict.tree).await?.iter().all(is_promoted) {
        verdict.reasons.push(Reason {
            key: format!("replay_lapsed:{}", verdict.onto),
            decision: Decision::SandboxOnly,
            title: "Its replay has lapsed".into(),
            detail: "The target has changed the policy or a factory that it edits.".into(),
        });
        verdict.reasons.sort_by_key(|reason| reason.decision);
    }
    Ok(())
}
