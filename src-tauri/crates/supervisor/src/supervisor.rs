//! What the supervisor owns, shared by the API and the engine.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, Mutex};

use reeve_contracts::{
    Limits, Millis, Oid, Operation, OperationId, Policy, Result, Settings, Terminal, TerminalKind, Workspace,
    WorkspaceId,
};
use tokio::sync::{OnceCell, Semaphore, watch};
use tokio_util::sync::CancellationToken;

use crate::activity::Activities;
use crate::artifacts::Artifacts;
use crate::basics::{lock, now};
use crate::config::{limits, policy, settings};
use crate::engine::{Agent, Drafts, Waiting};
use crate::folders::Folders;
use crate::gate::site::Memory;

use crate::git::{self, Repo};
use crate::installation::gateway::{Door, Serve};
use crate::load::Loads;
use crate::process::Env;
use crate::queues::Queues;
use crate::runtime;
use crate::sandbox::{self, Sandbox, Support};
use crate::scheduler::Scheduler;
use crate::secrets::keyring::Keyring;
use crate::store::Store;
use crate::terminal::Terminals;
use crate::transcript::Transcripts;

pub struct Supervisor {
    pub folders: Folders,
    pub store: Store,
    pub artifacts: Artifacts,
    pub transcripts: Transcripts,
    pub activities: Activities,
    pub terminals: Terminals,
    pub settings: watch::Sender<Settings>,
    pub limits: watch::Sender<Limits>,
    pub scheduler: Scheduler,
    pub loads: Loads,
    pub keyring: Keyring,
    /// Operations whose agents are paused.
    pub frozen: Mutex<HashSet<OperationId>>,
    /// Workspaces that have or will have a spare worktree, the latest to be used first.
    pub spared: Mutex<Vec<WorkspaceId>>,
    pub sparing: tokio::sync::Mutex<()>,
    pub recovery_notes: Mutex<Vec<String>>,
    pub started_at: Millis,
    pub stopping: CancellationToken,
    /// Wakes the task that drives each moving operation.
    pub drivers: Mutex<HashMap<OperationId, watch::Sender<()>>>,
    /// By target branch.
    pub landings: Queues,
    /// By operation.
    pub previews: Queues,
    /// By idempotency key.
    pub requests: Queues,
    /// By improvement, and by what several of them share.
    pub improving: Queues,
    pub gate: Memory,
    pub slots: crate::slots::Slots,
    pub waiting: Waiting,
    /// Operations that the merge queue has left to land by themselves.
    pub landing_alone: Mutex<HashSet<OperationId>>,
    pub drafts: Drafts,
    pub equipment: crate::equipment::Equipment,
    pub memory: crate::memory::Memory,
    pub models: crate::models::Models,
    pub upstream: crate::upstream::Upstream,
    pub gateway: Door,
    /// Held while the feed is asked, or its settings change.
    pub updating: tokio::sync::Mutex<()>,
    /// One live worktree is measured at a time.
    pub measuring: Semaphore,
    git: Arc<git::Shared>,
    /// The shell environments that runs were started from.
    environments: Mutex<HashMap<OperationId, Env>>,
    own_environment: OnceCell<Env>,
    sandbox_support: OnceCell<Support>,
}

impl Supervisor {
    pub fn open(folders: Folders, gateway: Serve) -> Result<Self> {
        // The settings may name a runtime.
        runtime::manifest::registry::reload(&folders.runtimes());
        Ok(Self {
            store: Store::open(&folders)?,
            artifacts: Artifacts(folders.artifacts()),
            transcripts: Transcripts::new(&folders),
            activities: Activities::default(),
            terminals: Terminals::default(),
            settings: watch::Sender::default(),
            limits: watch::Sender::new(
                settings::load(&folders.settings()).map_or_else(|_| limits::defaults(), |loaded| loaded.1),
            ),
            scheduler: Scheduler::default(),
            loads: Loads::default(),
            keyring: Keyring::of(&folders.root),
            frozen: Mutex::default(),
            spared: Mutex::default(),
            sparing: Default::default(),
            recovery_notes: Mutex::default(),
            started_at: now(),
            stopping: CancellationToken::new(),
            drivers: Mutex::default(),
            landings: Queues::default(),
            previews: Queues::default(),
            requests: Queues::default(),
            improving: Queues::default(),
            gate: Memory::default(),
            slots: Default::default(),
            waiting: Waiting::default(),
            landing_alone: Mutex::default(),
            drafts: Drafts::default(),
            equipment: Default::default(),
            memory: Default::default(),
            models: crate::models::Models::open(&folders),
            upstream: Default::default(),
            gateway: Door::new(gateway),
            updating: Default::default(),
            measuring: Semaphore::new(1),
            git: Arc::default(),
            environments: Mutex::default(),
            own_environment: OnceCell::new(),
            sandbox_support: OnceCell::new(),
            folders,
        })
    }

    /// Takes up edits to the settings file. While it is malformed, the last good settings stay.
    pub fn reload_settings(&self) -> Result<()> {
        let (loaded, limits) = settings::load(&self.folders.settings())?;
        // What was typed last holds, over a limit that was raised earlier in the day.
        if limits.budget.day != self.limits.borrow().budget.day {
            self.store.write(|tx| tx.drop_raises_of_the_day())?;
        }
        self.limits.send_if_modified(|current| std::mem::replace(current, limits.clone()) != limits);
        self.settings.send_if_modified(|current| std::mem::replace(current, loaded.clone()) != loaded);
        Ok(())
    }

