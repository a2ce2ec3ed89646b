//! The commands of project memory.

use reeve_contracts::Result;
use reeve_contracts::commands::memory::{self as commands, Call};
use serde_json::Value;

use super::{Caller, Replies};
use crate::store::Mutation;

pub(super) async fn handle(caller: &Caller, call: Call, mutation: &Mutation, replies: &Replies) -> Result<Value> {
    serve! { call;
        ;
    }
}
