//! A person's place in a review: viewed marks, the last look, and comments for the agent.

use reeve_contracts::commands::{MarkViewed, RecordLook, RemoveComment, SaveComment, SendBack};
use reeve_contracts::{ApiError, Comment, ErrorCode, Look, Operation, OperationId, Result, Review, Side};

use super::diffs::{self, MAX_FILES};
use super::operations::{change, message, tell};
use super::{Caller, invalid};
use crate::basics::now;
use crate::engine::prompt::fenced;
use crate::store::Mutation;
use crate::supervisor::Supervisor;

const MAX_COMMENTS: usize = 500;
const MAX_COMMENT_BYTES: usize = 32 << 10;
const MAX_QUOTE_CHARS: usize = 500;

fn edit(
    supervisor: &Supervisor,
    mutation: &Mutation,
    id: &OperationId,
    change: impl FnOnce(&mut Review, &Operation) -> Result<()>,
) -> Result<Review> {
    supervisor.store.mutate(mutation, |tx| {
        let operation = tx.operation(id)?;
        let mut review = tx.review(&operation.id)?;
        mutation.expect_revision(review.revision, "The review")?;
        change(&mut review, &operation)?;
        if review.comments.len() > MAX_COMMENTS || review.viewed.len() > 2 * MAX_FILES {
            return Err(ApiError::new(ErrorCode::LimitReached, "The review cannot hold more")
                .hint("Send the comments that it has."));
        }
        tx.save_review(review)
    })
}

pub fn mark(supervisor: &Supervisor, mutation: &Mutation, params: MarkViewed) -> Result<Review> {
    if params.path.len() + params.fingerprint.as_ref().map_or(0, String::len) > 8192 {
        return Err(invalid("That is no file of the change", "Give a path and a fingerprint from `diff.list`."));
    }
    edit(supervisor, mutation, &params.operation, |review, _| {
        match params.fingerprint {
            Some(fingerprint) => review.viewed.insert(params.path, fingerprint),
            None => review.viewed.remove(&params.path),
        };
        Ok(())
    })
}

pub fn look(supervisor: &Supervisor, mutation: &Mutation, params: RecordLook) -> Result<Review> {
    edit(supervisor, mutation, &params.operation, |review, operation| {
        diffs::require_checkpoint(operation, &params.checkpoint)?;
        review.last_look = Some(Look { checkpoint: params.checkpoint, at: now() });
        Ok(())
    })
}

pub fn comment(supervisor: &Supervisor, mutation: &Mutation, params: SaveComment) -> Result<Review> {
    let comment = params.comment;
    if comment.text.trim().is_empty()
        || comment.text.len() + comment.path.len() + comment.id.0.len() > MAX_COMMENT_BYTES
    {
        return Err(invalid("A comment is text of at most 32 KiB", "Say what should change on this line."));
    }
    let comment = Comment { quote: comment.quote.chars().take(MAX_QUOTE_CHARS).collect(), ..comment };
    edit(supervisor, mutation, &params.operation, |review, _| {
        match review.comments.iter_mut().find(|other| other.id == comment.id) {
            Some(earlier) => *earlier = comment,
            None => review.comments.push(comment),
        }
        Ok(())
    })
}

pub fn uncomment(supervisor: &Supervisor, mutation: &Mutation, params: RemoveComment) -> Result<Review> {
    edit(supervisor, mutation, &params.operation, |review, _| {
        review.comments.retain(|comment| comment.id != params.comment);
        Ok(())
    })
}

pub fn send_back(caller: &Caller, mutation: &Mutation, params: SendBack) -> Result<Operation> {
    let mut comments = Vec::new();
    let operation = change(caller, mutation, &params.operation, |tx, operation| {
        let mut review = tx.review(&operation.id)?;
        comments = std::mem::take(&mut review.comments);
        comments.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
        let note = params.note.filter(|note| !note.trim().is_empty());
        let heading = (!comments.is_empty()).then(|| "Please address these review comments.".into());
        let parts: Vec<String> = note.into_iter().chain(heading).chain(comments.iter().map(describe)).collect();
        tx.save_review(review)?;
        tell(operation, message(parts.join("\n\n"), None, false)?)
    })?;
    crate::memory::note_comments(&caller.supervisor, &operation, comments);
    Ok(operation)
}

fn describe(comment: &Comment) -> String {
    let side = if comment.side == Side::Old { " (a line that the change removes)" } else { "" };
    format!("On `{}:{}`{side}:\n\n{}\n\n{}", comment.path, comment.line, fenced(&comment.quote), comment.text.trim())
}
