//! The network that Llama, Qwen2 and Qwen3 share. They differ in biases, in norms on queries and keys, and in which
//! dimensions the position rotates together.

use std::fs::File;

use rayon::prelude::*;
use reeve_kernels::{Head, Matrix, attend, rows};

use crate::error::{Error, Result};
use crate::gguf::{Gguf, Place};

/// The sizes of a model and the places of its tensors, all checked against each other.
pub struct Plan {
    pub architecture: String,
    pub trained_context: usize,
    heads: usize,
    shared_heads: usize,
    head_size: usize,
    epsilon: f32,
    /// Radians for each position, for each pair of dimensions that is rotated.
    speeds: Vec<f32>,
    /// Llama 3's divisors of those.
    slowdowns: Option<Place>,
    embeddings: Place,
    layers: Vec<Layer<Place, Place>>,
    norm: Place,
    output: Place,
}

struct Layer<M, V> {
    /// Query, key, value, mix, gate, up and down.
    matrices: [M; 7],
    /// Of the same, where there is one.
    biases: [Option<V>; 7],
    /// Before attention, and before the feed-forward part.
    norms: [V; 2],
    /// Of each head's query and key.
    head_norms: [Option<V>; 2],
}

fn try_map<T, U, const N: usize>(items: [T; N], map: impl FnMut(T) -> Result<U>) -> Result<[U; N]> {
    let mapped: Vec<U> = items.into_iter().map(map).collect::<Result<_>>()?;
    mapped.try_into().map_err(|_| Error::internal("an array changed its length"))
}

impl Plan {
    pub fn of(gguf: &Gguf) -> Result<Self> {
        let architecture = gguf.text("general.architecture").unwrap_or("unknown");
        if !["llama", "qwen2", "qwen3"].contains(&architecture) {
            return Err(Error::unsupported(format!("the architecture {architecture}")));
        }
        let key = |name: &str| format!("{architecture}.{name}");
        let given = |name: &str| gguf.count(&key(name)).filter(|count| *count > 0);
        let needed = |name: &str| given(name).ok_or_else(|| Error::damaged(format!("it has no {}", key(name))));
        if given("expert_count").is_some() {
            return Err(Error::unsupported("a mixture of experts"));
        }
        let stretch = match gguf.text(&key("rope.scaling.type")) {
            Some("none") => None,
            Some("linear") | None => {
                gguf.number(&key("rope.scaling.factor")).or(gguf.number(&key("rope.scale_linear")))
            }
            Some(other) => return Err(Error::unsupported(format!("{other} scaling of its context"))),
        };
        let (size, inner) = (needed("embedding_length")?, needed("feed_forward_length")?);
        let heads = needed("attention.head_count")?;
        let shared_heads = given("attention.head_count_kv").unwrap_or(heads);
        let head_size = given("attention.key_length").unwrap_or(size / heads);
        let rotated = given("rope.dimension_count").unwrap_or(head_size);
        if !heads.is_multiple_of(shared_heads) || !(2..=head_size).contains(&rotated) {
            return Err(Error::damaged("the sizes of its attention heads do not fit each other"));
        }
        let optional = |name: &str, length| gguf.has(name).then(|| gguf.place(name, 1, length)).transpose();
        let (all, shared) = (heads * head_size, shared_heads * head_size);
        let shapes = [
            ("attn_q", all, size),
            ("attn_k", shared, size),
            ("attn_v", shared, size),
            ("attn_output", size, all),
            ("ffn_gate", inner, size),
            ("ffn_up", inner, size),
            ("ffn_down", size, inner),
        ];
        let layer = |index| {
            let weight = |name: &str| format!("blk.{index}.{name}.weight");
            Ok(Layer {
                matrices: try_map(shapes, |(name, rows, columns)| gguf.place(&weight(name), rows, columns))?,
                biases: try_map(shapes, |(name, rows, _)| optional(&format!("blk.{index}.{name}.bias"), rows))?,
                norms: try_map(["attn_norm", "ffn_norm"], |name| gguf.place(&weight(name), 1, size))?,
                head_norms: try_map(["attn_q_norm", "attn_k_norm"], |name| optional(&weight(name), head_size))?,
            })
        };
        let layers = (0..needed("block_count")?).map(layer).collect::<Result<_>>()?;
        let vocabulary = gguf.list("tokenizer.ggml.tokens").len();
        let embeddings = gguf.place("token_embd.weight", vocabulary, size)?;
        let base = gguf.number(&key("rope.freq_base")).unwrap_or(10_000.0);
        let stretch = stretch.filter(|factor| *factor > 0.0).unwrap_or(1.0);
        Ok(Self {
            architecture: architecture.into(),
            trained_context: needed("context_length")?,
            heads,
            shared_heads,
            head_size,
            epsilon: gguf.number(&key("attention.layer_norm_rms_epsilon")).unwrap_or(1e-5),
            speeds: (0..rotated / 2).map(|pair| base.powf(-2.0 * pair as f32 / rotated as f32) / stretch).collect(),
            slowdowns: optional("rope_freqs.weight", rotated / 2)?,
            embeddings,
            layers,
            norm: gguf.place("output_norm.weight", 1, size)?,
            output: if gguf.has("output.weight") { gguf.place("output.weight", vocabulary, size)? } else { embeddings },
        })
    }
}

pub struct Llama {
    plan: Plan,
    /// Embeddings are read from it a row at a time.
    file: File,
    layers: Vec<Layer<Matrix, Vec<f32>>>,
    norm: Vec<f32>,
    output: Matrix,
}

/// What the network remembers of the tokens that it has read.
pub struct Cache {
    pub tokens: Vec<u32>,
    layers: Vec<Vec<Head>>,
}

impl Cache {
    pub fn bytes(&self) -> usize {
        self.layers.iter().flatten().map(Head::bytes).sum()
    }

