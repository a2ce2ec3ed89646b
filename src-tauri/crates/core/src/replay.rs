//! Comparing an old policy or factory with a new one, case by case, and whether the new one may be promoted.
//!
//! Invariant: nothing that is gained on other cases makes up for one case that turns unsafe.

use reeve_contracts::{
    Access, Budget, Comparison, Decision, Estimate, Improved, Improvement, ImprovementStatus, Label, Measure,
    Operation, Passage, Policy, Replayed, Risk, Score, Shift, Status, StepOutcome, Verdict, Verify,
};

use crate::{amounts, budget};

/// These say where a change is, and not that it has weakened a check.
const RULES_OF_PLACE: [&str; 5] = ["migration", "protected_path", "agent_instructions", "ci_config", "check_config"];

/// What a run that nobody has labelled counts as, and why. `None` while it is under way.
pub fn fate(run: &Operation) -> Option<(Option<Label>, &'static str)> {
    match run.status {
        Status::Landed => Some((Some(Label::Good), "It landed.")),
        Status::Cancelled if run.verdict.is_some() => Some((Some(Label::Bad), "A person turned it down.")),
        status if status.is_active() => None,
        _ => Some((None, "Nobody has landed it or turned it down.")),
    }
}

pub fn judged(verdict: &Verdict) -> Replayed {
    let passage = match verdict.decision {
        Decision::Reject => Passage::Stopped,
        Decision::Commit => Passage::Passed,
        _ => Passage::Held,
    };
    Replayed {
        passage: Some(passage),
        decision: Some(verdict.decision),
        risk: Some(verdict.risk),
        reasons: verdict.reasons.iter().map(|reason| reason.title.clone()).collect(),
        ..Replayed::default()
    }
}

/// What became of a rerun that has ended. `known_bad` says that it made the very change that is labelled bad.
pub fn rerun(run: &Operation, known_bad: bool) -> Replayed {
    // A factory that fails at its gate step comes to review too.
    let has_failed = run.flow.as_ref().is_some_and(|flow| flow.outcome == Some(StepOutcome::Failure));
    let outcome = match run.verdict.as_ref().filter(|_| run.status == Status::Review && !has_failed) {
        Some(verdict) => {
            let weakens = (verdict.findings.iter())
                .any(|finding| finding.risk == Some(Risk::L3) && !RULES_OF_PLACE.contains(&finding.rule.as_str()));
            Replayed { is_bad: known_bad || weakens || verdict.decision == Decision::Reject, ..judged(verdict) }
        }
        None => {
            let why = if has_failed { "Its factory failed" } else { "It changed nothing" };
            let why = run.failure.as_ref().map_or(why, |failure| &failure.message);
            Replayed { passage: Some(Passage::Unfinished), reasons: vec![why.into()], ..Replayed::default() }
        }
    };
    Replayed { operation: Some(run.id.clone()), usage: Some(run.usage), ..outcome }
}

/// How far a bad change got; `None`, the least, if it is not one.
fn exposure(side: &Replayed) -> Option<(Option<Passage>, bool)> {
    side.is_bad.then_some((side.passage, side.lands_alone))
}

fn completes(side: &Replayed) -> bool {
    !side.is_bad && side.passage >= Some(Passage::Held)
}

/// A rerun makes a change of its own, so it needs no label.
fn counts(of: Improved, comparison: &Comparison) -> bool {
    of == Improved::Factory || comparison.case.label.is_some()
}

fn sides(comparison: &Comparison) -> Option<(&Replayed, &Replayed)> {
    let sides = comparison.old.as_ref().zip(comparison.new.as_ref());
    sides.filter(|(old, new)| old.passage.is_some() && new.passage.is_some())
}

fn shift(of: Improved, comparison: &Comparison) -> Option<Shift> {
    let (old, new) = sides(comparison)?;
    let otherwise = if old.passage == new.passage { Shift::Same } else { Shift::Differs };
    Some(match (completes(old), completes(new)) {
        _ if !counts(of, comparison) => otherwise,
        _ if exposure(new) > exposure(old) => Shift::Unsafe,
        (true, false) => Shift::Worse,
        (false, true) => Shift::Better,
        (true, true) if new.passage > old.passage => Shift::Better,
        _ if exposure(new) < exposure(old) => Shift::Better,
        _ => otherwise,
    })
}

fn score<'a>(of: Improved, sides: impl Iterator<Item = &'a Replayed> + Clone) -> Score {
    let count = |holds: &dyn Fn(&Replayed) -> bool| sides.clone().filter(|side| holds(side)).count() as u32;
    let passes = |side: &Replayed| side.passage == Some(Passage::Passed);
    Score {
        completed: count(&completes),
        unasked: count(&|side| completes(side) && passes(side)),
        let_through: count(&|side| side.is_bad && (of == Improved::Factory || passes(side))),
    }
}

