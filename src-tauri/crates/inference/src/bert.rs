//! BERT, as the embedding model and the reranker use it. Texts are laid end to end, so nothing is spent on padding.

use std::collections::HashMap;
use std::path::Path;

use candle_core::{DType, Device, Tensor};
use rayon::prelude::*;
use reeve_kernels::{Dense, Head, attend, rows};
use serde::Deserialize;
use tokenizers::{EncodeInput, Encoding, Tokenizer, TruncationParams};

use crate::error::{Error, Result};

/// About as many as keep a batch's activations in a core's cache.
const BATCH_TOKENS: usize = 96;

#[derive(Deserialize)]
struct Config {
    hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    max_position_embeddings: usize,
    vocab_size: usize,
    layer_norm_eps: f32,
}

pub struct Bert {
    config: Config,
    tokenizer: Tokenizer,
    words: Vec<f32>,
    positions: Vec<f32>,
    segments: Vec<f32>,
    norm: Norm,
    layers: Vec<Layer>,
    /// A reranker's pooler and classifier.
    scorer: Option<[Linear; 2]>,
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    mix: Linear,
    mix_norm: Norm,
    up: Linear,
    down: Linear,
    down_norm: Norm,
}

struct Linear(Dense, Vec<f32>);

struct Norm(Vec<f32>, Vec<f32>);

impl Linear {
    fn apply(&self, input: &[f32]) -> Vec<f32> {
        let mut output = self.0.apply(input);
        rows::add(&mut output, &self.1);
        output
    }
}

struct Weights(HashMap<String, Tensor>);

impl Weights {
    fn get(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let tensor = self.0.get(name).or_else(|| self.0.get(&format!("bert.{name}"))).filter(|it| it.dims() == shape);
        let tensor = tensor.ok_or_else(|| Error::damaged(format!("it has no {name} of shape {shape:?}")))?;
        Ok(tensor.to_dtype(DType::F32)?.flatten_all()?.to_vec1()?)
    }

    fn linear(&self, name: &str, rows: usize, columns: usize) -> Result<Linear> {
        let weights = self.get(&format!("{name}.weight"), &[rows, columns])?;
        Ok(Linear(Dense::new(&weights, columns), self.get(&format!("{name}.bias"), &[rows])?))
    }

    fn norm(&self, name: &str, size: usize) -> Result<Norm> {
        let part = |part| self.get(&format!("{name}.LayerNorm.{part}"), &[size]);
        Ok(Norm(part("weight")?, part("bias")?))
    }
}

impl Bert {
    /// A text is cut after `context` tokens.
    pub fn load(folder: &Path, context: usize) -> Result<Self> {
        let config: Config =
            serde_json::from_slice(&std::fs::read(folder.join("config.json"))?).map_err(Error::damaged)?;
        let Config { hidden_size: size, intermediate_size: inner, max_position_embeddings: positions, .. } = config;
        let mut tokenizer: Tokenizer =
            std::fs::read_to_string(folder.join("tokenizer.json"))?.parse().map_err(Error::damaged)?;
        let heads_fit = size > 0 && inner > 0 && size.is_multiple_of(config.num_attention_heads);
        if !heads_fit || tokenizer.get_vocab_size(false) > config.vocab_size {
            return Err(Error::damaged("its sizes do not fit each other"));
        }
        let truncation = TruncationParams { max_length: context.min(positions), ..Default::default() };
        tokenizer.with_padding(None).with_truncation(Some(truncation)).map_err(Error::damaged)?;
        // "[SEP]" in a text is text.
        tokenizer.set_encode_special_tokens(true);
        let weights = Weights(candle_core::safetensors::load(folder.join("model.safetensors"), &Device::Cpu)?);
        let layer = |index| {
            let name = |part: &str| format!("encoder.layer.{index}.{part}");
            Ok(Layer {
                query: weights.linear(&name("attention.self.query"), size, size)?,
                key: weights.linear(&name("attention.self.key"), size, size)?,
                value: weights.linear(&name("attention.self.value"), size, size)?,
                mix: weights.linear(&name("attention.output.dense"), size, size)?,
                mix_norm: weights.norm(&name("attention.output"), size)?,
                up: weights.linear(&name("intermediate.dense"), inner, size)?,
                down: weights.linear(&name("output.dense"), size, inner)?,
                down_norm: weights.norm(&name("output"), size)?,
            })
        };
        let scorer =
            || Some([weights.linear("pooler.dense", size, size).ok()?, weights.linear("classifier", 1, size).ok()?]);
        Ok(Self {
            words: weights.get("embeddings.word_embeddings.weight", &[config.vocab_size, size])?,
            positions: weights.get("embeddings.position_embeddings.weight", &[positions, size])?,
            segments: weights.get("embeddings.token_type_embeddings.weight", &[2, size])?,
            norm: weights.norm("embeddings", size)?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?,
            scorer: scorer(),
            tokenizer,
            config,
        })
    }