    /// Takes up edits to the manifests, and gives each new runtime its profile.
    pub fn reload_runtimes(&self) -> Result<()> {
        runtime::manifest::registry::reload(&self.folders.runtimes());
        let known = self.store.read(|tx| tx.profiles())?;
        let missing =
            runtime::usual_profiles().into_iter().filter(|it| known.iter().all(|other| other.name != it.name));
        missing.into_iter().try_for_each(|profile| {
            self.store.write(|tx| tx.profile(&profile.name).or_else(|_| tx.save_profile(profile)).map(drop))
        })
    }

    pub fn note_account(&self, agent: &Agent, label: Option<&str>, subscription: bool) -> Result<()> {
        let (Some(cli), Some(label)) = (agent.runtime.cli(), label) else { return Ok(()) };
        let seen = (cli.program.into(), label.into(), subscription, now());
        self.store.write(|tx| {
            tx.edit_account(&agent.account, |it| (it.runtime, it.label, it.subscription, it.seen_at) = seen)
        })
    }

    pub async fn own_env(&self) -> Env {
        self.own_environment.get_or_init(|| Env::of_supervisor().completed_from_login_shell()).await.clone()
    }

    /// A run keeps the first environment that it is given, so that the account that pays does not change.
    pub fn hold_env(&self, operation: &OperationId, env: Env) {
        lock(&self.environments).entry(operation.clone()).or_insert(env);
    }

    pub fn holds_env(&self, operation: &OperationId) -> bool {
        lock(&self.environments).contains_key(operation)
    }

    pub fn forget_env(&self, operation: &OperationId) {
        lock(&self.environments).remove(operation);
    }

    pub fn preview(&self, operation: &OperationId) -> Option<Terminal> {
        let is_its = |terminal: &&Terminal| {
            terminal.kind == TerminalKind::Preview && terminal.operation.as_ref() == Some(operation)
        };
        self.terminals.watch().borrow().iter().find(is_its).cloned()
    }

    pub fn repo(&self, workspace: &Workspace, env: Env) -> Repo {
        Repo::new(workspace, env, &self.git)
    }

    /// With the environment of the operation, or of the one that it works for.
    pub async fn repo_of(&self, operation: &Operation) -> Result<Repo> {
        let root = operation.parent.as_ref().map(|_| self.store.read(|tx| tx.root(operation))).transpose()?;
        let held = lock(&self.environments).get(&root.as_ref().unwrap_or(operation).id).cloned();
        let env = match held {
            Some(env) => env,
            None => self.own_env().await,
        };
        let mut repo = self.repo(&self.store.read(|tx| tx.workspace(&operation.workspace))?, env);
        repo.needs_sandbox = !operation.unconfined;
        let root = root.as_ref().unwrap_or(operation);
        Ok(match &root.upstream {
            Some(upstream) => repo.linked_to(upstream.remote.clone()),
            // Its agent reads what anybody may have written on GitHub.
            None if root.issue.is_some() => repo.without_tokens(),
            None => repo,
        })
    }

    pub async fn policy(&self, repo: &Repo, target: &Oid) -> Result<Policy> {
        policy::load(repo, target, &self.folders.private_policy(&repo.workspace)).await
    }

    pub async fn target_policy(&self, repo: &Repo, target: &str) -> Result<Policy> {
        self.policy(repo, &repo.target_tip(target).await?).await
    }

    /// A failure is not remembered, so installing bubblewrap takes effect at once.
    pub async fn sandbox_support(&self, env: &Env) -> Result<&Support> {
        let temp = self.folders.temp();
        self.sandbox_support.get_or_try_init(|| sandbox::probe(env, &temp)).await
    }

    /// The walls around any work on a repository: only `work` is writable.
    pub async fn sandbox(&self, repo: &Repo, work: &Path) -> Result<Sandbox> {
        let support = match self.sandbox_support(&repo.env).await {
            Err(error) if repo.needs_sandbox => return Err(error),
            found => found.cloned().unwrap_or(Support::None),
        };
        let checkouts = repo.linked_worktrees(&self.folders).into_iter().chain([repo.path.clone()]);

        let sandbox = checkouts.fold(Sandbox::new(support, work), |sandbox, checkout| sandbox.hide(&checkout));
        Ok(sandbox.hide(&self.folders.root).seal(&self.folders.root).read_only(&repo.git_dir).seal(&repo.git_dir))
    }

    /// For set-up, checks and previews, which have no business with an agent's login.
    pub fn without_logins(&self, sandbox: Sandbox, env: &Env) -> Sandbox {
        runtime::login_files(env, None).iter().fold(sandbox, |sandbox, file| sandbox.hide(file))
    }

    pub async fn worktree_sandbox(&self, repo: &Repo, operation: &Operation) -> Result<Sandbox> {
        let worktree = Path::new(&operation.worktree);
        repo.admin_dir(worktree)?;
        Ok(self.sandbox(repo, worktree).await?.read_only(&worktree.join(".git")))
    }
}
