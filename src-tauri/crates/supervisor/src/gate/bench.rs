//! A clean, confined checkout of one tree, and the commands that the gate runs in it.
//!
//! Invariant: nothing reaches it from an agent but the tree. It is used once: a warm one is a layer over a
//! checkout that only the target has touched, and the layer is thrown away.

use std::path::PathBuf;
use std::sync::Arc;

use futures_util::future::OptionFuture;
use reeve_contracts::{CheckKind, CheckStatus, Oid, Result};
use reeve_core::gate::unmended::complaints;

use super::runs::Runs;
use super::site::Site;
use super::{installs, junit};
use crate::basics::{digest_json, now};
use crate::crash;
use crate::folders::TempFolder;
use crate::git::capture::Source;
use crate::git::copy_index;
use crate::process::run_logged;
use crate::sandbox::Sandbox;
use crate::secrets::{self, Holder};
use crate::slots::{Lease, variables};

/// What is left of a bench in which the target was set up and checked.
pub struct Built {
    pub commit: Oid,
    work: PathBuf,
    folder: Arc<TempFolder>,
    /// Names the environment that its packages were installed in, if they can serve a layer as they are.
    installed: Option<String>,
}

#[derive(Clone)]
pub struct Bench {
    pub site: Site,
    /// A slot of its own, so that nothing of an agent's or of another bench's is in its database.
    pub lease: Arc<Lease>,
    pub sandbox: Sandbox,
    /// The same walls with no scratch folder, for git.
    bare: Sandbox,
    git_dir: PathBuf,
    tree: Oid,
    folder: Arc<TempFolder>,
    below: Option<Arc<Built>>,
}

impl Bench {
    pub async fn new(site: &Site, tree: &Oid, below: Option<Arc<Built>>) -> Result<Self> {
        let lease = Lease::take(&site.supervisor, &site.repo.workspace, !site.policy.teardown.is_empty())?;
        Self::in_slot(site, tree, below, lease).await
    }

    pub async fn in_slot(site: &Site, tree: &Oid, below: Option<Arc<Built>>, lease: Lease) -> Result<Self> {
        let Site { supervisor, repo, policy, target, onto, .. } = site;
        let folder = Arc::new(TempFolder::within(&supervisor.folders.temp())?);
        // Some tools take the project's name from its folder.
        let own = folder.join("tree").join(repo.path.file_name().unwrap_or("repository".as_ref()));
        std::fs::create_dir_all(&own)?;
        repo.init_checkout(&own, target, onto).await?;
        // A warm one is where the target was built, since builds remember their paths.
        let (git_dir, work) = (own.join(".git"), below.as_ref().map_or(&own, |built| &built.work));
        // As a mount of its own, the git directory cannot be swapped for a link.
        let mut bare = supervisor.sandbox(repo, work).await?.writable(&git_dir);
        if let Some(built) = &below {
            let layer = folder.join("layer");
            ["upper", "work"].iter().try_for_each(|part| std::fs::create_dir_all(layer.join(part)))?;
            repo.copy_untracked(&policy.copy, &layer.join("upper")).await?;
            // With the target's index, git rewrites only what differs, which gives just those files a new time.
            copy_index(&built.folder.join("index"), &git_dir.join("index"))?;
            bare = bare.layered(work, layer).writable_at(&git_dir, &work.join(".git"));
        }
        repo.reset_to(&bare, tree).await?;
        if below.is_none() {
            repo.copy_untracked(&policy.copy, work).await?;
            copy_index(&git_dir.join("index"), &folder.join("index"))?;
        }
        let sandbox = supervisor.without_logins(bare.clone(), &repo.env).scratch(folder.join("scratch"));
        let sandbox = sandbox.caches_over(below.as_ref().map(|built| built.folder.join("scratch")));
        Ok(Self { site: site.clone(), lease: lease.into(), sandbox, bare, git_dir, tree: tree.clone(), folder, below })
    }

