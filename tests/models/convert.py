"""Writes the GGUF files that scripts/test-models and the benchmark use, into the folder that is given.

smollm2-f16.gguf is SmolLM2-135M-Instruct. The others have seeded random weights: they stand in for the architectures
and tokenizers whose real weights are too large to fetch for a test.
"""

import importlib.metadata
import io
import json
import sys
from pathlib import Path

import gguf
import numpy as np
import sentencepiece

from safetensors_file import read_tensors, snapshot

OUT = Path(sys.argv[1])
SMOL = snapshot("HuggingFaceTB/SmolLM2-135M-Instruct")
CHATML = json.loads((SMOL / "tokenizer_config.json").read_text())["chat_template"]
PARTS = {
    "attn_norm": "input_layernorm",
    "ffn_norm": "post_attention_layernorm",
    "attn_q": "self_attn.q_proj",
    "attn_k": "self_attn.k_proj",
    "attn_v": "self_attn.v_proj",
    "attn_output": "self_attn.o_proj",
    "ffn_gate": "mlp.gate_proj",
    "ffn_up": "mlp.up_proj",
    "ffn_down": "mlp.down_proj",
}


def byte_pairs(pre, template=CHATML):
    """SmolLM2's vocabulary, under any pre-tokenizer."""

    def add(writer):
        tokenizer = json.loads((SMOL / "tokenizer.json").read_text())
        tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
        control = {token["content"] for token in tokenizer["added_tokens"]}
        writer.add_tokenizer_model("gpt2")
        writer.add_tokenizer_pre(pre)
        writer.add_token_list(tokens)
        writer.add_token_types([3 if token in control else 1 for token in tokens])
        writer.add_token_merges([it if isinstance(it, str) else " ".join(it) for it in tokenizer["model"]["merges"]])
        writer.add_bos_token_id(1)
        writer.add_eos_token_id(2)
        writer.add_chat_template(template)
        return tokens

    return add


def sentence_pieces(writer):
    """A vocabulary of Llama 2's kind, learnt from this repository's documentation."""
    trained = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        input=sorted(map(str, (Path(__file__).parents[2] / "docs").glob("*.md"))),
        model_writer=trained,
        model_type="bpe",
        vocab_size=2001,
        byte_fallback=True,
        minloglevel=2,
    )
    model = sentencepiece.SentencePieceProcessor(model_proto=trained.getvalue())
    ids = range(model.vocab_size())
    writer.add_tokenizer_model("llama")
    tokens = [model.id_to_piece(it) for it in ids]
    writer.add_token_list(tokens)
    writer.add_token_scores([model.get_score(it) for it in ids])
    writer.add_token_types([2 if model.is_unknown(it) else 3 if model.is_control(it) else 6 if model.is_byte(it) else 1 for it in ids])
    writer.add_chat_template(
        "{{ bos_token }}{% for it in messages %}{% if it.role == 'assistant' %}{{ it.content + eos_token }}"
        "{% else %}[INST] {{ it.content }} [/INST]{% endif %}{% endfor %}"
    )
    return tokens