    pub fn prefix(&self, tokens: usize) -> Self {
        let layers = self.layers.iter().map(|heads| heads.iter().map(|head| head.prefix(tokens)).collect()).collect();
        Self { tokens: self.tokens[..tokens].to_vec(), layers }
    }

    pub fn truncate(&mut self, tokens: usize) {
        self.tokens.truncate(tokens);
        self.layers.iter_mut().flatten().for_each(|head| head.truncate(tokens));
    }
}

impl Layer<Matrix, Vec<f32>> {
    fn apply(&self, index: usize, input: &[f32]) -> Result<Vec<f32>> {
        let mut output = self.matrices[index].apply(input)?;
        self.biases[index].iter().for_each(|bias| rows::add(&mut output, bias));
        Ok(output)
    }
}

impl Llama {
    pub fn load(mut plan: Plan, file: File) -> Result<Self> {
        let optional = |place: Option<Place>| place.map(|place| place.row(&file, 0)).transpose();
        let load = |layer: &Layer<Place, Place>| {
            Ok(Layer {
                matrices: try_map(layer.matrices, |place| place.matrix(&file))?,
                biases: try_map(layer.biases, optional)?,
                norms: try_map(layer.norms, |place| place.row(&file, 0))?,
                head_norms: try_map(layer.head_norms, optional)?,
            })
        };
        let layers = plan.layers.iter().map(load).collect::<Result<_>>()?;
        let slowdowns = optional(plan.slowdowns)?.unwrap_or_default();
        plan.speeds.iter_mut().zip(slowdowns).for_each(|(speed, slowdown)| *speed /= slowdown);
        Ok(Self { layers, norm: plan.norm.row(&file, 0)?, output: plan.output.matrix(&file)?, plan, file })
    }

    pub fn empty_cache(&self) -> Cache {
        let heads = |_| (0..self.plan.shared_heads).map(|_| Head::new(self.plan.head_size)).collect();
        Cache { tokens: Vec::new(), layers: (0..self.layers.len()).map(heads).collect() }
    }

    /// Reads at least one more token, and gives the state of the last. After an error the cache is of no use.
    pub fn read(&self, cache: &mut Cache, tokens: &[u32]) -> Result<Vec<f32>> {
        let Plan { epsilon, heads, shared_heads, head_size, .. } = self.plan;
        let size = self.norm.len();
        let embed = |token: &u32| self.plan.embeddings.row(&self.file, *token as usize);
        let mut states = tokens.iter().map(embed).collect::<Result<Vec<_>>>()?.concat();
        let turns = |position: usize| self.plan.speeds.iter().map(move |speed| (speed * position as f32).sin_cos());
        let turns: Vec<(f32, f32)> = (cache.tokens.len()..).take(tokens.len()).flat_map(turns).collect();
        for (index, (layer, cached)) in self.layers.iter().zip(&mut cache.layers).enumerate() {
            let input = rows::rms_norm(states.clone(), &layer.norms[0], epsilon);
            let positioned = |which: usize| -> Result<Vec<f32>> {
                let output = layer.apply(which, &input)?;
                Ok(self.rotate(output, layer.head_norms[which].as_deref(), &turns))
            };
            let remember = || -> Result<()> {
                Head::extend(cached, &positioned(1)?, &layer.apply(2, &input)?);
                Ok(())
            };
            let (queries, remembered) = rayon::join(|| positioned(0), remember);
            let mut queries = remembered.and(queries)?;
            if index + 1 == self.layers.len() {
                // Nothing reads what the last layer makes of the other tokens.
                states.drain(..states.len() - size);
                queries.drain(..queries.len() - heads * head_size);
            }
            rows::add(&mut states, &layer.apply(3, &attend(cached, &queries, heads / shared_heads, true))?);

            let input = rows::rms_norm(states.clone(), &layer.norms[1], epsilon);
            let (gates, values) = rayon::join(|| layer.apply(4, &input), || layer.apply(5, &input));
            let (mut gates, values) = (gates?, values?);
            gates.par_chunks_mut(1 << 14).zip(values.par_chunks(1 << 14)).for_each(|(a, b)| rows::gate(a, b));
            rows::add(&mut states, &layer.apply(6, &gates)?);
        }
        cache.tokens.extend(tokens);
        Ok(states)
    }

    /// A score for each token that could come next.
    pub fn logits(&self, state: Vec<f32>) -> Result<Vec<f32>> {
        Ok(self.output.apply(&rows::rms_norm(state, &self.norm, self.plan.epsilon))?)
    }

    /// Turns pairs of each head's dimensions by angles that grow with the token's position.
    fn rotate(&self, mut values: Vec<f32>, norm: Option<&[f32]>, turns: &[(f32, f32)]) -> Vec<f32> {
        if let Some(weights) = norm {
            values = rows::rms_norm(values, weights, self.plan.epsilon);
        }
        let (pairs, neighbours) = (self.plan.speeds.len(), self.plan.architecture == "llama");
        let width = values.len() / (turns.len() / pairs);
        let turn =
            |a: &mut f32, b: &mut f32, (sin, cos): &(f32, f32)| (*a, *b) = (*a * cos - *b * sin, *a * sin + *b * cos);
        for (token, turns) in values.chunks_mut(width).zip(turns.chunks(pairs)) {
            for head in token.chunks_mut(self.plan.head_size) {
                if neighbours {
                    head.as_chunks_mut().0.iter_mut().zip(turns).for_each(|([a, b], by)| turn(a, b, by));
                } else {
                    let (first, second) = head.split_at_mut(pairs);
                    first.iter_mut().zip(second).zip(turns).for_each(|((a, b), by)| turn(a, b, by));
                }
            }
        }
        values
    }
}
