//! Giving a change to the static rules, and making the trees that mix its tests and source with the target's.

use std::collections::{BTreeSet, HashMap, HashSet};

use reeve_contracts::{Blob, Finding, Oid, Policy, Result, Verdict};
use reeve_core::gate::{Evidence, Reading, decide};
use reeve_core::risk::{Rules, Touched, matcher};
use reeve_verifiers::{
    Check, Context, Effect, FileChange, MAX_TEXT_BYTES, Report, Side, TASK_FILES, inspect, is_test_file, splice_tests,
    tests_worth_reading,
};

use super::runs::Planned;
use super::site::Site;
use crate::basics::{blocking, now};
use crate::git::diff::RawChange;

/// Of all the files of one change together.
const MAX_READ_BYTES: u64 = 64 << 20;

pub struct Read {
    pub reading: Reading,
    pub files: Vec<Touched>,
    pub paths: Vec<String>,
    /// Test files that the target lacks.
    pub new_test_files: Vec<String>,
    changes: Vec<RawChange>,
    test_files: BTreeSet<String>,
    /// Rust source with tests in it: its path, and its text before and after.
    inline: Vec<(String, String, String)>,
}

fn reading(report: &Report) -> Reading {
    let finding = |found: &reeve_verifiers::Finding| Finding {
        rule: found.rule.into(),
        path: Some(found.path.clone()),
        line: found.line,
        side: found.line.map(|_| if found.is_gone { reeve_contracts::Side::Old } else { reeve_contracts::Side::New }),
        message: found.message.clone(),
        evidence: Some(found.evidence.clone()).filter(|code| !code.is_empty()),
        risk: if let Effect::Risk(risk) = found.effect { Some(risk) } else { None },
        rejects: found.effect == Effect::Reject,
    };
    Reading {
        findings: report.findings.iter().map(finding).collect(),
        understood: report.understood.clone(),
        unsupported: report.unsupported.clone(),
        added_tests: report.added_tests.iter().map(|test| test.name.clone()).collect(),
        hollow_tests: report.added_tests.iter().filter(|test| test.is_hollow).map(|test| test.name.clone()).collect(),
        ..Reading::default()
    }
}

/// Whether the text before has a line that the text after lacks.
fn loses_lines(before: &str, after: &str) -> bool {
    let kept: HashSet<_> = after.lines().map(str::trim).collect();
    before.lines().any(|line| !kept.contains(line.trim()))
}

impl Read {
    pub async fn of(site: &Site, tree: &Oid, checks: &[Planned], scope: &[String]) -> Result<Self> {
        let Site { repo, policy, onto, .. } = site;
        let (changes, entries) = tokio::try_join!(repo.changes(onto, tree, true), repo.entries(tree))?;
        let (paths, changed): (Vec<_>, Vec<_>) =
            (entries.keys().cloned().collect(), changes.iter().map(RawChange::path_text).collect());
        let tests = tests_worth_reading(&paths, &changed);
        let is_file = |blob: &&Blob| blob.mode != "160000";
        let sides =
            changes.iter().flat_map(|change| change.new.iter().chain(&change.old)).filter(is_file).map(|blob| &blob.id);
        let tasks: Vec<_> = TASK_FILES.iter().map(|name| name.to_string()).collect();
        let wanted: Vec<_> = sides.chain(tasks.iter().chain(&tests).filter_map(|path| entries.get(path))).collect();
        let blobs = repo.blobs(&wanted, MAX_TEXT_BYTES as u64, MAX_READ_BYTES).await?;

        let mut unread = BTreeSet::new();
        let mut side = |path: &str, blob: &Option<Blob>| match blob.as_ref().map(|blob| blobs.get(&blob.id)) {
            None => Side::Absent,
            Some(Some(Ok(bytes))) => Side::from_bytes(bytes),
            Some(Some(Err(bytes))) => {
                unread.extend((*bytes <= MAX_TEXT_BYTES as u64).then(|| path.to_owned()));
                Side::Opaque { bytes: *bytes }
            }
            Some(None) => Side::Opaque { bytes: 0 },
        };
        let files: Vec<_> = changes.iter().map(RawChange::touched).collect();
        let compared = files.iter().zip(&changes).map(|(file, change)| FileChange {
            path: file.path.clone(),
            old_path: file.old_path.clone(),
            old: side(&file.path, &change.old),
            new: side(&file.path, &change.new),
        });
        let compared: Vec<_> = compared.collect();
        let text = |path: String| {
            let text = String::from_utf8_lossy(blobs.get(entries.get(&path)?)?.as_ref().ok()?).into_owned();
            Some((path, text))
        };
        let context = Context {
            checks: checks.iter().map(|it| Check { name: it.check.name.clone(), run: it.check.run.clone() }).collect(),
            secret_paths: policy.evidence.allow_secrets.clone(),
            secret_values: policy.evidence.allow_secrets.clone(),
            scope: scope.into(),
            tests: tests.into_iter().filter_map(text).collect(),
            tasks: tasks.into_iter().filter_map(text).collect(),
        };
        let (report, compared) = blocking(move || Ok((inspect(&compared, &context), compared))).await?;

        let inline =
            compared.into_iter().filter(|it| report.inline_test_files.contains(&it.path) && it.old_path.is_none());
        let inline = inline.filter_map(|it| {
            if let (Side::Whole(old), Side::Whole(new)) = (it.old, it.new) { Some((it.path, old, new)) } else { None }
        });
        let inline: Vec<_> = inline.collect();
        let added =
            changes.iter().filter(|change| change.old.is_none() || change.old_path.is_some()).map(RawChange::path_text);
        let new_test_files: Vec<_> = added.filter(|path| report.test_files.contains(path)).collect();
        let target_has_tests = report.test_files.len() > new_test_files.len()
            || paths.iter().any(|path| is_test_file(path) && !new_test_files.contains(path));
        let alters_inline =
            inline.iter().any(|(_, old, new)| splice_tests(old, new).is_some_and(|mixed| loses_lines(old, &mixed)));
        let is_source = |path: &String| match inline.iter().find(|(known, ..)| known == path) {
            Some((_, old, new)) => splice_tests(old, "") != splice_tests(new, ""),
            None => !report.test_files.contains(path),
        };
        let matches_nothing =
            |pattern: &&String| matcher([pattern]).is_ok_and(|set| !paths.iter().any(|path| set.is_match(path)));
        let of_checks = policy.checks.iter().flat_map(|check| &check.paths).filter(|path| !path.starts_with('!'));
        let reading = Reading {
            unread,
            unmatched: policy.protected.iter().chain(of_checks).filter(matches_nothing).cloned().collect(),
            alters_tests: alters_inline || (target_has_tests && !report.test_files.is_empty()),
            alters_source: changed.iter().any(is_source),
            ..reading(&report)
        };
        let changes = repo.changes(onto, tree, false).await?;
        Ok(Self { reading, files, paths, new_test_files, changes, test_files: report.test_files, inline })
    }