def write(name, architecture, tokenizer, tensors, *, layers, size, inner, heads, shared, head_size, base):
    writer = gguf.GGUFWriter(OUT / f"{name}.gguf", architecture)
    writer.add_file_type(1)
    writer.add_block_count(layers)
    writer.add_context_length(8192)
    writer.add_embedding_length(size)
    writer.add_feed_forward_length(inner)
    writer.add_head_count(heads)
    writer.add_head_count_kv(shared)
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_rope_freq_base(base)
    writer.add_layer_norm_rms_eps(1e-5)
    for key, tensor in tensors(tokenizer(writer)):
        writer.add_tensor(key, tensor.astype(np.float16 if tensor.ndim == 2 else np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def smollm2(_):
    tensors = read_tensors(SMOL / "model.safetensors")
    yield "token_embd.weight", tensors["model.embed_tokens.weight"]
    yield "output_norm.weight", tensors["model.norm.weight"]
    for layer in range(30):
        for ours, theirs in PARTS.items():
            tensor = tensors[f"model.layers.{layer}.{theirs}.weight"]
            if ours in ("attn_q", "attn_k"):
                # GGUF's llama rotates neighbouring dimensions, where transformers pairs the halves of a head.
                tensor = tensor.reshape(-1, 2, 32, 576).swapaxes(1, 2).reshape(tensor.shape)
            yield f"blk.{layer}.{ours}.weight", tensor


def invented(name, architecture, tokenizer, *, layers=2, size=256, inner=512, heads=4, shared=2, head_size=64, slowed=False):
    random = np.random.default_rng(7)

    def matrix(rows, columns):
        return random.standard_normal((rows, columns), np.float32) / columns**0.5

    def tensors(tokens):
        # It writes only plain words, since llama-server fails on a reply that is not UTF-8.
        is_word = np.array([[token.lstrip("Ġ▁").isalpha() and token.lstrip("Ġ▁").isascii()] for token in tokens])
        yield "token_embd.weight", matrix(len(tokens), size)
        yield "output.weight", 4 * matrix(len(tokens), size) * is_word
        yield "output_norm.weight", random.uniform(0.5, 1.5, size)
        if slowed:
            yield "rope_freqs.weight", np.linspace(1, 8, head_size // 2)
        attention = {"attn_q": heads * head_size, "attn_k": shared * head_size, "attn_v": shared * head_size}
        shapes = {part: (rows, size) for part, rows in attention.items()}
        shapes |= {"attn_output": (size, heads * head_size), "ffn_gate": (inner, size), "ffn_up": (inner, size), "ffn_down": (size, inner)}
        norms = {"attn_norm": size, "ffn_norm": size}
        if architecture == "qwen3":
            norms |= {"attn_q_norm": head_size, "attn_k_norm": head_size}
        for layer in range(layers):
            yield from ((f"blk.{layer}.{part}.weight", matrix(*shape)) for part, shape in shapes.items())
            yield from ((f"blk.{layer}.{part}.weight", random.uniform(0.5, 2, length)) for part, length in norms.items())
            if architecture == "qwen2":
                yield from ((f"blk.{layer}.{part}.bias", random.uniform(-0.3, 0.3, rows)) for part, rows in attention.items())

    sizes = dict(layers=layers, size=size, inner=inner, heads=heads, shared=shared, head_size=head_size)
    write(name, architecture, tokenizer, tensors, base=500_000, **sizes)


OUT.mkdir(parents=True, exist_ok=True)
sizes = dict(layers=30, size=576, inner=1536, heads=9, shared=3, head_size=64)
write("smollm2-f16", "llama", byte_pairs("smollm"), smollm2, base=100_000, **sizes)
invented("qwen2-f16", "qwen2", byte_pairs("qwen2"))
invented("qwen3-f16", "qwen3", byte_pairs("qwen2"), head_size=128)
invented("llama3-f16", "llama", byte_pairs("llama-bpe"), slowed=True)
invented("llama2-f16", "llama", sentence_pieces, shared=4)
# Qwen3-0.6B's sizes, for timing the K types, which SmolLM2's rows are mostly too short for.
invented("wide-f16", "qwen3", byte_pairs("qwen2"), layers=28, size=1024, inner=3072, heads=16, shared=8, head_size=128)
# Real chat templates, which the trl package collects.
for family in "qwen2_5 qwen3 qwen3_instruct_2507 qwen3_training llama3_1 llama3_2 llama3 smollm2 tinyllama mistral mistral_7b_v0_3 deepseek_r1_distill".split():
    source = importlib.metadata.distribution("trl").locate_file(f"trl/chat_templates/{family}.jinja").read_text()
    (OUT / f"template-{family}.jinja").write_text(source)
    invented(f"template-{family}", "llama", byte_pairs("qwen2", source), layers=1, size=32, inner=32)
