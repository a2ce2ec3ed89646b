//! Pull requests and issues, through the user's own `gh`.

pub mod feedback;
mod follow;
mod gh;
mod pulls;

use std::sync::Arc;

pub(crate) use follow::look;
pub use gh::{GitHub, Memory as Upstream};

use crate::supervisor::Supervisor;

pub fn start(supervisor: &Arc<Supervisor>) {
    tokio::spawn(follow::keep_following(supervisor.clone()));
}
