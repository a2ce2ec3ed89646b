//! The gate's decision. Every input is something that the supervisor measured.

use reeve_contracts::{CheckKind, CheckRun, CheckStatus, Decision, Finding, Reason, Risk};

use crate::risk::{Rules, Touched};

pub const MERGE_CONFLICT: &str = "merge_conflict";
const FORBIDDEN_PATH: &str = "forbidden_path";
const NESTED_REPOSITORY: &str = "nested_repository";
const LARGE_DIFF_LINES: u64 = 2000;
/// Findings of one rule beyond this many add nothing for a reader.
const MAX_FINDINGS: usize = 200;

pub struct Evidence<'a> {
    pub target: &'a str,
    pub conflicts: &'a [String],
    pub files: &'a [Touched],
    pub checks: &'a [CheckRun],
    /// Files that the checkpoint passed over for their size.
    pub left_out: &'a [String],
}

pub struct Judgement {
    pub decision: Decision,
    pub risk: Risk,
    pub reasons: Vec<Reason>,
    pub findings: Vec<Finding>,
}

pub fn decide(evidence: &Evidence, rules: &Rules, ceiling: Risk) -> Judgement {
    let mut out = Judgement { decision: Decision::Commit, risk: Risk::L0, reasons: Vec::new(), findings: Vec::new() };
    let target = evidence.target;

    if !evidence.conflicts.is_empty() {
        let conflicts = evidence.conflicts.iter().map(String::as_str);
        out.object(MERGE_CONFLICT, Decision::Reject, format!("It conflicts with {target}"), some_of(conflicts.clone()));
        out.find_all(MERGE_CONFLICT, conflicts, &format!("{target} changed the same lines."));
    }
    let forbidden = evidence.files.iter().flat_map(Touched::paths).filter(|path| rules.forbids(path));
    if forbidden.clone().next().is_some() {
        out.object(FORBIDDEN_PATH, Decision::Reject, "It touches a forbidden path".into(), some_of(forbidden.clone()));
        out.find_all(FORBIDDEN_PATH, forbidden, "The workspace's policy forbids changes here.");
    }
    // Only a pointer would land, and none of the files.
    let nested = evidence.files.iter().filter(|file| file.new_repository).map(|file| file.path.as_str());
    if nested.clone().next().is_some() && evidence.files.iter().all(|file| file.path != ".gitmodules") {
        let detail =
            format!("The files in {} would not land. Remove the `.git` folder there.", some_of(nested.clone()));
        out.object(NESTED_REPOSITORY, Decision::Reject, "It holds another git repository".into(), detail);
        out.find_all(NESTED_REPOSITORY, nested, "This is a repository of its own, and no submodule.");
    }
    if !evidence.left_out.is_empty() {
        let paths = evidence.left_out.iter().map(String::as_str);
        let detail = format!("{} would not land, being over `max_file_size`.", some_of(paths.clone()));
        out.object("files_left_out", Decision::NeedsApproval, "Some new files are left out".into(), detail);
        out.find_all("files_left_out", paths, "It is too large for a checkpoint, and is only in the worktree.");
    }
    if evidence.conflicts.is_empty() {
        evidence.checks.iter().for_each(|check| out.weigh_check(check, target));
    }
    if !evidence.checks.iter().any(|check| check.kind == CheckKind::Check) {
        let detail = "Nothing was run to show that the change works. `reeve init` proposes checks.";
        out.object("no_checks", Decision::NeedsApproval, "No checks are configured".into(), detail.into());
    }
    out.weigh_risk(evidence.files, rules, ceiling);

    out.reasons.sort_by_key(|reason| reason.decision);
    out.decision = out.reasons.first().map_or(Decision::Commit, |reason| reason.decision);
    out
}

/// Whether the agent could mend a rejection by editing files. It can neither merge nor word the commit.
pub fn agent_can_repair(reasons: &[Reason]) -> bool {
    let repairable = |reason: &Reason| reason.decision == Decision::Reject && !is_about_message(reason);
    reasons.iter().any(repairable) && reasons.iter().all(|reason| reason.key != MERGE_CONFLICT)
}

