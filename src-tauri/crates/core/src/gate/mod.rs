//! The gate's decision. Every input but the agent's own report is something that the supervisor measured, and
//! that report can only add objections.

pub mod claims;
mod coverage;
mod doubt;
pub mod due;
pub mod follow_up;
pub mod results;
pub mod unmended;

#[cfg(test)]
mod properties;

use std::collections::{BTreeMap, BTreeSet};

use reeve_contracts::{
    CheckKind, CheckRun, CheckStatus, CrossChecks, Decision, FailureKind, Finding, Policy, Reason, Risk, Support,
    Verdict,
};

use self::claims::Testimony;
use self::follow_up::FollowUp;
use self::results::Tries;
use crate::risk::{Rules, Touched};

pub const MERGE_CONFLICT: &str = "merge_conflict";
pub const CRITERION_OPEN: &str = "criterion_open";
pub const FAILURE_UNMENDED: &str = "failure_unmended";
const CHECK_HANGS: &str = "check_hangs";
const FORBIDDEN_PATH: &str = "forbidden_path";
const NESTED_REPOSITORY: &str = "nested_repository";
const LARGE_DIFF_LINES: u64 = 2000;
/// Findings of one rule beyond this many add nothing for a reader.
const MAX_FINDINGS: usize = 200;

/// What the static rules made of the change.
#[derive(Default)]
pub struct Reading {
    pub findings: Vec<Finding>,
    /// Files whose content was compared, so that the findings say all there is to say of them.
    pub understood: BTreeSet<String>,
    pub unsupported: BTreeSet<String>,
    /// Too much to read in all, so not even searched for credentials.
    pub unread: BTreeSet<String>,
    pub added_tests: Vec<String>,
    /// Those of them that cannot fail, and so are evidence of nothing.
    pub hollow_tests: Vec<String>,
    /// Patterns of the policy that match no file.
    pub unmatched: Vec<String>,
    /// The target has tests that the change alters.
    pub alters_tests: bool,
    pub alters_source: bool,
}

#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub target: &'a str,
    /// Empty for work that no agent did.
    pub objective: &'a str,
    pub policy: &'a Policy,
    pub rules: &'a Rules,
    pub conflicts: &'a [String],
    pub files: &'a [Touched],
    /// Files that the checkpoint passed over for their size.
    pub left_out: &'a [String],
    pub reading: &'a Reading,
    /// Only the static rules were asked for, so that no check has run is no objection.
    pub rules_only: bool,
    pub checks: &'a [CheckRun],
    pub tries: &'a [Tries],
    pub cross: CrossChecks,
    pub criteria: &'a [String],
    pub testimony: &'a Testimony,
}

impl Evidence<'_> {
    /// Whether it must go back whatever any check might show.
    fn is_rejected_unrun(&self) -> bool {
        !self.conflicts.is_empty()
            || self.reading.findings.iter().any(|finding| finding.rejects)
            || self.files.iter().flat_map(Touched::paths).any(|path| self.rules.forbids(path))
    }

    fn pending_cross_checks(&self) -> impl Iterator<Item = FollowUp> {
        let (reading, policy) = (self.reading, &self.policy.evidence);
        let possible = policy.cross_check && policy.follow_up && !self.tries.is_empty();
        let target_tests = reading.alters_tests && self.cross.target_tests_pass.is_none();
        let new_tests = reading.alters_source && !reading.added_tests.is_empty() && self.cross.new_tests_fail.is_none();
        [(target_tests, FollowUp::TargetTests), (new_tests, FollowUp::NewTests)]
            .into_iter()
            .filter_map(move |(due, it)| (due && possible).then_some(it))
    }
}

/// The verdict, but for what it is about and how it was reached.
pub fn decide(evidence: &Evidence) -> Verdict {
    let (claims, criteria) = (claims::claims(evidence), coverage::criteria(evidence));
    let doubt = doubt::doubt(evidence, &claims, &criteria);
    let (checks, is_final) = (evidence.checks.into(), !evidence.policy.evidence.allow_override);
    let mut out =
        Judge(Verdict { claims, criteria, doubt, checks, cross: evidence.cross, is_final, ..Verdict::default() });

    out.weigh_form(evidence);
    if evidence.conflicts.is_empty() {
        evidence.checks.iter().for_each(|check| out.weigh_check(check, evidence));
    }
    if !evidence.rules_only && !evidence.checks.iter().any(|check| check.kind == CheckKind::Check) {
        let detail = "Nothing was run to show that the change works. `reeve init` proposes checks.";
        out.object("no_checks", Decision::NeedsApproval, "No checks are configured", detail);
    }
    out.weigh_risk(evidence);
    out.weigh_the_rest(evidence);

    let mut verdict = out.0;
    verdict.reasons.sort_by_key(|reason| reason.decision);
    verdict.decision = verdict.reasons.first().map_or(Decision::Commit, |reason| reason.decision);
    verdict
}

