//! Local models on candle: GGUF chat, embeddings and reranking, behind an OpenAI-compatible server.
//!
//! It knows nothing of the rest of Reeve. `bert` and `llama` are the networks, over the arithmetic of `reeve-kernels`.
//! `chat` turns messages into tokens and tokens into a reply, and `server` speaks HTTP.

mod bert;
mod chat;
mod error;
mod gguf;
mod llama;
mod server;

pub use chat::{Summary, inspect};
pub use error::Error;
pub use server::{Entry, Kind, Server};
