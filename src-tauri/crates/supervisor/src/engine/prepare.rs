//! Making an operation's worktree and slot ready for its agent, and tearing the slot down again.

use std::path::Path;
use std::time::Duration;

use reeve_contracts::{
    ApiError, Change, Effect, EntryBody, ErrorCode, Event, Level, Oid, Policy, Result, ToolKind, ToolStatus,
};

use super::{Run, checkpoint};
use crate::basics::{new_id, tail};
use crate::config::policy::DEFAULT_TIMEOUT;
use crate::process::{Env, Logged, run_logged};
use crate::sandbox::Sandbox;
use crate::secrets::{self, Holder};
use crate::slots::{self, variables};
use crate::spares;

const SHOWN_BYTES: usize = 16 << 10;

impl Run<'_> {
    pub(super) async fn prepare(&self, policy: &Policy) -> Result<()> {
        let Some(change) = self.operation.change() else { return Ok(()) };
        let store = &self.supervisor.store;
        self.supervisor.activities.set(self.id(), "Preparing the worktree", "");
        // Not cut short by a stop: it is quick, and half a worktree is worse than a whole one.
        let add =
            self.repo.add_worktree(Path::new(&change.worktree), &change.branch, &change.base, &self.supervisor.folders);
        store.effect(self.id(), Effect::Worktree, add, |()| Vec::new()).await?;
        spares::replenish(self.supervisor, &self.repo);

        let prepared = |(tree, copied): &(Oid, Vec<String>)| {
            vec![Event::WorktreePrepared { tree: tree.clone(), copied: copied.clone() }]
        };
        self.unless_overtaken(store.effect(self.id(), Effect::Setup, self.set_up(change, policy), prepared))
            .await
            .map(drop)
    }

    async fn set_up(&self, change: &Change, policy: &Policy) -> Result<(Oid, Vec<String>)> {
        let copied = self.repo.copy_untracked(&policy.copy, Path::new(&change.worktree)).await?;
        // A set-up that was cut short may have made its database already.
        if self.operation.slot.is_some() {
            self.tear_down(policy).await;
        }
        slots::of_run(self.supervisor, self.id())?;
        if policy.setup.is_empty() {
            return Ok((self.repo.tree_of(&change.base).await?, copied));
        }
        self.run_setup(policy).await?;
        let source = checkpoint::source(self.supervisor, &self.repo, &self.operation).await?;
        Ok((source.capture(&change.base).await?.tree, copied))
    }

    pub(super) async fn run_setup(&self, policy: &Policy) -> Result<()> {
        let (sandbox, env) = self.for_setup(policy).await?;
        for command in &policy.setup {
            self.run_setup_command(command, &sandbox, &env).await?;
        }
        Ok(())
    }

    /// Runs every command, since each may undo something else. Whether all passed; the transcript has the rest.
    pub(super) async fn tear_down(&self, policy: &Policy) -> bool {
        let mut passed = true;
        for command in &policy.teardown {
            self.supervisor.activities.set(self.id(), "Tearing down", command);
            let run = async {
                let (sandbox, env) = self.for_setup(policy).await?;
                self.run_shown("Teardown", command, &sandbox, &env, DEFAULT_TIMEOUT).await
            };
            let tell = |error: &ApiError| self.supervisor.transcripts.notice(self.id(), Level::Warning, &error.message);
            passed &= run.await.inspect_err(tell).is_ok_and(|ran| ran.code == Some(0));
        }
        passed
    }

    async fn for_setup(&self, policy: &Policy) -> Result<(Sandbox, Env)> {
        let env = secrets::environment(self.supervisor, &self.repo.env, Holder::Setup, &policy.setup_access).await?;
        let sandbox =
            self.supervisor.without_logins(self.agent_sandbox().await?, &env).grant(&policy.setup_access, &env)?;
        Ok((sandbox, variables::in_slot(&env, slots::of_run(self.supervisor, self.id())?, &policy.env)))
    }

    /// With the variables of the run's slot, and the policy's. Only for what is confined.
    pub(super) async fn in_slot(&self, env: &Env) -> Result<Env> {
        let policy = self.supervisor.target_policy(&self.repo, &self.operation.target).await?;
        Ok(variables::in_slot(env, slots::of_run(self.supervisor, self.id())?, &policy.env))
    }

    /// Set-up shares it with the agent, so that what one downloads the other finds.
    pub(super) async fn agent_sandbox(&self) -> Result<Sandbox> {
        let folder = self.supervisor.folders.run(self.id());
        let attachments = folder.join("attachments");
        std::fs::create_dir_all(&attachments)?;
        let sandbox = self.supervisor.worktree_sandbox(&self.repo, &self.operation).await?;
        Ok(sandbox.scratch(folder.join("scratch")).read_only(&attachments))
    }

    /// Runs a command line in the worktree, and shows it in the transcript.
    pub(super) async fn run_shown(
        &self,
        name: &str,
        command: &str,
        sandbox: &Sandbox,
        env: &Env,
        limit: Duration,
    ) -> Result<Logged> {
        let id: String = new_id();
        let show = |status, output, exit_code| {
            let (id, name, summary) = (id.clone(), name.into(), command.into());
            let entry = EntryBody::Tool {
                id,
                tool: ToolKind::Command,
                name,
                summary,
                status,
                edits: Vec::new(),
                output,
                exit_code,
            };
            self.supervisor.transcripts.append(self.id(), entry);
        };

        show(ToolStatus::Running, None, None);
        let ran = run_logged(command, sandbox, env, limit).await?;
        show(
            if ran.code == Some(0) { ToolStatus::Done } else { ToolStatus::Failed },
            Some(tail(&ran.log, SHOWN_BYTES)),
            ran.code,
        );
        Ok(ran)
    }

    async fn run_setup_command(&self, command: &str, sandbox: &Sandbox, env: &Env) -> Result<()> {
        self.supervisor.activities.set(self.id(), "Setting up", command);
        let ran = self.run_shown("Setup", command, sandbox, env, DEFAULT_TIMEOUT).await?;
        let how = match ran.code {
            Some(0) => return Ok(()),
            Some(code) => format!("exited with {code}"),
            None => "ran out of time".into(),
        };
        let message = format!("The set-up command `{command}` {how}\n{}", tail(&ran.log, 600));
        let cause = sandbox.explain(&ran.log, env, "[setup_access]").map(|cause| cause + " ").unwrap_or_default();
        Err(ApiError::new(ErrorCode::SetupFailed, message.trim_end())
            .hint(format!("{cause}Mend `setup` in the workspace's settings, then `reeve retry {}`.", self.id())))
    }
}
