//! A flood takes two cores, its program's and ours. So that a key's echo need not compete for them, a terminal
//! that floods is left unread for a moment after a key in another.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::time::Instant;

use crate::basics::lock;

const PAUSE: Duration = Duration::from_millis(40);
/// Read after each key whatever happens, so ordinary output never waits and a flood always moves.
const ALLOWANCE: usize = 16 << 10;

/// When any terminal last had input.
pub type LastKey = Arc<Mutex<Option<Instant>>>;

/// One terminal's side of it.
pub struct Courtesy {
    last_key: LastKey,
    own_key: Option<Instant>,
    /// Since the last pause, and while keys come.
    read: usize,
}

impl Courtesy {
    pub fn new(last_key: LastKey) -> Self {
        Self { last_key, own_key: None, read: 0 }
    }

    pub fn typed(&mut self, now: Instant) {
        self.own_key = Some(now);
        *lock(&self.last_key) = self.own_key;
    }

    /// Until when to read no more, after reading this much.
    pub fn pause_after(&mut self, bytes: usize, now: Instant) -> Option<Instant> {
        let key = lock(&self.last_key).filter(|key| Some(*key) != self.own_key);
        let until = key.map(|key| key + PAUSE).filter(|until| now < *until);
        self.read = if until.is_some() { self.read + bytes } else { 0 };
        until.filter(|_| self.read >= ALLOWANCE).inspect(|_| self.read = 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_flood_in_another_terminal_waits_for_a_key_and_only_for_a_moment() {
        let (last_key, now) = (LastKey::default(), Instant::now());
        let (mut typing, mut other) = (Courtesy::new(last_key.clone()), Courtesy::new(last_key));
        assert_eq!(other.pause_after(1 << 20, now), None);
        typing.typed(now);
        assert_eq!(typing.pause_after(1 << 20, now), None);
        assert_eq!(other.pause_after(2000, now), None);
        assert_eq!(other.pause_after(1 << 20, now), Some(now + PAUSE));
        assert_eq!(other.pause_after(1 << 20, now + PAUSE), None);
    }
}
