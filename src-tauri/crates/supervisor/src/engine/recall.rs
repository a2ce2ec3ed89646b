//! What an instance is given from the project's memory.

use reeve_contracts::{ContextPack, Level, MemoryMode, Purpose, Result};
use reeve_memory::pack;

use super::Run;
use super::turn::Agent;
use crate::basics::now;
use crate::folders::write_atomically;
use crate::memory::{self, Shelf};
use crate::runtime::Launch;

/// Names a file with the pack, if there is one.
const VARIABLE: &str = "REEVE_MEMORY_FILE";

impl Run<'_> {
    /// A run that can never land has nothing to propose with.
    pub(super) fn memory_mode(&self, agent: &Agent) -> Result<MemoryMode> {
        let most = match self.supervisor.store.read(|tx| tx.root(&self.operation))?.purpose {
            Some(Purpose::Errand) => MemoryMode::Off,
            Some(Purpose::Rehearsal) => MemoryMode::Read,
            _ => MemoryMode::Write,
        };
        Ok(agent.profile.spec.memory.mode.min(most))
    }

    /// A conversation gets one pack, at its start. The run goes on without it if memory fails.
    pub(super) async fn with_memory(&self, mut launch: Launch, agent: &Agent) -> Result<Launch> {
        launch.env = launch.env.without(&[VARIABLE]);
        if launch.session.is_none()
            && self.memory_mode(agent)? != MemoryMode::Off
            && let Err(error) = Box::pin(self.give(&mut launch, agent)).await
        {
            let text = format!(
                "It starts without the project's memory. {error} {}",
                error.hint.as_deref().unwrap_or_default()
            );
            self.supervisor.transcripts.notice(self.id(), Level::Warning, text);
        }
        Ok(launch)
    }

    async fn give(&self, launch: &mut Launch, agent: &Agent) -> Result<()> {
        let (scope, budget) = (Some(self.operation.workspace.clone()), agent.profile.spec.memory.tokens);
        let items = memory::pack(self.supervisor, &scope, &self.operation.objective, budget).await?;
        if items.is_empty() {
            return Ok(());
        }
        let (text, file) = (pack::render(&items), self.handoff_file().with_file_name("memory.md"));
        let (id, profile, tokens) = (self.id().clone(), agent.profile.name.clone(), pack::tokens(&text));
        let notice = format!("From memory, about {tokens} tokens: see `reeve memory context {id}`.");
        // A page that only filled the pack has not been of use.
        let found = items.iter().filter(|item| item.score > 0.0);
        let used: Vec<_> = found.filter_map(|item| item.page.clone()).collect();
        let given = ContextPack { profile, text: text.clone(), tokens, budget, items, at: now() };
        let shelf = Shelf::open(self.supervisor, &scope)?;
        shelf
            .knowing(move |knowledge, now| knowledge.note_use(&used, now).and(knowledge.put_pack(&id, &given)))
            .await?;

        // Agents can write in that folder, so no link there is followed.
        write_atomically(&file, text.as_bytes())?;
        launch.env = launch.env.clone().with(VARIABLE, file.to_string_lossy());
        if !agent.runtime.is_any_program() {
            launch.prompt.text += &format!("\n\n{text}");
        }
        self.supervisor.transcripts.notice(self.id(), Level::Info, notice);
        Ok(())
    }
}
