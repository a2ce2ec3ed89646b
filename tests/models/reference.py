"""Embeddings and rerank scores in plain NumPy, from the published weights. Reads {query, texts} and prints JSON."""

import json
import math
import sys

import numpy as np
from tokenizers import Tokenizer

from safetensors_file import read_tensors, snapshot

HEADS = 12


class Bert:
    def __init__(self, repository, limit):
        tensors = read_tensors(snapshot(repository) / "model.safetensors")
        self.weights = {name.removeprefix("bert."): tensor for name, tensor in tensors.items()}
        self.tokenizer = Tokenizer.from_file(str(snapshot(repository) / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(limit)

    def linear(self, name, x):
        return x @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def norm(self, name, x):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-12)
        return x * self.weights[f"{name}.LayerNorm.weight"] + self.weights[f"{name}.LayerNorm.bias"]

    def states(self, *texts):
        tokens = self.tokenizer.encode(*texts)
        rows = {"word": tokens.ids, "token_type": tokens.type_ids, "position": range(len(tokens.ids))}
        x = self.norm("embeddings", sum(self.weights[f"embeddings.{of}_embeddings.weight"][list(at)] for of, at in rows.items()))
        for layer in (f"encoder.layer.{index}" for index in range(6)):
            parts = (self.linear(f"{layer}.attention.self.{part}", x) for part in ("query", "key", "value"))
            query, key, value = (part.reshape(len(x), HEADS, -1).swapaxes(0, 1) for part in parts)
            scores = query @ key.swapaxes(1, 2) / math.sqrt(key.shape[-1])
            scores = np.exp(scores - scores.max(-1, keepdims=True))
            mixed = (scores / scores.sum(-1, keepdims=True) @ value).swapaxes(0, 1).reshape(x.shape)
            x = self.norm(f"{layer}.attention.output", x + self.linear(f"{layer}.attention.output.dense", mixed))
            inner = self.linear(f"{layer}.intermediate.dense", x)
            inner = inner * (1 + np.vectorize(math.erf)(inner / math.sqrt(2))) / 2
            x = self.norm(f"{layer}.output", x + self.linear(f"{layer}.output.dense", inner))
        return x


asked = json.loads(sys.argv[1])
embedder, reranker = Bert("sentence-transformers/all-MiniLM-L6-v2", 256), Bert("cross-encoder/ms-marco-MiniLM-L6-v2", 512)
means = [embedder.states(text).mean(0) for text in asked["texts"]]
pooled = [np.tanh(reranker.linear("pooler.dense", reranker.states(asked["query"], text)[0])) for text in asked["texts"]]
vectors = [(mean / np.linalg.norm(mean)).tolist() for mean in means]
print(json.dumps({"vectors": vectors, "scores": [reranker.linear("classifier", it).item() for it in pooled]}))
