//! The commands of local models.

use std::time::Duration;

use reeve_contracts::commands::models::{self as commands, Call};
use reeve_contracts::{ModelList, Result};
use serde::Serialize;
use serde_json::Value;

use super::{Caller, Replies};
use crate::models;
use crate::store::Mutation;

const FOLLOW_INTERVAL: Duration = Duration::from_millis(100);

pub(super) async fn handle(caller: &Caller, call: Call, mutation: &Mutation, replies: &Replies) -> Result<Value> {
    let supervisor = &caller.supervisor;
    serve! { call;
        ListModels(_) => list(caller).await?,
        PullModel(params) => keep(caller, mutation, models::pull(supervisor, caller.env().await, params)?)?,
        CancelPull(params) => {
            let stopped = models::cancel(supervisor, &params.name).await?;
            keep(caller, mutation, stopped)?
        },
        AddModel(params) => keep(caller, mutation, Box::pin(models::add(supervisor, params)).await?)?,
        RemoveModel(params) => models::remove(supervisor, &params.name).and_then(|()| keep(caller, mutation, ()))?,
        ;
        FollowModels(_) => follow(caller, replies),
    }
}

/// For a repeat of the request.
fn keep<T: Serialize>(caller: &Caller, mutation: &Mutation, reply: T) -> Result<T> {
    caller.supervisor.store.mutate(mutation, |_| Ok(reply))
}

pub(crate) async fn list(caller: &Caller) -> Result<ModelList> {
    let env = caller.env().await;
    models::adopt_cached(&caller.supervisor, &env)?;
    Ok(caller.supervisor.models.list(&env))
}

pub(crate) async fn follow(caller: &Caller, replies: &Replies) -> Result<()> {
    let mut sent = None;
    loop {
        let change = caller.supervisor.models.next_change();
        let list = list(caller).await?;
        if sent.as_ref() != Some(&list) {
            replies.item(&list).await?;
            sent = Some(list);
        }
        tokio::time::sleep(FOLLOW_INTERVAL).await;
        change.await;
    }
}