/// Whether the agent could answer the objections by editing files. It cannot word the commit.
pub fn agent_can_repair(verdict: &Verdict) -> bool {
    verdict.reasons.iter().any(is_for_the_agent) || verdict.findings.iter().any(|it| it.rule == FAILURE_UNMENDED)
}

pub fn is_for_the_agent(reason: &Reason) -> bool {
    (reason.decision == Decision::Reject && !is_about_message(reason))
        || [CRITERION_OPEN, CHECK_HANGS].iter().any(|key| reason.key.starts_with(key))
}

/// Whether another commit message could answer this objection.
pub fn is_about_message(reason: &Reason) -> bool {
    reason.key.starts_with("hook_failed:") && reason.key.ends_with("-msg")
}

struct Judge(Verdict);

impl Judge {
    fn object(&mut self, key: &str, decision: Decision, title: impl Into<String>, detail: impl Into<String>) {
        self.0.reasons.push(Reason { key: key.into(), decision, title: title.into(), detail: detail.into() });
    }

    /// One objection, and a finding for each of its paths. Nothing, if there are none.
    fn object_to<'a>(
        &mut self,
        paths: impl Iterator<Item = &'a str> + Clone,
        rule: &str,
        decision: Decision,
        title: &str,
        message: &str,
    ) {
        if paths.clone().next().is_some() {
            self.object(rule, decision, title, format!("{}. {message}", some_of(paths.clone())));
            let (rule, message, rejects) = (rule.to_owned(), message.to_owned(), decision == Decision::Reject);
            let finding = Finding { rule, message, rejects, ..Finding::default() };
            self.0
                .findings
                .extend(paths.take(MAX_FINDINGS).map(|path| Finding { path: Some(path.into()), ..finding.clone() }));
        }
    }

    fn weigh_form(&mut self, evidence: &Evidence) {
        use Decision::*;
        let Evidence { target, files, rules, reading, .. } = *evidence;
        let (title, message) = (format!("It conflicts with {target}"), format!("{target} changed the same lines."));
        self.object_to(evidence.conflicts.iter().map(String::as_str), MERGE_CONFLICT, Reject, &title, &message);
        let forbidden = files.iter().flat_map(Touched::paths).filter(|path| rules.forbids(path));
        self.object_to(
            forbidden,
            FORBIDDEN_PATH,
            Reject,
            "It touches a forbidden path",
            "The workspace's policy forbids changes here.",
        );
        if files.iter().all(|file| file.path != ".gitmodules") {
            let nested = files.iter().filter(|file| file.new_repository).map(|file| file.path.as_str());
            let message = "Only a pointer would land, and none of its files. Remove the `.git` folder there.";
            self.object_to(nested, NESTED_REPOSITORY, Reject, "It holds another git repository", message);
        }
        let message = "It is over `max_file_size`, so it is only in the worktree and would not land.";
        self.object_to(
            evidence.left_out.iter().map(String::as_str),
            "files_left_out",
            NeedsApproval,
            "Some new files are left out",
            message,
        );
        let message = "The change is too large for the rules to read in full.";
        self.object_to(
            reading.unread.iter().map(String::as_str),
            "files_unread",
            NeedsApproval,
            "Some files were not read",
            message,
        );

        let mut rejecting = BTreeMap::<_, Vec<_>>::new();
        reading
            .findings
            .iter()
            .filter(|finding| finding.rejects)
            .for_each(|finding| rejecting.entry(&finding.rule).or_default().push(finding));
        for (rule, findings) in rejecting {
            let places: Vec<_> = findings.iter().map(|finding| place(finding)).collect();
            let title = if rule == "secret" {
                "It holds a credential".into()
            } else {
                format!("It has {}", rule.replace('_', " "))
            };
            self.object(rule, Reject, title, some_of(places.iter().map(String::as_str)));
        }
        self.0.findings.extend(reading.findings.iter().cloned());
        if !reading.unsupported.is_empty() {
            let files = some_of(reading.unsupported.iter().map(String::as_str));
            self.0.notes.push(format!(
                "Unsupported language or syntax in {files}: only the path rules and the checks apply there."
            ));
        }
    }

    fn weigh_check(&mut self, check: &CheckRun, evidence: &Evidence) {
        use {CheckKind::*, CheckStatus::*, Decision::*};
        let (name, target) = (&check.name, evidence.target);
        let tries = evidence.tries.iter().find(|tries| check.kind == Check && tries.name == *name);
        let passes_on_target = tries.is_some_and(|tries| tries.target.iter().any(results::Attempt::passed));
        let (rule, decision, title) = match (check.kind, check.status) {
            (Check, Passed) if tries.is_some_and(|tries| tries.lacks_report() && tries.target_has_report()) => {
                ("check_no_result", NeedsMoreInfo, format!("Check {name} left no report, as it does on {target}"))
            }
            (Check, Flaky) if tries.is_some_and(|tries| tries.assess(&evidence.rules.quarantine).excused) => {
                return self.0.notes.push(format!("Check {name} failed only in a way that is known to be flaky."));
            }
            (_, Passed | Skipped | Deferred) | (Setup | Hook, NotRun | Pending) | (Teardown, _) => return,
            (Setup, Failed) => ("setup_failed", Reject, "Set-up fails with this change".into()),
            (Setup, _) => ("setup_no_result", NeedsMoreInfo, "Set-up does not finish, so nothing was checked".into()),
            (Hook, _) => ("hook_failed", Reject, format!("The {name} hook refused the commit")),
            (Check, Flaky) => ("check_flaky", NeedsApproval, format!("Check {name} is flaky with this change")),
            (Check, FailingOnTarget) if !check.required => {
                ("check_failing_on_target", NeedsApproval, format!("Check {name} fails on {target} too"))
            }
            (Check, Failed | FailingOnTarget) => ("check_failed", Reject, format!("Check {name} fails")),
            (Check, TimedOut) if passes_on_target => {
                (CHECK_HANGS, NeedsMoreInfo, format!("Check {name} ran out of time, as it does not on {target}"))
            }
            (Check, TimedOut) => ("check_no_result", NeedsMoreInfo, format!("Check {name} ran out of time")),
            (Check, Pending | Running | NotRun) => {
                ("check_no_result", NeedsMoreInfo, format!("Check {name} did not run"))
            }
        };
        let exit = check.exit_code.map_or_else(|| "did not finish".into(), |code| format!("exited with {code}"));
        let failures = check.tests.iter().flat_map(|tests| &tests.failures);
        let new: Vec<_> = failures.filter(|it| it.kind == FailureKind::New).map(|it| it.name.as_str()).collect();
        let newly =
            if new.is_empty() { String::new() } else { format!(" Newly failing: {}.", some_of(new.into_iter())) };
        let hint = check.hint.as_ref().map(|hint| format!(" {hint}")).unwrap_or_default();
        let detail = format!("`{}` {exit}.{newly}{hint}", check.run);
        let (message, rejects) = (format!("{title}: {detail}"), decision == Reject);
        self.0.findings.push(Finding { rule: rule.into(), message, rejects, ..Finding::default() });
        self.object(&format!("{rule}:{name}"), decision, title, detail);
        let is_old = check.status == FailingOnTarget && !check.required;
        if let Some(message) = tries.filter(|_| is_old).and_then(|it| unmended::cause(it, evidence.objective, target)) {
            self.0.findings.push(Finding { rule: FAILURE_UNMENDED.into(), message, ..Finding::default() });
        }
    }

    fn weigh_risk(&mut self, evidence: &Evidence) {
        let (Evidence { files, rules, reading, .. }, ceiling) = (*evidence, evidence.policy.max_risk);
        let found = reading
            .findings
            .iter()
            .filter_map(|it| Some((it.risk?, format!("{} ({})", it.message.trim_end_matches('.'), place(it)))));
        let mut causes: Vec<_> = found.collect();
        let mut listed = 0;
        for file in files {
            let class = rules.classify(file, reading.understood.contains(&file.path));
            let message = format!("It changes {}", class.what);
            if class.risk > Risk::L1 && listed < MAX_FINDINGS {
                let (rule, path, risk) = (class.rule.into(), Some(file.path.clone()), Some(class.risk));
                self.0.findings.push(Finding {
                    rule,
                    path,
                    risk,
                    message: format!("{message}."),
                    ..Finding::default()
                });
                listed += 1;
            }
            causes.push((class.risk, message));
        }
        if files.iter().map(|file| u64::from(file.added) + u64::from(file.removed)).sum::<u64>() > LARGE_DIFF_LINES {
            causes.push((Risk::L2, "It changes more than 2,000 lines".into()));
        }
        let target = evidence.target;
        let unproven = (evidence.cross.target_tests_pass == Some(false)).then(|| {
            let cause = format!("The tests as {target} has them fail on the new source");
            ("target_tests_fail", Risk::L2, cause, ", so the checks pass only by the edits to tests")
        });
        let skipped = evidence.tries.iter().filter_map(|tries| {
            let cause =
                format!("Check {} skips tests that run on {target}: {} fewer ran", tries.name, tries.newly_skipped()?);
            Some(("tests_not_run", Risk::L3, cause, ""))
        });
        for (rule, risk, cause, more) in unproven.into_iter().chain(skipped) {
            let message = format!("{cause}{more}.");
            self.0.findings.push(Finding { rule: rule.into(), risk: Some(risk), message, ..Finding::default() });
            causes.push((risk, cause));
        }
        let risk = causes.iter().map(|(risk, _)| *risk).max().unwrap_or(Risk::L0);
        causes.retain(|(risk, _)| *risk > ceiling || *risk == Risk::L4);
        causes.sort_by(|a, b| b.cmp(a));
        causes.dedup();
        let more = (causes.len() > 3).then(|| format!("And {} more.", causes.len() - 3));
        let detail =
            causes.iter().take(3).map(|(_, cause)| format!("{cause}.")).chain(more).collect::<Vec<_>>().join(" ");
        self.0.risk = risk;
        if risk == Risk::L4 {
            self.object("risk:L4", Decision::SandboxOnly, "It changes what governs agents", detail);
        } else if risk > ceiling {
            self.object(
                &format!("risk:{risk}"),
                Decision::NeedsApproval,
                format!("Risk {risk} is above your {ceiling} ceiling"),
                detail,
            );
        }
    }

    fn weigh_the_rest(&mut self, evidence: &Evidence) {
        let Verdict { criteria, claims, doubt, .. } = self.0.clone();
        for (number, open) in (1..).zip(criteria).filter(|(_, criterion)| criterion.evidence.is_empty()) {
            self.object(
                &format!("{CRITERION_OPEN}:{number}"),
                Decision::NeedsMoreInfo,
                "An acceptance criterion has no evidence",
                open.text,
            );
        }
        let contradicted = claims.iter().filter(|claim| claim.support == Support::Contradicted);
        let contradicted: Vec<_> =
            contradicted.map(|claim| format!("It says: {}. Measured: {}.", claim.claimed, claim.measured)).collect();
        if let Some(first) = contradicted.first() {
            self.object(
                "claim_contradicted",
                Decision::NeedsApproval,
                "The agent's report contradicts the evidence",
                first,
            );
            let finding = |message| Finding { rule: "claim_contradicted".into(), message, ..Finding::default() };
            self.0.findings.extend(contradicted.into_iter().map(finding));
        }
        // What is doubtful for want of a result has an objection of its own, which a person would be shown twice.
        let is_told = self.0.reasons.iter().any(|reason| {
            reason.decision <= Decision::NeedsMoreInfo
                || reason.key.starts_with("check_flaky")
                || reason.key == "claim_contradicted"
        });
        if doubt.score > doubt.threshold && !is_told && !evidence.rules_only {
            let detail = doubt.parts.iter().map(|part| format!("{}.", part.detail)).collect::<Vec<_>>().join(" ");
            self.object("doubt", Decision::NeedsApproval, format!("Doubt of {} remains", doubt.score), detail);
        }
    }
}

fn place(finding: &Finding) -> String {
    format!(
        "{}{}",
        finding.path.as_deref().unwrap_or_default(),
        finding.line.map(|line| format!(":{line}")).unwrap_or_default()
    )
}

/// "a, b, c and 4 more".
pub fn some_of<'a>(mut items: impl Iterator<Item = &'a str>) -> String {
    let first = items.by_ref().take(3).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}
