//! Choosing the next token from the network's scores.

use std::collections::HashMap;

use super::request::Request;

pub struct Sampler {
    temperature: f32,
    top_k: usize,
    top_p: f32,
    presence: f32,
    frequency: f32,
    seen: HashMap<u32, f32>,
    random: fastrand::Rng,
}

impl Sampler {
    pub fn new(request: &Request) -> Self {
        Self {
            temperature: request.temperature.unwrap_or(0.7),
            top_k: usize::try_from(request.top_k.unwrap_or(40)).ok().filter(|most| *most > 0).unwrap_or(usize::MAX),
            top_p: request.top_p.unwrap_or(0.95),
            presence: request.presence_penalty.unwrap_or(0.0),
            frequency: request.frequency_penalty.unwrap_or(0.0),
            seen: HashMap::new(),
            random: request.seed.map_or_else(fastrand::Rng::new, |seed| fastrand::Rng::with_seed(seed as u64)),
        }
    }

    pub fn note(&mut self, token: u32) {
        *self.seen.entry(token).or_default() += 1.0;
    }

    pub fn penalise(&self, logits: &mut [f32]) {
        for (token, times) in &self.seen {
            logits[*token as usize] -= self.presence + self.frequency * times;
        }
    }

    /// None if no token has a score above minus infinity.
    pub fn choose(&mut self, logits: &[f32]) -> Option<u32> {
        let most = if self.temperature > 0.0 { self.top_k } else { 1 };
        let keep_best = |best: &mut Vec<(u32, f32)>| {
            best.sort_by(|a, b| b.1.total_cmp(&a.1));
            best.truncate(most);
        };
        let (mut best, mut floor) = (Vec::new(), f32::NEG_INFINITY);
        for (token, logit) in (0..).zip(logits) {
            if *logit > floor {
                best.push((token, *logit));
                if best.len() / 2 >= most {
                    keep_best(&mut best);
                    floor = best.last()?.1;
                }
            }
        }
        keep_best(&mut best);
        let (first, top) = *best.first()?;
        let mut total = 0.0;
        for (_, score) in &mut best {
            total += ((*score - top) / self.temperature.max(1e-6)).exp();
            *score = total;
        }
        let nucleus = best.iter().find(|(_, sum)| *sum >= total * self.top_p).map_or(total, |(_, sum)| *sum);
        let drawn = self.random.f32() * nucleus;
        Some(best.iter().find(|(_, sum)| *sum > drawn).map_or(first, |(token, _)| *token))
    }
}
