//! Local models on candle: GGUF chat, embeddings and reranking.
