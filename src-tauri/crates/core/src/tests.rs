use reeve_contracts::*;

use crate::gate::{Evidence, agent_can_repair, decide};
use crate::risk::{Rules, Touched};
use crate::{landing, naming, operation};

pub fn file(path: &str) -> Touched {
    Touched {
        path: path.into(),
        old_path: None,
        deleted: false,
        rewritten: false,
        new_repository: false,
        added: 1,
        removed: 0,
    }
}

fn check(status: CheckStatus) -> CheckRun {
    CheckRun { name: "test".into(), run: "make test".into(), status, ..CheckRun::default() }
}

fn rules() -> Rules {
    Rules::new(
        &Policy { protected: vec!["billing/".into()], forbidden: vec!["vendor/**".into()], ..Policy::default() },
        &["tools/hooks".into()],
    )
    .unwrap()
}

fn judge_under(max_risk: Risk, path: &str, checks: &[CheckRun], conflicts: &[String]) -> Verdict {
    decide(&Evidence {
        target: "main",
        objective: "",
        policy: &Policy { max_risk, ..Policy::default() },
        rules: &rules(),
        conflicts,
        files: &[file(path)],
        left_out: &[],
        reading: &Default::default(),
        rules_only: false,
        checks,
        tries: &[],
        cross: CrossChecks::default(),
        criteria: &[],
        testimony: &Default::default(),
    })
}

fn judge(path: &str, checks: &[CheckRun], conflicts: &[String]) -> Verdict {
    judge_under(Risk::L1, path, checks, conflicts)
}

fn verdict(judged: Verdict, checkpoint: &str) -> Verdict {
    Verdict { checkpoint: checkpoint.into(), ..judged }
}

#[test]
fn only_a_passed_check_leads_to_commit() {
    use {CheckStatus::*, Decision::*};
    let expected = [
        (Passed, Commit),
        (Failed, Reject),
        (Flaky, NeedsApproval),
        (FailingOnTarget, NeedsApproval),
        (TimedOut, NeedsMoreInfo),
        (NotRun, NeedsMoreInfo),
        (Pending, NeedsMoreInfo),
        (Running, NeedsMoreInfo),
    ];
    for (status, decision) in expected {
        assert_eq!(judge("src/a.rs", &[check(status)], &[]).decision, decision, "{status}");
    }
    assert_eq!(judge("README.md", &[], &[]).decision, NeedsApproval);
    assert_eq!(judge("src/a.rs", &[CheckRun { required: true, ..check(FailingOnTarget) }], &[]).decision, Reject);
}

#[test]
fn the_strictest_reason_decides_and_every_reason_is_listed() {
    let judged = judge(".reeve/config.toml", &[check(CheckStatus::Failed)], &[]);
    let keys: Vec<_> = judged.reasons.iter().map(|reason| reason.key.as_str()).collect();
    assert_eq!((judged.decision, keys), (Decision::Reject, vec!["check_failed:test", "risk:L4"]));
    assert!(agent_can_repair(&judged));
    assert_eq!(judge("vendor/lib/a.c", &[check(CheckStatus::Passed)], &[]).decision, Decision::Reject);
}

#[test]
fn no_ceiling_lets_a_policy_change_through() {
    assert_eq!(
        judge_under(Risk::L4, ".husky/pre-commit", &[check(CheckStatus::Passed)], &[]).decision,
        Decision::SandboxOnly
    );
}

#[test]
fn risk_follows_what_a_file_is_and_where_it_came_from() {
    let moved = |from: &str, to: &str| Touched { old_path: Some(from.into()), ..file(to) };
    let expected = [
        (file("docs/guide.md"), Risk::L0),
        (file("src/latest.rs"), Risk::L1),
        (file("tests/test_new.py"), Risk::L1),
        (moved("tests/test_a.py", "tests/a.off"), Risk::L2),
        (file("tools/hooks/post-commit"), Risk::L4),
        (Touched { rewritten: true, ..file("src/a.test.ts") }, Risk::L2),
        (file("web/package.json"), Risk::L2),
        (Touched { deleted: true, ..file("tests/test_a.py") }, Risk::L3),
        (moved("tests/a.py", "old/a.py"), Risk::L3),
        (moved("billing/a.py", "src/a.py"), Risk::L3),
        (file("pkg/claude.md"), Risk::L3),
        (file(".github/workflows/ci.yml"), Risk::L3),
        (file("app/.claude/settings.local.json"), Risk::L4),
        (file(".opencode/plugin/x.js"), Risk::L4),
    ];
    let rules = rules();
    for (file, risk) in expected {
        assert_eq!(rules.classify(&file, false).risk, risk, "{}", file.path);
    }
}

