//! Local models, with tiny GGUF files that the tests write. scripts/test-models has the tests with real chat weights.

mod chat;
pub mod gguf;
mod hub;
mod pulls;
mod server;
mod supervised;

/// What tests/models/install fetched.
const HF_HOME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/models/cache");
