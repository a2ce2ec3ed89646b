//! The attention caches of the latest conversations, so that a turn pays only for what is new in it.

use crate::llama::Cache;

const MAX_CONVERSATIONS: usize = 8;
/// For all but the latest.
const MAX_BYTES: usize = 2 << 30;

/// The latest is last. Each comes with the length of the prompt that it answered.
#[derive(Default)]
pub struct Caches(Vec<(Cache, usize)>);

impl Caches {
    /// The longest beginning of the prompt that is cached, short of its last token, whose state is needed.
    pub fn take(&mut self, prompt: &[u32]) -> Option<Cache> {
        let shared = |cache: &Cache| cache.tokens.iter().zip(prompt).take_while(|(a, b)| a == b).count();
        let (length, index) = self.0.iter().map(|(cache, _)| shared(cache)).zip(0..).max()?;
        let usable = length.min(prompt.len().saturating_sub(1));
        let (cache, answered) = &self.0[index];
        // Another conversation that begins in the same way keeps its cache, if there is room for both.
        if length < *answered && cache.bytes() <= MAX_BYTES {
            return Some(cache.prefix(usable));
        }
        let (mut cache, _) = self.0.remove(index);
        cache.truncate(usable);
        Some(cache)
    }

    pub fn keep(&mut self, cache: Cache, prompt_tokens: usize) {
        while self.0.len() >= MAX_CONVERSATIONS || self.0.iter().map(|it| it.0.bytes()).sum::<usize>() > MAX_BYTES {
            self.0.remove(0);
        }
        let answered = prompt_tokens.min(cache.tokens.len());
        self.0.push((cache, answered));
    }
}
