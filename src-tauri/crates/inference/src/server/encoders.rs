//! Embeddings, as OpenAI has them, and reranking, as llama.cpp does.

use base64::Engine;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Kind, Server};
use crate::chat::Texts;
use crate::error::{Error, Result};

const MAX_TEXTS: usize = 2048;

#[derive(Deserialize)]
pub struct Embed {
    model: Option<String>,
    input: Texts,
    encoding_format: Option<String>,
}

#[derive(Deserialize)]
pub struct Rerank {
    model: Option<String>,
    query: String,
    documents: Vec<String>,
    top_n: Option<usize>,
}

fn check(texts: &[String]) -> Result<()> {
    match texts.len() {
        ..=MAX_TEXTS => Ok(()),
        _ => Err(Error::Request(format!("A request can have at most {MAX_TEXTS} texts"))),
    }
}

fn usage(tokens: usize) -> Value {
    json!({"prompt_tokens": tokens, "total_tokens": tokens})
}

pub async fn embed(server: &Server, Embed { model, input, encoding_format }: Embed) -> Result<Value> {
    check(input.as_slice())?;
    let entry = server.find(Kind::Embeddings, model.as_deref())?;
    let threads = if input.as_slice().len() == 1 { &server.query_threads } else { &server.encoder_threads };
    let bert = server.embeddings.get(&entry, threads).await?;
    let (vectors, tokens) = threads.run(move || bert.embed(input.as_slice())).await?;
    let item = |(index, vector): (usize, Vec<f32>)| {
        let embedding: Value = match encoding_format.as_deref() {
            Some("base64") => {
                let bytes: Vec<u8> = vector.into_iter().flat_map(f32::to_le_bytes).collect();
                base64::engine::general_purpose::STANDARD.encode(bytes).into()
            }
            _ => vector.into(),
        };
        json!({"object": "embedding", "index": index, "embedding": embedding})
    };
    let data: Value = vectors.into_iter().enumerate().map(item).collect();
    Ok(json!({"object": "list", "model": entry.name, "data": data, "usage": usage(tokens)}))
}

pub async fn rerank(server: &Server, Rerank { model, query, documents, top_n }: Rerank) -> Result<Value> {
    check(&documents)?;
    let (entry, threads) = (server.find(Kind::Reranker, model.as_deref())?, &server.encoder_threads);
    let bert = server.reranker.get(&entry, threads).await?;
    let (scores, tokens) =
        threads.run(move || bert.rerank(&query, &documents)).await.map_err(|it| it.of(&entry.path))?;
    let mut ranked: Vec<(usize, f32)> = scores.into_iter().enumerate().collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    let best = ranked.into_iter().take(top_n.unwrap_or(usize::MAX));
    let results: Value = best.map(|(index, score)| json!({"index": index, "relevance_score": score})).collect();
    Ok(json!({"object": "list", "model": entry.name, "results": results, "usage": usage(tokens)}))
}
