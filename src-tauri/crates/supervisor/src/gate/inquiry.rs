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
    /// Those that are due, each with its `tries`.
    pub checks: Vec<Planned>,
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
            objective: subject.operation.map_or("", |operation| &operation.objective),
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
        let (site, checks) = (&self.case.site, self.checks.clone());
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
                FollowUp::TargetTests => (Action::TargetTests, None, self.try_target_tests().await?),
                FollowUp::NewTests => (Action::NewTests, None, self.try_new_tests().await?),
            };
            self.note(action, index.map(|index| checks[index].check.name.clone()), outcome, since);
            self.runs.tell();
        }
        Ok(())
    }

    /// Says what it showed.
    async fn try_target_tests(&mut self) -> Result<String> {
        let (site, target) = (&self.case.site, &self.case.site.target);
        // One that runs a new test by name has nothing to run on the target's tests.
        let is_new =
            |it: &Planned| it.required && self.read.new_test_files.iter().any(|path| names(&it.check.run, path));
        let counted: Vec<_> = test_checks(&self.checks).filter(|index| !is_new(&self.checks[*index])).collect();
        if counted.is_empty() {
            self.read.reading.alters_tests = false;
            return Ok(format!("No check runs the tests of {target}"));
        }
        self.case.doing("Running", &format!("the tests of {target} on the new source"));
        let tree = self.read.with_target_tests(site, &self.tree).await?;
        // Twice, so that one flake does not accuse it.
        let pass = tree == self.tree
            || self.tests_pass(&tree, &counted, true).await? == Some(true)
            || self.tests_pass(&tree, &counted, false).await? == Some(true);
        self.cross.target_tests_pass = Some(pass);
        Ok(format!("The tests of {target} {} on the new source", if pass { "pass" } else { "fail" }))
    }

    async fn try_new_tests(&mut self) -> Result<String> {
        self.case.doing("Running", "the new tests on the old source");
        let (tree, counted) = (self.read.with_new_tests(&self.case.site).await?, test_checks(&self.checks));
        let pass = self.tests_pass(&tree, &counted.collect::<Vec<_>>(), true).await?;
        self.cross.new_tests_fail = pass.map(|pass| !pass);
        // So that it is not tried for ever.
        self.read.reading.alters_source = pass.is_some();
        Ok(String::from(match pass {
            Some(false) => "The new tests fail without the change, as they should",
            Some(true) => "The new tests pass without the change too",
            None => "The new tests could not be run without the change",
        }))
    }

    /// Of the checks with these indices. `None` if set-up kept them from running.
    async fn tests_pass(&self, tree: &Oid, counted: &[usize], first_try: bool) -> Result<Option<bool>> {
        let (site, checks, Some(last)) = (&self.case.site, &self.checks, counted.last()) else { return Ok(None) };
        let is_clean = |attempt: &Attempt| attempt.is_clean(&self.rules.quarantine);
        let mut known = counted.iter().map(|index| site.recall(tree, &checks[*index], true));
        if known.all(|attempts| attempts.is_ok_and(|attempts| attempts.iter().any(is_clean))) {
            return Ok(Some(true));
        }
        let attempts = site.attempt(tree, &checks[..=*last], first_try).await?.attempts();
        let ran = attempts.iter().all(|attempt| attempt.status != CheckStatus::NotRun);
        Ok(ran.then(|| counted.iter().all(|index| is_clean(&attempts[*index]))))
    }
}

/// A linter may well object to a mixed tree, so only the checks that look like tests count, if any do.
fn test_checks(checks: &[Planned]) -> impl Iterator<Item = usize> {
    let is_test = |it: &Planned| {
        SAYS_TEST.iter().any(|word| format!("{} {}", it.check.name, it.check.run).to_lowercase().contains(word))
    };
    (0..checks.len()).filter(move |index| is_test(&checks[*index]) || !checks.iter().any(is_test))
}

/// Whether a command picks this file out: by its path, as a dotted module, or by its stem after an option for that.
fn names(command: &str, path: &str) -> bool {
    let bare = path.rsplit_once('.').map_or(path, |(bare, _)| bare);
    let (module, stem) = (bare.replace('/', "."), bare.rsplit('/').next().unwrap_or(bare));
    let words = command.split(|letter: char| letter.is_whitespace() || "\"';&|()=:#".contains(letter));
    let words: Vec<_> = words.map(|word| word.trim_start_matches("./")).filter(|word| !word.is_empty()).collect();
    words.windows(2).any(|pair| {
        let is_picked = ["--test", "--tests", "-Dtest", "unittest", "-m"].contains(&pair[0]);
        let is_within =
            |name: &str| pair[1].strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        pair[1] == path || (is_picked && (is_within(&module) || pair[1] == stem))
    }) || words.first() == Some(&path)
}
