//! The `[pull_request]` table of a workspace's policy.

use std::time::Duration;

use reeve_contracts::{Feedback, PullPolicy};
use serde::Deserialize;

use super::policy::duration;
use super::required_word;

const MIN_POLL: Duration = Duration::from_secs(1);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PullKeys {
    remote: Option<String>,
    draft: Option<bool>,
    send_back: Option<Vec<Kind>>,
    #[serde(deserialize_with = "duration")]
    poll: Option<Duration>,
}

#[derive(Deserialize)]
struct Kind(#[serde(deserialize_with = "required_word")] Feedback);

impl PullKeys {
    pub fn over(self, below: PullPolicy) -> PullPolicy {
        PullPolicy {
            remote: self.remote.map_or(below.remote, |name| name.trim().into()),
            draft: self.draft.unwrap_or(below.draft),
            send_back: self.send_back.map_or(below.send_back, |kinds| kinds.into_iter().map(|kind| kind.0).collect()),
            poll_ms: self.poll.map_or(below.poll_ms, |poll| poll.max(MIN_POLL).as_millis() as u64),
        }
    }
}
