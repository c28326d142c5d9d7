"""A two-layer DeBERTa-v3 whose weights follow from a formula, so that its logits can be known in advance."""

import json
import math

import numpy as np
from safetensors.numpy import save_file

VOCABULARY = {
    word: number for number, word in enumerate(["?", "Acme", "makes", "pumps", "valves", "in", "Leeds"])
}
# The last is long enough for distances to fall into the logarithmic buckets.
PAIRS = [
    ("Acme makes pumps", "Acme makes valves"),
    ("pumps in Leeds", "Acme"),
    ("Acme makes pumps in Leeds " * 9, "valves in Hull"),
]
_LINEAR = """attention.self.query_proj attention.self.key_proj attention.self.value_proj
    attention.output.dense intermediate.dense output.dense"""
_CONFIG = {
    "model_type": "deberta-v2",
    "vocab_size": len(VOCABULARY),
    "hidden_size": 8,
    "intermediate_size": 8,
    "pooler_hidden_size": 8,
    "num_attention_heads": 2,
    "num_hidden_layers": 2,
    "layer_norm_eps": 1e-7,
    "share_att_key": True,
    "relative_attention": True,
    "pos_att_type": ["p2c", "c2p"],
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
    "position_buckets": 16,
    "max_position_embeddings": 512,
    "id2label": {"0": "contradiction", "1": "entailment", "2": "neutral"},
}


def tiny_model(folder, bias=(0, 0, 0)):
    shapes = {"embeddings.word_embeddings": (len(VOCABULARY), 8), "encoder.rel_embeddings": (32, 8)}
    shapes |= {"embeddings.LayerNorm": (8,), "encoder.LayerNorm": (8,)}
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        shapes |= {f"{layer}.{name}": (8, 8) for name in _LINEAR.split()}
        shapes |= {f"{layer}.{name}.LayerNorm": (8,) for name in ("attention.output", "output")}
    shapes = {f"deberta.{name}": shape for name, shape in shapes.items()} | {
        "pooler.dense": (8, 8),
        "classifier": (3, 8),
    }
    weights = {}
    for number, (name, shape) in enumerate(shapes.items()):
        waves = np.sin(np.arange(math.prod(shape)) ** 2 * 0.37 + number).reshape(shape)
        weights[f"{name}.weight"] = (1 + 0.2 * waves if len(shape) == 1 else 0.6 * waves).astype("f")
        if not name.endswith("_embeddings"):
            weights[f"{name}.bias"] = (0.1 * np.cos(np.arange(shape[0]) + number)).astype("f")
    save_file(weights | {"classifier.bias": np.array(bias, "f")}, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(_CONFIG))
    model = {"type": "WordLevel", "vocab": VOCABULARY, "unk_token": "?"}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": model,
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return str(folder)