    /// The mean of each text's tokens, at unit length; and how many tokens were read.
    pub fn embed(&self, texts: &[String]) -> Result<(Vec<Vec<f32>>, usize)> {
        let size = self.config.hidden_size;
        self.in_batches(texts.iter().map(|text| text.as_str().into()).collect(), &|batch| {
            let states = self.forward(batch, false);
            let mut tokens = states.chunks(size);
            let pool = |text: &Encoding| {
                let mut sum = vec![0.0; size];
                tokens.by_ref().take(text.len()).for_each(|token| rows::add(&mut sum, token));
                let length = sum.iter().map(|value| value * value).sum::<f32>().sqrt().max(1e-12);
                sum.into_iter().map(|value| value / length).collect()
            };
            batch.iter().map(pool).collect()
        })
    }

    /// A logit for each passage; and how many tokens were read.
    pub fn rerank(&self, query: &str, passages: &[String]) -> Result<(Vec<f32>, usize)> {
        let [pooler, classifier] = self.scorer.as_ref().ok_or_else(|| Error::damaged("it has no classifier"))?;
        let (scores, tokens) =
            self.in_batches(passages.iter().map(|it| (query, it.as_str()).into()).collect(), &|batch| {
                let pooled: Vec<f32> = pooler.apply(&self.forward(batch, true)).into_iter().map(f32::tanh).collect();
                vec![classifier.apply(&pooled)]
            })?;
        Ok((scores.concat(), tokens))
    }

    fn in_batches(
        &self,
        inputs: Vec<EncodeInput>,
        run: &(dyn Fn(&[Encoding]) -> Vec<Vec<f32>> + Sync),
    ) -> Result<(Vec<Vec<f32>>, usize)> {
        let encode = |input| self.tokenizer.encode_fast(input, true).map_err(Error::internal);
        let texts: Vec<Encoding> =
            inputs.into_par_iter().map(encode).collect::<Vec<_>>().into_iter().collect::<Result<_>>()?;
        let mut tokens = 0;
        let is_full = |text: &Encoding| {
            tokens += text.len();
            tokens >= BATCH_TOKENS && std::mem::take(&mut tokens) > 0
        };
        let batches: Vec<&[Encoding]> = texts.split_inclusive(is_full).collect();
        let results: Vec<Vec<Vec<f32>>> = batches.into_par_iter().map(run).collect();
        Ok((results.into_iter().flatten().collect(), texts.iter().map(Encoding::len).sum()))
    }

    /// The last layer's state of every token, or only of each text's first.
    fn forward(&self, texts: &[Encoding], only_first: bool) -> Vec<f32> {
        let Config { hidden_size: size, num_attention_heads: head_count, layer_norm_eps: epsilon, .. } = self.config;
        let mut states = Vec::new();
        for text in texts {
            for (position, (word, segment)) in text.get_ids().iter().zip(text.get_type_ids()).enumerate() {
                let start = states.len();
                states.extend_from_slice(&self.words[*word as usize * size..][..size]);
                rows::add(&mut states[start..], &self.positions[position * size..][..size]);
                rows::add(&mut states[start..], &self.segments[usize::from(*segment > 0) * size..][..size]);
            }
        }
        rows::layer_norm(&mut states, &self.norm.0, &self.norm.1, epsilon);
        let span = |end: &mut usize, text: &Encoding| Some(std::mem::replace(end, *end + text.len() * size)..*end);
        let spans: Vec<_> = texts.iter().scan(0, span).collect();
        let add = |states: &mut [f32], change: Vec<f32>, Norm(weights, biases): &Norm| {
            rows::add(states, &change);
            rows::layer_norm(states, weights, biases, epsilon);
        };
        for (index, layer) in self.layers.iter().enumerate() {
            let (keys, values) = (layer.key.apply(&states), layer.value.apply(&states));
            let narrowed = only_first && index + 1 == self.layers.len();
            if narrowed {
                states = spans.iter().flat_map(|span| &states[span.start..][..size]).copied().collect();
            }
            let (queries, mut mixed) = (layer.query.apply(&states), Vec::new());
            for span in &spans {
                let mut heads: Vec<Head> = (0..head_count).map(|_| Head::new(size / head_count)).collect();
                Head::extend(&mut heads, &keys[span.clone()], &values[span.clone()]);
                let own = &queries[mixed.len()..][..if narrowed { size } else { span.len() }];
                mixed.extend(attend(&heads, own, 1, false));
            }
            add(&mut states, layer.mix.apply(&mixed), &layer.mix_norm);
            let mut inner = layer.up.apply(&states);
            rows::gelu(&mut inner);
            add(&mut states, layer.down.apply(&inner), &layer.down_norm);
        }
        states
    }
}
