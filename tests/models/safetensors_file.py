"""Reading the models that tests/models/install fetched."""

import json
from pathlib import Path

import numpy as np


def snapshot(repository):
    return Path(__file__).parent / "cache/hub" / f"models--{repository.replace('/', '--')}" / "snapshots/main"


def read_tensors(path):
    """Its floating-point tensors, as float32. The safetensors package cannot give NumPy a bfloat16."""
    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    tensors = {}
    for name, about in json.loads(data[8:start]).items():
        if about.get("dtype") in ("F32", "BF16"):
            raw = data[start + about["data_offsets"][0] : start + about["data_offsets"][1]]
            bits = np.frombuffer(raw, "<u4") if about["dtype"] == "F32" else np.frombuffer(raw, "<u2").astype("<u4") << 16
            tensors[name] = bits.view("<f4").reshape(about["shape"])
    return tensors
