//! The evidence loop: after the checks, whatever `core` says is the cheapest thing that could still settle it.

use std::time::Instant;

use reeve_contracts::{Action, CheckKind, CheckStatus, CrossChecks, EvidenceStep, Oid, Result, Verdict};
use reeve_core::gate::claims::Testimony;
use reeve_core::gate::follow_up::{self, FollowUp};
use reeve_core::gate::results::{Attempt, Tries};
use reeve_core::gate::{Evidence, decide};
use reeve_core::risk::Rules;

use super::Case;
use super::reading::Read;
use super::runs::{Planned, Runs};

const SAYS_TEST: &[&str] = &["test", "spec", "jest", "mocha", "tox"];

pub struct Inquiry<'a> {
    pub case: &'a Case<'a>,
    pub rules: Rules,
    pub conflicts: Vec<String>,
    pub tree: Oid,
    pub read: Read,
    pub testimony: Testimony,
    pub runs: Runs<'a>,
    pub tries: Vec<Tries>,
    pub cross: CrossChecks,
    pub steps: Vec<EvidenceStep>,
}

fn words(attempt: &Attempt) -> &'static str {
    match attempt.status {
        _ if attempt.passed() => "passes",
        _ if attempt.failed() => "fails",
        CheckStatus::TimedOut => "runs out of time",
        _ => "could not be run",
    }
}

impl Inquiry<'_> {
    fn evidence(&self) -> Evidence<'_> {
        let Case { site, subject, .. } = self.case;
        Evidence {
            target: &site.target,
            policy: &site.policy,
            rules: &self.rules,
            conflicts: &self.conflicts,
            files: &self.read.files,
            left_out: &subject.left_out,
            reading: &self.read.reading,
            rules_only: subject.rules_only,
            checks: &self.runs.list,
            tries: &self.tries,
            cross: self.cross,
            criteria: &subject.criteria,
            testimony: &self.testimony,
        }
    }

    pub fn verdict(&self) -> Verdict {
        Verdict { tree: self.tree.clone(), steps: self.steps.clone(), ..decide(&self.evidence()) }
    }

    /// Brings the checks' statuses up to date, and notes the doubt that is left.
    pub fn note(&mut self, action: Action, check: Option<String>, outcome: String, since: Instant) {
        for (index, tries) in
            self.runs.of(CheckKind::Check).into_iter().zip(&self.tries).filter(|(_, it)| !it.merged.is_empty())
        {
            let assessment = tries.assess(&self.rules.quarantine);
            (self.runs.list[index].status, self.runs.list[index].tests) = (assessment.status, assessment.tests);
        }
        let (doubt, duration_ms) = (decide(&self.evidence()).doubt.score, since.elapsed().as_millis() as u64);
        self.steps.push(EvidenceStep { action, check, outcome, doubt, duration_ms });
    }

    pub async fn follow_up(&mut self) -> Result<()> {
        let Case { site, checks, .. } = self.case;
        let target = &site.target;
        if let Some(index) = self.runs.failed_setup().filter(|_| site.policy.evidence.follow_up) {
            let (since, there) = (Instant::now(), site.attempt(&site.onto, &[], false).await?.failed_setup());
            if there == Some(index) {
                self.runs.set(index, CheckStatus::FailingOnTarget);
            }
            self.note(
                Action::TestTarget,
                None,
                format!("Set-up {} on {target}", if there.is_some() { "fails" } else { "works" }),
                since,
            );
        }
        while let Some(next) = follow_up::next(&self.evidence()) {
            let since = Instant::now();
            let (action, index, outcome) = match next {
                // With all that comes before it, since a test may need what an earlier check builds. Cold, so that
                // nothing of the warm checkout is taken for the change's doing.
                FollowUp::Rerun(index) => {
                    self.case.doing("Running again", &checks[index].check.name);
                    let attempt =
                        site.attempt(&self.tree, &checks[..=index], false).await?.attempts().pop().unwrap_or_default();
                    let outcome = format!("It {} on a second try", words(&attempt));
                    self.tries[index].merged.push(attempt);
                    (Action::Rerun, Some(index), outcome)
                }
                FollowUp::TestTarget(index) => {
                    self.case.doing(&format!("Trying on {target}"), &checks[index].check.name);
                    let attempts = site.attempt(&self.case.target_tree, &checks[..=index], false).await?.attempts();
                    let outcome = format!("It {} on {target}", attempts.last().map_or("", words));
                    self.tries.iter_mut().zip(attempts).for_each(|(tries, attempt)| tries.target.push(attempt));
                    (Action::TestTarget, Some(index), outcome)
                }
                FollowUp::TargetTests => {
                    self.case.doing("Running", &format!("the tests of {target} on the new source"));
                    let tree = self.read.with_target_tests(site, &self.tree).await?;
                    // Twice, so that one flake does not accuse it.
                    let pass = tree == self.tree
                        || self.tests_pass(&tree, true).await?
                        || self.tests_pass(&tree, false).await?;
                    self.cross.target_tests_pass = Some(pass);
                    (
                        Action::TargetTests,
                        None,
                        format!("The tests of {target} {} on the new source", if pass { "pass" } else { "fail" }),
                    )
                }
                FollowUp::NewTests => {
                    self.case.doing("Running", "the new tests on the old source");
                    let fail = !self.tests_pass(&self.read.with_new_tests(site).await?, true).await?;
                    self.cross.new_tests_fail = Some(fail);
                    (
                        Action::NewTests,
                        None,
                        format!(
                            "The new tests {}",
                            if fail {
                                "fail without the change, as they should"
                            } else {
                                "pass without the change too"
                            }
                        ),
                    )
                }
            };
            self.note(action, index.map(|index| checks[index].check.name.clone()), outcome, since);
            self.runs.tell();
        }
        Ok(())
    }

    /// A linter may well object to a mixed tree, so only the checks that look like tests count, if any do.
    async fn tests_pass(&self, tree: &Oid, first_try: bool) -> Result<bool> {
        let Case { site, checks, .. } = self.case;
        let is_test = |it: &Planned| {
            SAYS_TEST.iter().any(|word| format!("{} {}", it.check.name, it.check.run).to_lowercase().contains(word))
        };
        // One that runs a new test by name has nothing to run on the target's tests.
        let names_new = |it: &Planned| {
            let stems =
                self.read.new_test_files.iter().filter_map(|path| std::path::Path::new(path).file_stem()?.to_str());
            self.cross.target_tests_pass.is_none()
                && self.read.reading.alters_tests
                && stems.into_iter().any(|stem| it.required && it.check.run.contains(stem))
        };
        let counts = |it: &Planned| (is_test(it) || !checks.iter().any(is_test)) && !names_new(it);
        let Some(last) = checks.iter().rposition(counts) else { return Ok(true) };
        let is_clean = |attempt: &Attempt| attempt.is_clean(&self.rules.quarantine);
        let mut known = checks.iter().filter(|it| counts(it)).map(|it| site.recall(tree, it, true));
        if known.all(|attempts| attempts.is_ok_and(|attempts| attempts.iter().any(is_clean))) {
            return Ok(true);
        }
        let attempts = site.attempt(tree, &checks[..=last], first_try).await?.attempts();
        Ok(checks.iter().zip(attempts).all(|(planned, attempt)| !counts(planned) || is_clean(&attempt)))
    }
}
