//! A clean, confined checkout of one tree, and the commands that the gate runs in it.
//!
//! Invariant: nothing reaches it from an agent but the tree. It is used once, so that one change cannot
//! leave anything behind for the next.

use std::time::Duration;

use reeve_contracts::{Access, Check, CheckKind, CheckRun, CheckStatus, Oid, Policy, Result};

use crate::config::policy::DEFAULT_TIMEOUT;
use crate::crash;
use crate::folders::TempFolder;
use crate::git::Repo;
use crate::git::capture::Source;
use crate::process::run_logged;
use crate::sandbox::Sandbox;
use crate::secrets::{self, Holder};
use crate::supervisor::Supervisor;

/// The commands of one pass through the gate, and who hears of their progress.
pub struct Runs<'a> {
    pub list: Vec<CheckRun>,
    pub timeouts: Vec<Duration>,
    pub access: Vec<Access>,
    report: &'a (dyn Fn(&[CheckRun]) + Sync),
}

impl<'a> Runs<'a> {
    pub fn new(report: &'a (dyn Fn(&[CheckRun]) + Sync)) -> Self {
        Self { list: Vec::new(), timeouts: Vec::new(), access: Vec::new(), report }
    }

    pub fn plan(
        &mut self,
        kind: CheckKind,
        name: &str,
        run: &str,
        required: bool,
        (timeout, access): (Duration, Access),
    ) {
        let (name, run, status) = (name.into(), run.into(), CheckStatus::Pending);
        self.list.push(CheckRun {
            name,
            kind,
            run,
            required,
            status,
            exit_code: None,
            duration_ms: None,
            log: None,
            hint: None,
        });
        self.access.push(access);
        self.timeouts.push(timeout);
    }

    pub fn plan_setup(&mut self, policy: &Policy) {
        policy.setup.iter().for_each(|command| {
            self.plan(CheckKind::Setup, command, command, false, (DEFAULT_TIMEOUT, policy.setup_access.clone()))
        });
    }

    pub fn plan_checks(&mut self, checks: &[Check]) {
        for check in checks {
            self.plan(
                CheckKind::Check,
                &check.name,
                &check.run,
                false,
                (Duration::from_millis(check.timeout_ms), check.access.clone()),
            );
        }
    }

    pub fn of(&self, kind: CheckKind) -> Vec<usize> {
        (0..self.list.len()).filter(|index| self.list[*index].kind == kind).collect()
    }

    pub fn set(&mut self, index: usize, status: CheckStatus) {
        self.list[index].status = status;
        (self.report)(&self.list);
    }

    /// What has not run by now never will.
    pub fn finish(mut self) -> Vec<CheckRun> {
        self.list
            .iter_mut()
            .filter(|run| run.status == CheckStatus::Pending)
            .for_each(|run| run.status = CheckStatus::NotRun);
        self.list
    }
}

pub struct Bench<'a> {
    supervisor: &'a Supervisor,
    pub repo: &'a Repo,
    pub sandbox: Sandbox,
    /// The same walls with no scratch folder, for git.
    bare: Sandbox,
    tree: Oid,
    folder: TempFolder,
}

impl<'a> Bench<'a> {
    pub async fn new(
        supervisor: &'a Supervisor,
        repo: &'a Repo,
        policy: &Policy,
        (target, onto): (&str, &Oid),
        tree: &Oid,
    ) -> Result<Self> {
        let folder = TempFolder::within(&supervisor.folders.temp())?;
        // Some tools take the project's name from its folder.
        let work = folder.join("tree").join(repo.path.file_name().unwrap_or("repository".as_ref()));
        std::fs::create_dir_all(&work)?;
        let bare = supervisor.sandbox(repo, &work).await?;
        repo.check_out(&bare, target, onto, tree).await?;
        repo.copy_untracked(&policy.copy, &work).await?;
        // As a mount of its own, the git directory cannot be swapped for a link.
        let bare = bare.writable(&work.join(".git"));
        Ok(Self {
            supervisor,
            repo,
            sandbox: supervisor.without_logins(bare.clone(), &repo.env).scratch(folder.join("scratch")),
            bare,
            tree: tree.clone(),
            folder,
        })
    }

    /// Whether it passed.
    pub async fn run(&self, runs: &mut Runs<'_>, index: usize) -> Result<bool> {
        self.run_as(runs, index, &runs.list[index].run.clone(), &self.sandbox).await
    }

    pub async fn run_as(&self, runs: &mut Runs<'_>, index: usize, command: &str, sandbox: &Sandbox) -> Result<bool> {
        runs.set(index, CheckStatus::Running);
        crash::point("check", "intended");
        let (access, is_setup) = (&runs.access[index], runs.list[index].kind == CheckKind::Setup);
        let env = secrets::environment(
            self.supervisor,
            &self.repo.env,
            if is_setup { Holder::Setup } else { Holder::Check },
            access,
        )
        .await?;
        let sandbox = sandbox.clone().grant(access, &env)?;
        let ran = run_logged(command, &sandbox, &env, runs.timeouts[index]).await?;
        crash::point("check", "done");
        let run = &mut runs.list[index];
        if ran.code != Some(0) && run.kind != CheckKind::Hook {
            let whose = if is_setup { "[setup_access]" } else { "the check" };
            run.hint = sandbox
                .explain(&ran.log, &env, whose)
                .or_else(|| secrets::explain(&ran.log, &self.repo.env, &env, whose));
        }
        (run.exit_code, run.duration_ms) = (ran.code, Some(ran.took.as_millis() as u64));
        run.log = Some(self.supervisor.artifacts.put(&ran.log)?);
        let status = match ran.code {
            Some(0) => CheckStatus::Passed,
            Some(_) => CheckStatus::Failed,
            None => CheckStatus::TimedOut,
        };
        runs.set(index, status);
        crash::point("check", "recorded");
        Ok(status == CheckStatus::Passed)
    }

    /// Stops at the first command that fails.
    pub async fn set_up(&self, runs: &mut Runs<'_>) -> Result<bool> {
        let commands = runs.of(CheckKind::Setup);
        for index in &commands {
            if !self.run(runs, *index).await? {
                return Ok(false);
            }
        }
        if !commands.is_empty() {
            // Set-up may have written a lock file or generated code anew. The checks must see what would land.
            self.repo.reset_to(&self.bare, &self.tree).await?;
        }
        Ok(true)
    }

    /// Runs them all, since one failure says nothing about the next.
    pub async fn check(&self, runs: &mut Runs<'_>) -> Result<()> {
        for index in runs.of(CheckKind::Check) {
            self.run(runs, index).await?;
        }
        Ok(())
    }

    /// The files that git tracks there, as they are now.
    pub async fn tree(&self) -> Result<Oid> {
        let (sandbox, git_dir) = (self.bare.clone(), self.bare.work().join(".git"));
        let source = Source {
            repo: self.repo,
            sandbox,
            git_dir,
            temp: self.folder.to_path_buf(),
            untracked: false,
            keep_known: false,
            max_file_bytes: None,
        };
        Ok(source.capture(&self.tree).await?.tree)
    }
}