    /// For a cold bench of the target's own commit.
    pub async fn built(&self) -> Result<Built> {
        let work = self.bare.work().to_owned();
        let installed = installs::last(&self.site, &work).await?.then_some(self.surroundings()?);
        Ok(Built { commit: self.tree.clone(), work, folder: self.folder.clone(), installed })
    }

    fn surroundings(&self) -> Result<String> {
        digest_json(&self.site.repo.env.essence())
    }

    /// Whether it passed.
    pub async fn run(&self, runs: &mut Runs<'_>, index: usize) -> Result<bool> {
        self.run_as(runs, index, &runs.list[index].run.clone(), &self.sandbox).await
    }

    pub async fn run_as(&self, runs: &mut Runs<'_>, index: usize, command: &str, sandbox: &Sandbox) -> Result<bool> {
        let Site { supervisor, repo, policy, .. } = &self.site;
        let (is_check, lock) = (runs.list[index].kind == CheckKind::Check, runs.terms[index].lock.clone());
        let waits = |note| {
            runs.list[index].note = Some(note);
            runs.tell();
        };
        let turn = supervisor.gate.turns.take(lock.as_deref(), &supervisor.limits, waits);
        let _turn = OptionFuture::from(is_check.then_some(turn)).await;
        (runs.list[index].note, runs.list[index].started_at) = (None, Some(now()));
        runs.set(index, CheckStatus::Running);
        crash::point("check", "intended");
        let (terms, run) = (&mut runs.terms[index], &mut runs.list[index]);
        let is_setup = matches!(run.kind, CheckKind::Setup | CheckKind::Teardown);
        let env = secrets::environment(
            supervisor,
            &repo.env,
            if is_setup { Holder::Setup } else { Holder::Check },
            &terms.access,
        )
        .await?;
        let sandbox = sandbox.clone().grant(&terms.access, &env)?;
        let env = variables::in_slot(&env, self.lease.slot, &policy.env);
        if let Some(pattern) = &terms.junit {
            junit::clear(pattern, &sandbox, &env).await?;
        }
        let ran = run_logged(command, &sandbox, &env, terms.timeout).await?;
        crash::point("check", "done");
        if let Some(pattern) = &terms.junit {
            match junit::read(pattern, &sandbox, &env).await? {
                Ok(tests) => terms.tests = tests,
                Err(problem) => run.hint = Some(problem),
            }
        }
        if ran.code != Some(0) && run.kind != CheckKind::Hook {
            let whose = if is_setup { "[setup_access]" } else { "the check" };
            let blocked =
                sandbox.explain(&ran.log, &env, whose).or_else(|| secrets::explain(&ran.log, &repo.env, &env, whose));
            run.hint = blocked.or(run.hint.take());
            terms.complaints = complaints(&String::from_utf8_lossy(&ran.log));
        }
        (run.exit_code, run.duration_ms) = (ran.code, Some(ran.took.as_millis() as u64));
        run.log = Some(supervisor.artifacts.put(&ran.log)?);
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
        if self.below.as_ref().and_then(|built| built.installed.as_ref()) == Some(&self.surroundings()?) {
            installs::skip(runs);
        }
        let commands = runs.of(CheckKind::Setup);
        for index in &commands {
            if !self.run(runs, *index).await? {
                return Ok(false);
            }
        }
        if !commands.is_empty() {
            // Set-up may have written a lock file or generated code anew. The checks must see what would land.
            self.site.repo.reset_to(&self.bare, &self.tree).await?;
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
        let (repo, sandbox, git_dir, temp) =
            (&self.site.repo, self.bare.clone(), self.git_dir.clone(), self.folder.to_path_buf());
        let source = Source { repo, sandbox, git_dir, temp, untracked: false, keep_known: false, max_file_bytes: None };
        Ok(source.capture(&self.tree).await?.tree)
    }
}
