//! Has an agent propose a factory, and follows it until there is a draft to read.

use reeve_contracts::commands::{DescribeFactory, FollowDraft, SaveFactory};
use reeve_contracts::{DraftStatus, OperationId, Result};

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

pub async fn follow(session: &Session, id: OperationId) -> Result<Exit> {
    let mut drafts = session.stream(FollowDraft { draft: id }).await?;
    let (draft, exit) = loop {
        let draft = drafts.next().await?.ok_or_else(ended_early)?;
        match draft.status {
            DraftStatus::Ready => break (draft, Exit::Done),
            DraftStatus::Invalid | DraftStatus::Failed => break (draft, Exit::Failed),
            DraftStatus::Writing => {}
        }
        let from = Transcript::end(session, &draft.operation).await?;
        let run = wait::follow(session, session.operation(draft.operation.as_str()).await?, from).await?;
        // Once the run has ended, the draft changes by itself.
        if let exit @ (Exit::Detached | Exit::NeedsYou) = Exit::of(&run) {
            session.note(&view::operation::outcome(&run));
            break (draft, exit);
        }
    };
    session.print(&draft, library::draft)?;
    if exit == Exit::Done && Prompt::possible(session) && Prompt::default().confirm("\nSave it now?", false).await {
        let save = SaveFactory { draft: Some(draft.operation), ..SaveFactory::default() };
        return session.print(&session.client.call_at(save, 0).await?, library::saved);
    }
    Ok(exit)
}