/// Whether another commit message could answer this objection.
pub fn is_about_message(reason: &Reason) -> bool {
    reason.key.starts_with("hook_failed:") && reason.key.ends_with("-msg")
}

impl Judgement {
    fn object(&mut self, key: &str, decision: Decision, title: String, detail: String) {
        self.reasons.push(Reason { key: key.into(), decision, title, detail });
    }

    fn find_all<'a>(&mut self, rule: &str, paths: impl Iterator<Item = &'a str>, message: &str) {
        let finding =
            |path: &str| Finding { rule: rule.into(), path: Some(path.into()), line: None, message: message.into() };
        self.findings.extend(paths.take(MAX_FINDINGS).map(finding));
    }

    fn weigh_check(&mut self, check: &CheckRun, target: &str) {
        use {CheckKind::*, CheckStatus::*, Decision::*};
        let name = &check.name;
        let exit = check.exit_code.map_or_else(|| "did not finish".into(), |code| format!("exited with {code}"));
        let (rule, decision, title) = match (check.kind, check.status) {
            (_, Passed) | (Setup | Hook, NotRun | Pending) => return,
            (Setup, Failed) => ("setup_failed", Reject, "Set-up fails with this change".into()),
            (Setup, _) => ("setup_no_result", NeedsMoreInfo, "Set-up does not finish, so nothing was checked".into()),
            (Hook, _) => ("hook_failed", Reject, format!("The {name} hook refused the commit")),
            (Check, FailingOnTarget) if !check.required => {
                ("check_failing_on_target", NeedsApproval, format!("Check {name} fails on {target} too"))
            }
            (Check, Failed | FailingOnTarget) => ("check_failed", Reject, format!("Check {name} fails")),
            (Check, TimedOut) => ("check_no_result", NeedsMoreInfo, format!("Check {name} ran out of time")),
            (Check, Pending | Running | NotRun) => {
                ("check_no_result", NeedsMoreInfo, format!("Check {name} did not run"))
            }
        };
        let hint = check.hint.as_ref().map(|hint| format!(" {hint}")).unwrap_or_default();
        let detail = format!("`{}` {exit}.{hint}", check.run);
        self.findings.push(Finding {
            rule: rule.into(),
            path: None,
            line: None,
            message: format!("{title}: {detail}"),
        });
        self.object(&format!("{rule}:{name}"), decision, title, detail);
    }

    fn weigh_risk(&mut self, files: &[Touched], rules: &Rules, ceiling: Risk) {
        let mut causes = Vec::new();
        for file in files {
            let class = rules.classify(file);
            self.risk = self.risk.max(class.risk);
            if class.risk > Risk::L1 && self.findings.len() < MAX_FINDINGS {
                self.find_all(class.rule, [file.path.as_str()].into_iter(), &format!("It changes {}.", class.what));
            }
            causes.push((class.risk, class.what));
        }
        if files.iter().map(|file| u64::from(file.added) + u64::from(file.removed)).sum::<u64>() > LARGE_DIFF_LINES {
            self.risk = self.risk.max(Risk::L2);
            causes.push((Risk::L2, "more than 2,000 lines"));
        }
        causes.retain(|(risk, _)| *risk > ceiling || *risk == Risk::L4);
        causes.sort_by(|a, b| b.cmp(a));
        causes.dedup();
        let detail = format!("It changes {}.", some_of(causes.iter().map(|(_, what)| *what)));
        let key = format!("risk:{}", self.risk);
        if self.risk == Risk::L4 {
            self.object(&key, Decision::SandboxOnly, "It changes what governs agents".into(), detail);
        } else if self.risk > ceiling {
            self.object(
                &key,
                Decision::NeedsApproval,
                format!("Risk {} is above your {ceiling} ceiling", self.risk),
                detail,
            );
        }
    }
}

/// "a, b, c and 4 more".
pub fn some_of<'a>(mut items: impl Iterator<Item = &'a str>) -> String {
    let first = items.by_ref().take(3).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}