#[test]
fn consent_covers_the_checkpoint_and_the_objections_that_were_seen() {
    let reasons = vec!["risk:L2".into()];
    let consent =
        Consent { checkpoint: "one".into(), onto: None, reasons, override_reason: None, by: "cli".into(), at: 0 };
    let on = |status, checkpoint| verdict(judge("Cargo.toml", &[check(status)], &[]), checkpoint);
    assert!(landing::covers(&consent, &on(CheckStatus::Passed, "one")));
    assert!(!landing::covers(&consent, &on(CheckStatus::Passed, "two")));
    assert!(!landing::covers(&consent, &on(CheckStatus::FailingOnTarget, "one")));
}

#[test]
fn a_conflict_is_sent_back_and_cannot_be_overridden() {
    let conflicted = verdict(judge("a.rs", &[check(CheckStatus::NotRun)], &["a.rs".into()]), "one");
    assert!(landing::may_consent(&conflicted, true, true).is_err());
    assert!(agent_can_repair(&conflicted));

    let both = verdict(judge(".mcp.json", &[check(CheckStatus::Failed)], &[]), "one");
    let allowed = [(false, false), (true, false), (false, true), (true, true)]
        .map(|(overriding, promoting)| landing::may_consent(&both, overriding, promoting).is_ok());
    assert_eq!(allowed, [false, false, false, true]);
}

fn started(id: &str) -> Event {
    let instance = Instance { id: id.into(), ..Instance::default() };
    Event::InstanceStarted { instance }
}

#[test]
fn repeated_usage_counts_once_and_an_unknown_cost_is_not_zero() {
    let spent = |id: &str, cost_usd| {
        let usage = Usage { input_tokens: 140, cached_tokens: 40, output_tokens: 20, cost_usd, estimated_usd: None };
        Event::InstanceProgressed { instance: id.into(), usage, session: None }
    };
    let ended = Event::InstanceEnded { instance: "a".into(), status: InstanceStatus::Completed };
    let mut record = Operation::default();
    for event in [started("a"), spent("a", Some(0.5)), spent("a", Some(0.5)), ended, started("b")] {
        operation::apply(&mut record, &event, 0).unwrap();
    }
    assert_eq!((record.usage.input_tokens, record.usage.cost_usd), (140, Some(0.5)));
    operation::apply(&mut record, &spent("b", None), 0).unwrap();
    assert_eq!((record.usage.input_tokens, record.usage.cost_usd), (280, None));
}

#[test]
fn a_worktree_never_has_two_agents_and_only_a_landing_lands() {
    let mut record = Operation::default();
    operation::apply(&mut record, &started("a"), 0).unwrap();
    for illegal in [
        started("b"),
        Event::Landed { commit: "c".into() },
        Event::StatusChanged { status: Status::Landed, failure: None },
    ] {
        assert_eq!(operation::apply(&mut record, &illegal, 0).unwrap_err().code, ErrorCode::WrongState);
    }
}

#[test]
fn any_objective_gives_a_title_a_branch_and_a_message() {
    let objective = "\u{feff}# Fix the “fare” bug\r\n\r\nIt rounds down.\r\n";
    assert_eq!(naming::commit_message(objective), "Fix the “fare” bug\n\nIt rounds down.");
    assert_eq!(naming::slug(&naming::title(objective), "0123456789ab"), "fix-the-fare-bug-012345");
    assert_eq!(naming::slug("报告 ../@{", "0123456789ab"), "012345");
    assert_eq!(naming::title("#12 crashes"), "#12 crashes");

    let long = "word ".repeat(30);
    assert!(naming::title(&long).ends_with("word…") && naming::title(&long).chars().count() <= 72);
    assert!(naming::commit_message(&long).ends_with(long.trim()));
}
