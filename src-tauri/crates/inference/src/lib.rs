//! Local models on candle: GGUF chat, embeddings and reranking, behind an OpenAI-compatible server.
//!
//! It knows nothing of the rest of Reeve. `math` is the arithmetic, `bert` and `llama` are the networks, `chat` turns
//! messages into tokens and tokens into a reply, and `server` speaks HTTP.

mod bert;
mod chat;
mod error;
mod gguf;
mod llama;
mod math;
mod server;

pub use chat::{Summary, inspect};
pub use error::Error;
pub use server::{Entry, Kind, Server};