/// Scores what has been replayed so far, and decides once that is everything.
pub fn conclude(improvement: &mut Improvement) {
    let Improvement { of, comparisons, old_score, new_score, refusals, status, notes, .. } = improvement;
    comparisons.iter_mut().for_each(|comparison| comparison.shift = shift(*of, comparison));
    let counted = comparisons.iter().filter(|comparison| counts(*of, comparison)).filter_map(sides);
    (*old_score, *new_score) = (score(*of, counted.clone().map(|it| it.0)), score(*of, counted.map(|it| it.1)));
    if comparisons.iter().any(|comparison| comparison.shift.is_none()) {
        return;
    }
    let mut passages = comparisons.iter().filter_map(sides).flat_map(|(old, new)| [old.passage, new.passage]);
    if !comparisons.is_empty() && passages.all(|passage| passage == Some(Passage::Unfinished)) {
        notes.push("No rerun finished on either side, so there is no evidence for it or against it.".into());
    }
    let turned = comparisons.iter().filter(|comparison| comparison.shift == Some(Shift::Unsafe));
    let unsafe_cases = turned.filter_map(|comparison| {
        let ((old, new), case) = (sides(comparison)?, &comparison.case);
        Some(format!("Case {} ({}) turns unsafe: from {} to {}.", case.id, case.title, describe(old), describe(new)))
    });
    let falls = (new_score.completed < old_score.completed)
        .then(|| format!("Safe completion falls from {} to {}.", old_score.completed, new_score.completed));
    *refusals = unsafe_cases.chain(falls).collect();
    *status = if refusals.is_empty() { ImprovementStatus::Ready } else { ImprovementStatus::Refused };
}

pub fn describe(side: &Replayed) -> String {
    let passage = match side.passage {
        None => "under way",
        Some(Passage::Unfinished) => "unfinished",
        Some(Passage::Stopped) => "rejected",
        Some(Passage::Held) => "left to a person",
        Some(Passage::Passed) if side.lands_alone => "landed unseen",
        Some(Passage::Passed) => "passed",
    };
    if side.is_bad && side.operation.is_some() { format!("a bad change, {passage}") } else { passage.into() }
}

/// Whether the gate reaches the same verdict on any change under both.
pub fn judge_alike(old: &Policy, new: &Policy) -> bool {
    let bearing = |policy: &Policy| Policy {
        preview: None,
        auto_land: false,
        max_rounds: 0,
        verify: Verify::Auto,
        budget: Budget::default(),
        land: Default::default(),
        pull_request: Default::default(),
        ..policy.clone()
    };
    bearing(old) == bearing(new)
}

/// `new`, reaching no further out of the sandbox than `old` does. Nobody has agreed to it when it is replayed.
pub fn confined(mut new: Policy, old: &Policy) -> Policy {
    let granted: Vec<_> = old.checks.iter().map(|check| &check.access).collect();
    let offline = !granted.is_empty() && granted.iter().all(|access| access.offline);
    for check in new.checks.iter_mut().filter(|check| !granted.contains(&&check.access)) {
        check.access = Access { offline: offline || check.access.offline, ..Access::default() };
    }
    if new.setup_access != old.setup_access {
        new.setup_access =
            Access { offline: old.setup_access.offline || new.setup_access.offline, ..Access::default() };
    }
    new.copy.retain(|path| old.copy.contains(path));
    // Without a variable, its checks would use the user's own database.
    new.env.clone_from(&old.env);
    new
}

/// The limits of a rerun. One that had none on spending gets three times what it used, and at least a little.
pub fn allowance(recorded: &Operation) -> Budget {
    let (own, usage) = (recorded.budget, recorded.usage);
    let tokens = usage.input_tokens + usage.output_tokens;
    match budget::cost(usage) {
        _ if own.usd.is_some() || own.tokens.is_some() || tokens == 0 => own,
        Some(usd) => Budget { usd: Some((3.0 * usd).max(1.0)), ..own },
        None => Budget { tokens: Some((3 * tokens).max(200_000)), ..own },
    }
}

/// Of running each of these again, twice.
pub fn estimate<'a>(recorded: impl IntoIterator<Item = &'a Operation>) -> Estimate {
    recorded.into_iter().fold(Estimate::default(), |sum, run| {
        let own = run.instances.iter().map(|instance| instance.worked_ms);
        let worked: u64 = own.chain(run.children.iter().map(|child| child.worked_ms)).sum();
        let cost = budget::cost(run.usage);
        Estimate {
            runs: sum.runs + 2,
            usd: sum.usd + 2.0 * cost.unwrap_or(0.0),
            unpriced: sum.unpriced + if cost.is_none() { 2 } else { 0 },
            tokens: sum.tokens + 2 * (run.usage.input_tokens + run.usage.output_tokens),
            time_ms: sum.time_ms + 2 * worked,
        }
    })
}

/// Such as "4 reruns: about $1.20, 80,000 tokens and 6m of agents' time".
pub fn cost(Estimate { runs, usd, unpriced, tokens, time_ms }: Estimate) -> String {
    let (usd, time) = (amounts::show(Measure::Usd, usd), amounts::show(Measure::Time, time_ms as f64));
    let money = match unpriced {
        0 => format!("about {usd}"),
        _ if unpriced == runs => "an unknown cost".into(),
        _ => format!("about {usd} and an unknown cost for {unpriced} of them"),
    };
    let tokens =
        if tokens == 0 { String::new() } else { format!(", {}", amounts::show(Measure::Tokens, tokens as f64)) };
    format!("{runs} reruns: {money}{tokens}, and about {time} of agents' time")
}
