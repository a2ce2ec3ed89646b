//! The models that are known by name, and which of them suits a machine.

use reeve_contracts::{LocalModel, ModelKind, OfferedModel};

pub const ENCODER_WEIGHTS: &str = "model.safetensors";
pub const ENCODER_FILES: [&str; 3] = ["config.json", "tokenizer.json", ENCODER_WEIGHTS];

pub struct Offer {
    pub name: &'static str,
    pub kind: ModelKind,
    pub source: &'static str,
    summary: &'static str,
    megabytes: u64,
    /// The weights, and the attention cache of a full context.
    memory_megabytes: u64,
}

/// Qwen3 is trained to call tools, is under Apache 2.0, and is published as GGUF by its makers. Smallest first.
pub const OFFERS: [Offer; 5] = [
    Offer {
        name: "qwen3-1.7b",
        kind: ModelKind::Chat,
        source: "Qwen/Qwen3-1.7B-GGUF:Q8_0",
        summary: "Qwen3 with 1.7 billion parameters, for machines with little memory.",
        megabytes: 1_830,
        memory_megabytes: 5_700,
    },
    Offer {
        name: "qwen3-4b",
        kind: ModelKind::Chat,
        source: "Qwen/Qwen3-4B-GGUF:Q4_K_M",
        summary: "Qwen3 with 4 billion parameters.",
        megabytes: 2_500,
        memory_megabytes: 7_500,
    },
    Offer {
        name: "qwen3-8b",
        kind: ModelKind::Chat,
        source: "Qwen/Qwen3-8B-GGUF:Q4_K_M",
        summary: "Qwen3 with 8 billion parameters: the largest of these, and the slowest.",
        megabytes: 5_030,
        memory_megabytes: 10_100,
    },
    Offer {
        name: "embeddings",
        kind: ModelKind::Embeddings,
        source: "sentence-transformers/all-MiniLM-L6-v2",
        summary: "Lets memory search by meaning as well as by words.",
        megabytes: 91,
        memory_megabytes: 200,
    },
    Offer {
        name: "reranker",
        kind: ModelKind::Reranker,
        source: "cross-encoder/ms-marco-MiniLM-L6-v2",
        summary: "Reorders memory's best hits by reading each beside the query.",
        megabytes: 92,
        memory_megabytes: 200,
    },
];

pub fn machine_memory() -> u64 {
    let Ok(mut system) = sysinfo::System::new() else { return 0 };
    system.refresh_memory();
    system.total_memory()
}

/// The largest chat model that leaves half of the memory to the work itself, or else the smallest.
pub fn recommended(memory: u64) -> &'static Offer {
    let fits = |offer: &&Offer| offer.kind == ModelKind::Chat && offer.memory_megabytes * 1_000_000 <= memory / 2;
    OFFERS.iter().rfind(fits).unwrap_or(&OFFERS[0])
}

pub fn list(installed: &[LocalModel], memory: u64) -> Vec<OfferedModel> {
    let describe = |offer: &Offer| OfferedModel {
        name: offer.name.into(),
        kind: offer.kind,
        summary: offer.summary.into(),
        source: offer.source.into(),
        bytes: offer.megabytes * 1_000_000,
        memory_bytes: offer.memory_megabytes * 1_000_000,
        recommended: offer.name == recommended(memory).name,
        installed: installed.iter().any(|model| model.name == offer.name && !model.missing),
    };
    OFFERS.iter().map(describe).collect()
}
