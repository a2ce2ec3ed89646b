//! Every limit of the gateway. docs/gateway.md states them.

use std::num::NonZeroU32;
use std::time::Duration;

use governor::clock::Clock;
use governor::{DefaultDirectRateLimiter, Quota};

pub const CONNECTIONS: usize = 128;
/// Streams and chat completions of one token.
pub const STREAMS: usize = 32;
pub const HEADER_BYTES: usize = 64 << 10;
/// Also how long an idle connection is kept.
pub const HEADER_TIME: Duration = Duration::from_secs(30);
/// As on the socket, so that an attachment of 10 MiB fits in base64.
pub const BODY_BYTES: usize = reeve_contracts::MAX_REQUEST_BYTES;
pub const BODY_TIME: Duration = Duration::from_secs(60);
pub const KEY_BYTES: usize = 255;
/// Of the agent's text in one chat completion.
pub const REPLY_BYTES: usize = 4 << 20;

pub const REQUESTS_A_SECOND: NonZeroU32 = NonZeroU32::new(10).unwrap();
pub const REQUESTS_AT_ONCE: NonZeroU32 = NonZeroU32::new(200).unwrap();
pub const FAILURES_A_MINUTE: NonZeroU32 = NonZeroU32::new(30).unwrap();

pub struct Rate(DefaultDirectRateLimiter);

impl Rate {
    pub fn of_requests() -> Self {
        Self(DefaultDirectRateLimiter::direct(Quota::per_second(REQUESTS_A_SECOND).allow_burst(REQUESTS_AT_ONCE)))
    }

    pub fn of_failures() -> Self {
        Self(DefaultDirectRateLimiter::direct(Quota::per_minute(FAILURES_A_MINUTE)))
    }

    /// Counts one, or says how many seconds to wait.
    pub fn take(&self) -> Result<(), u64> {
        self.0.check().map_err(|refusal| refusal.wait_time_from(self.0.clock().now()).as_secs() + 1)
    }
}