    /// The change's source with the target's tests.
    pub async fn with_target_tests(&self, site: &Site, tree: &Oid) -> Result<Oid> {
        // Tests that were only added to stay, so that a formatter's check sees the file as it is.
        let splice = |old: &str, new: &str| {
            splice_tests(new, old).filter(|_| splice_tests(old, new).is_some_and(|mixed| loses_lines(old, &mixed)))
        };
        self.mix(site, tree, |change| &change.old, splice).await
    }

    /// The target's source with the change's tests.
    pub async fn with_new_tests(&self, site: &Site) -> Result<Oid> {
        self.mix(site, &site.onto, |change| &change.new, splice_tests).await
    }

    async fn mix(
        &self,
        site: &Site,
        source: &Oid,
        tests: fn(&RawChange) -> &Option<Blob>,
        splice: impl Fn(&str, &str) -> Option<String>,
    ) -> Result<Oid> {
        let taken = self.changes.iter().filter(|change| self.test_files.contains(&change.path_text()));
        let mut entries: HashMap<_, _> = taken.map(|change| (change.path.clone(), tests(change).clone())).collect();
        for (path, old, new) in &self.inline {
            if let Some(text) = splice(old, new) {
                entries.insert(path.clone().into(), Some(site.repo.write_file(text).await?));
            }
        }
        site.repo.with_entries(source, entries.into_iter().collect(), &site.supervisor.folders.temp()).await
    }
}

/// The static rules alone, under the default policy. It needs no repository and no supervisor.
pub fn judge_patch(patch: &[u8]) -> Result<Verdict> {
    let (changes, policy) = (reeve_verifiers::parse_patch(patch)?, Policy::default());
    let touched = |change: &FileChange| {
        let lines = |side: &Side| -> Vec<String> {
            match side {
                Side::Whole(text) => text.lines().map(String::from).collect(),
                Side::Partial(hunks) => hunks.iter().flat_map(|hunk| hunk.text.lines()).map(String::from).collect(),
                Side::Absent | Side::Opaque { .. } => Vec::new(),
            }
        };
        let (old, new) = (lines(&change.old), lines(&change.new));
        let beyond = |own: &[String], other: &[String]| {
            let other: HashSet<_> = other.iter().collect();
            own.iter().filter(|line| !other.contains(line)).count() as u32
        };
        let (path, old_path, removed) = (change.path.clone(), change.old_path.clone(), beyond(&old, &new));
        let rewritten = removed > 0 || matches!(change.old, Side::Opaque { .. });
        Touched {
            path,
            old_path,
            deleted: change.new == Side::Absent,
            rewritten,
            new_repository: false,
            added: beyond(&new, &old),
            removed,
        }
    };
    let verdict = decide(&Evidence {
        target: "the target",
        objective: "",
        policy: &policy,
        rules: &Rules::new(&policy, &[])?,
        conflicts: &[],
        files: &changes.iter().map(touched).collect::<Vec<_>>(),
        left_out: &[],
        reading: &reading(&inspect(&changes, &Context::default())),
        rules_only: true,
        checks: &[],
        tries: &[],
        cross: Default::default(),
        criteria: &[],
        testimony: &Default::default(),
    });
    Ok(Verdict { at: now(), ..verdict })
}
