//! What an instance starts with: its conversation, its prompt, its sandbox and its variables.

use std::path::{Path, PathBuf};

use reeve_contracts::{
    Access, ApiError, ErrorCode, Instance, InstanceStatus, Level, Permissions, ProfileSpec, Result, Tool,
};
use reeve_core::operation::is_planning;

use super::flow::At;
use super::turn::Agent;
use super::{Run, permit, prompt};
use crate::equipment::{servers, skills};
use crate::handoff::{ROLE, STEP};
use crate::process::Env;
use crate::runtime::{self, Launch, Prompt};
use crate::{handoff, internal, mcp, secrets};

impl Run<'_> {
    pub(super) fn handoff_file(&self) -> PathBuf {
        self.supervisor.folders.run(self.id()).join("handoff").join("handoff.json")
    }

    /// The instances whose conversation the next would go on with, the latest first. Each step has its own.
    fn conversation(&self) -> impl Iterator<Item = &Instance> {
        let step = self.operation.visit().map(|visit| &visit.step);
        let same_step = self.operation.instances.iter().rev().filter(move |it| it.step.as_ref() == step);
        same_step.take_while(|instance| instance.profile == self.operation.profile)
    }

    fn session(&self, runtime: &str) -> Option<String> {
        let session = self.conversation().next().filter(|last| last.runtime == runtime)?.session.clone()?;
        let never_came_up =
            |it: &&Instance| it.status == InstanceStatus::Failed && it.runtime_version.is_none() && !it.parked;
        if self.conversation().take_while(never_came_up).count() < 2 {
            return Some(session);
        }
        let text = "The conversation could not be resumed twice, so the agent starts a new one in the same worktree.";
        self.supervisor.transcripts.notice(self.id(), Level::Warning, text);
        None
    }

    async fn opening(&self, remembers: bool) -> Result<Prompt> {
        let (supervisor, operation) = (self.supervisor, &self.operation);
        let Some(visit) = operation.visit() else {
            let mut prompt = prompt::opening(supervisor, operation, remembers);
            if !remembers && operation.handoffs.iter().any(|handoff| handoff.to.is_some()) {
                prompt.text = format!("{}\n\n{}", prompt.text, self.brief_successor().await?);
            }
            return Ok(prompt);
        };
        let was_briefed = |it: &Instance| visit.instances.contains(&it.id) && it.usage.output_tokens > 0;
        let factory = self.factory()?;
        match At::of(&factory, operation).filter(|_| !remembers || !self.conversation().any(was_briefed)) {
            Some(at) => Ok(prompt::after_brief(supervisor, operation, self.brief(at).await?, &at.flow.attachments)),
            None => Ok(prompt::opening(supervisor, operation, true)),
        }
    }

    /// An MCP server sends the user's secrets wherever its variables say, so a repository needs trust to set one.
    fn require_own_equipment(&self, agent: &Agent, env: &Env) -> Result<()> {
        let mut used = agent.kit.servers.iter().flat_map(servers::variables).chain(agent.runtime.named_keys());
        let is_set = |name: &String| !name.starts_with("REEVE_") && env.get(name) != agent.env.get(name);
        let Some(name) = used.find(is_set).filter(|_| !self.repo.trusted) else { return Ok(()) };
        let message = format!("[env] sets {name}, which one of this agent's MCP servers or providers uses");
        Err(ApiError::new(ErrorCode::InvalidConfig, message)
            .hint("If that is meant, allow it with `reeve workspace trust`, and retry."))
    }

    pub(super) async fn launch(&self, agent: &Agent) -> Result<Launch> {
        let (Self { supervisor, operation, repo, .. }, spec) = (self, &agent.profile.spec);
        let (session, visit, granted) = (self.session(&spec.runtime), operation.visit(), self.granted()?);
        let lacks = |tool| granted.as_ref().is_some_and(|granted| !granted.contains(&tool));
        // A folder for each step, so that no agent can read another's conversation. An id may be any text.
        let own = visit.map(|visit| format!(".{}", &crate::basics::digest(&visit.step)[..12])).unwrap_or_default();
        let state = supervisor.folders.run(self.id()).join("state").join(format!("{}{own}", spec.runtime));
        std::fs::create_dir_all(&state)?;
        // A command may well be a vendor's program, which needs its login.
        let logins = agent.runtime.cli().map(|_| runtime::login_files(&agent.env, Some(agent.runtime)));
        let sandbox = logins.iter().flatten().fold(self.agent_sandbox().await?, |sandbox, file| sandbox.hide(file));
        // Each instance reports for itself.
        let (report, program) = (self.handoff_file(), crate::internal::installed_at());
        let reports = report.parent().unwrap_or(&report);
        let _ = crate::folders::remove(reports);
        std::fs::create_dir_all(reports)?;
        let only_reads = lacks(Tool::Edit) || operation.permissions == Permissions::Plan;
        let sandbox = sandbox.writable(reports).read_only(&program);
        let sandbox = agent.kit.skills.iter().fold(sandbox, |sandbox, skill| sandbox.read_only(skill.folder.as_ref()));
        let skills = if agent.runtime.loads_skills() { String::new() } else { skills::guidance(&agent.kit.skills) };
        let sandbox = match (only_reads, supervisor.folders.run(self.id())) {
            // Nor may it leave anything in the caches that a later step would run.
            (true, folder) => sandbox
                .read_only(Path::new(&operation.worktree))
                .scratch(folder.join("readers").join(format!("scratch{own}")))
                .caches_over(Some(folder.join("scratch"))),
            _ => sandbox,
        };
        let mut access = Access { offline: spec.access.offline || lacks(Tool::Network), ..spec.access.clone() };
        if operation.permissions == Permissions::Plan {
            access.read.append(&mut access.write);
        }

        let (report, program) = (report.to_string_lossy(), program.to_string_lossy());
        let server = shell_words::join([&*program, internal::WORD, "mcp", &*report]);
        let env = self.in_slot(&agent.env).await?;
        self.require_own_equipment(agent, &env)?;
        let env = env.without(&[ROLE, STEP]).with(handoff::VARIABLE, report).with(mcp::VARIABLE, server);
        let place = visit.and_then(|visit| Some((visit.role.as_ref()?, &visit.step)));
        Ok(Launch {
            workspace: operation.workspace.clone(),
            operation: operation.id.clone(),
            spec: ProfileSpec {
                instructions: prompt::instructions(&spec.instructions, &sandbox, operation)
                    + &skills
                    + permit::guidance(operation),
                ..spec.clone()
            },
            // A step that cannot edit has no plan to present.
            permissions: if is_planning(operation) {
                Permissions::Plan
            } else {
                operation.permissions.max(Permissions::Ask)
            },
            prompt: self.opening(session.is_some()).await?,
            session,
            sandbox: sandbox.grant(&access, &agent.env)?.for_agent(self.id()),
            checkout: repo.path.clone(),
            state,
            withheld: secrets::withheld(&agent.env, &spec.access),
            env: place.into_iter().fold(env, |env, (role, step)| env.with(ROLE, role).with(STEP, step)),
            kit: agent.kit.clone(),
            terminals: supervisor.terminals.clone(),
            trusted: supervisor.store.read(|tx| tx.workspace(&operation.workspace))?.trusted,
        })
    }
}
