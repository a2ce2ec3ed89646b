//! Has an agent propose a factory, and follows it until there is a draft to read.

use reeve_contracts::commands::{DescribeFactory, FollowDraft, SaveFactory};
use reeve_contracts::{DraftStatus, FactoryDraft, OperationId, Result};

use crate::args::Describe;
use crate::commands::wait;
use crate::exit::Exit;
use crate::progress::Transcript;
use crate::prompt::Prompt;
use crate::session::{Session, ended_early};
use crate::view::text::{bold, dim};
use crate::view::{self, library};

pub async fn describe(session: &Session, Describe { text, agent, command, allow, detach }: Describe) -> Result<Exit> {
    let workspace = session.add_workspace().await?.id;
    let describe = DescribeFactory { workspace, description: text, profile: agent, command, allowed: allow };
    let draft = session.client.call(describe).await?;
    if detach {
        return session.print(&draft, library::draft);
    }
    let id = bold(view::short(draft.operation.as_str()));
    session.note(&format!("Writing draft {id}. {}", dim("Ctrl-C leaves it running.")));
    follow(session, draft.operation).await
}

/// The draft once it is written, or as it is when its run waits for a person.
async fn settled(session: &Session, id: OperationId) -> Result<(FactoryDraft, Exit)> {
    let mut drafts = session.stream(FollowDraft { draft: id }).await?;
    loop {
        let draft = drafts.next().await?.ok_or_else(ended_early)?;
        match draft.status {
            DraftStatus::Ready => return Ok((draft, Exit::Done)),
            DraftStatus::Invalid | DraftStatus::Failed => return Ok((draft, Exit::Failed)),
            DraftStatus::Writing => {}
        }
        let from = Transcript::end(session, &draft.operation).await?;
        let run = wait::follow(session, session.operation(draft.operation.as_str()).await?, from).await?;
        // Otherwise the run has ended, or has been sent back already, and the draft changes with it.
        if Exit::of(&run) == Exit::NeedsYou {
            session.note(&view::operation::outcome(&run));
            return Ok((draft, Exit::NeedsYou));
        }
    }
}

pub async fn follow(session: &Session, id: OperationId) -> Result<Exit> {
    let mut interrupted = std::pin::pin!(tokio::signal::ctrl_c());
    let (draft, exit) = tokio::select! {
        biased;
        Ok(()) = &mut interrupted => {
            let again = (format!("factory draft {}", view::short(id.as_str())), "come back to it");
            session.note(&format!("\n{}", view::next(&[again])));
            return Ok(Exit::Detached);
        }
        settled = settled(session, id.clone()) => settled?,
    };
    session.print(&draft, library::draft)?;
    let wanted = async { Prompt::possible(session) && Prompt::default().confirm("\nSave it now?", false).await };
    if exit == Exit::Done && tokio::select! { wanted = wanted => wanted, Ok(()) = interrupted => false } {
        let save = SaveFactory { draft: Some(draft.operation), ..SaveFactory::default() };
        return session.print(&session.client.call_at(save, 0).await?, library::saved);
    }
    Ok(exit)
}
