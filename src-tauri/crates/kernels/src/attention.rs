//! Attention, over keys and values that are stored as the dense kernel reads them.

use rayon::prelude::*;

use super::dense::{PANEL, Step, multiply};
use super::rows::exponentiate;
use super::simd::narrow;

/// The most queries that share one pass over a head.
const MAX_QUERIES: usize = 24;

/// The keys and values of one head, for every token so far.
pub struct Head {
    size: usize,
    /// A panel of `size` steps for each [`PANEL`] tokens.
    keys: Vec<Step>,
    /// A panel for each [`PANEL`] dimensions, with a step for each token.
    values: Vec<Vec<Step>>,
}

impl Head {
    pub fn new(size: usize) -> Self {
        Self { size, keys: Vec::new(), values: vec![Vec::new(); size.div_ceil(PANEL)] }
    }

    fn tokens(&self) -> usize {
        self.values.first().map_or(0, Vec::len)
    }

    pub fn bytes(&self) -> usize {
        size_of::<Step>() * (self.keys.len() + self.values.len() * self.tokens())
    }

    /// A copy of the first tokens.
    pub fn prefix(&self, tokens: usize) -> Self {
        let keys = self.keys[..tokens.div_ceil(PANEL) * self.size].to_vec();
        Self { size: self.size, keys, values: self.values.iter().map(|panel| panel[..tokens].to_vec()).collect() }
    }

    pub fn truncate(&mut self, tokens: usize) {
        self.keys.truncate(tokens.div_ceil(PANEL) * self.size);
        self.values.iter_mut().for_each(|panel| panel.truncate(tokens));
    }

    /// Adds tokens to a layer's heads. A row has a key, or a value, for each of them.
    pub fn extend(heads: &mut [Self], keys: &[f32], values: &[f32]) {
        let (count, size) = (heads.len(), heads.first().map_or(1, |head| head.size));
        let (length, keys, values) = (keys.len(), narrow(keys), narrow(values));
        for (index, (key, value)) in keys[..length].chunks(size).zip(values.chunks(size)).enumerate() {
            let head = &mut heads[index % count];
            let token = head.tokens();
            head.keys.resize((token / PANEL + 1) * size, Step::default());
            let panel = &mut head.keys[token / PANEL * size..];
            panel.iter_mut().zip(key).for_each(|(step, half)| step.set(token % PANEL, *half));
            for (panel, halves) in head.values.iter_mut().zip(value.chunks(PANEL)) {
                let mut step = Step::default();
                step.0.as_flattened_mut()[..halves.len()].copy_from_slice(halves);
                panel.push(step);
            }
        }
    }

    /// Each query sees as many tokens as `visible` says, which does not decrease.
    fn attend(&self, queries: &[f32], visible: &[usize]) -> Vec<f32> {
        let (size, tokens) = (self.size, visible.last().copied().unwrap_or(1));
        let stride = tokens.next_multiple_of(PANEL);
        let mut weights = vec![0.0; visible.len() * stride];
        for (first, panel) in (0..stride).step_by(PANEL).zip(self.keys.chunks(size)) {
            multiply(panel, queries, size, &mut |row, scores| {
                weights[row * stride + first..][..PANEL].copy_from_slice(scores);
            });
        }
        let normalise = |(row, visible): (&mut [f32], &usize)| {
            let (seen, unseen) = row.split_at_mut(*visible);
            unseen.fill(0.0);
            exponentiate(seen, (size as f32).sqrt().recip()).recip()
        };
        let shares: Vec<f32> = weights.chunks_mut(stride).zip(visible).map(normalise).collect();
        let mut mixed = vec![0.0; queries.len()];
        for (first, panel) in (0..).step_by(PANEL).zip(&self.values) {
            multiply(&panel[..tokens], &weights, stride, &mut |row, sums| {
                let place = &mut mixed[row * size + first..(row + 1) * size];
                place.iter_mut().zip(sums).for_each(|(value, sum)| *value = sum * shares[row]);
            });
        }
        mixed
    }
}

/// Attention for the heads' last tokens. `group` queries of a token share each head. With `causal`, a token sees
/// none that comes after it.
pub fn attend(heads: &[Head], queries: &[f32], group: usize, causal: bool) -> Vec<f32> {
    let Some((size, total)) = heads.first().map(|head| (head.size, head.tokens())) else { return Vec::new() };
    let tokens = queries.len() / (heads.len() * group * size);
    let rows = tokens * group;
    let at_once = (rows * heads.len()).div_ceil(rayon::current_num_threads()).min(MAX_QUERIES);
    let place = |head: usize, row: usize| ((row / group * heads.len() + head) * group + row % group) * size;
    let spans = |head| (0..rows).step_by(at_once).map(move |first| (head, first..rows.min(first + at_once)));
    let tasks: Vec<_> = (0..heads.len()).flat_map(spans).collect();
    let run = |(head, rows): &(usize, std::ops::Range<usize>)| {
        let own: Vec<&[f32]> = rows.clone().map(|row| &queries[place(*head, row)..][..size]).collect();
        let visible = rows.clone().map(|row| if causal { total - tokens + row / group + 1 } else { total });
        heads[*head].attend(&own.concat(), &visible.collect::<Vec<_>>())
    };
    let results: Vec<Vec<f32>> = tasks.par_iter().map(run).collect();
    let mut mixed = vec![0.0; queries.len()];
    for ((head, rows), result) in tasks.into_iter().zip(results) {
        rows.zip(result.chunks(size)).for_each(|(row, it)| mixed[place(head, row)..][..size].copy_from_slice(it));
    }
    mixed
}
