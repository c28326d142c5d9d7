"""A DeBERTa-v3 classifier's forward pass in NumPy, which spares the install a tensor framework."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer, Truncation

_MOST_TOKENS = 512

_Array = NDArray[np.float32]


class Deberta:
    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        if config.get("model_type") != "deberta-v2" or not config.get("share_att_key"):
            raise ValueError(f"{folder} does not hold a DeBERTa-v3 model.")
        self._labels = [config["id2label"][str(number)].lower() for number in range(len(config["id2label"]))]
        self._heads: int = config["num_attention_heads"]
        self._epsilon: float = config["layer_norm_eps"]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self._weights: dict[str, _Array] = {
            name.removeprefix("deberta."): array.astype(np.float32, copy=False)
            for name, array in load_file(folder / "model.safetensors").items()
        }
        self._layers = [f"encoder.layer.{number}" for number in range(config["num_hidden_layers"])]
        self._buckets = _buckets(config["position_buckets"], config["max_position_embeddings"])
        positions = self._norm("encoder.LayerNorm", self._weights["encoder.rel_embeddings.weight"])
        self._positions = {
            layer: (self._by_head(layer, "query", positions), self._by_head(layer, "key", positions))
            for layer in self._layers
        }

    def logits(self, premise: str, hypothesis: str) -> dict[str, float]:
        cut = Truncation(max_length=_MOST_TOKENS)
        ids = list(self._tokenizer.encode((premise, hypothesis), padding=None, truncation=cut).ids)
        state = self._norm("embeddings.LayerNorm", self._weights["embeddings.word_embeddings.weight"][ids])
        for layer in self._layers:
            mixed = self._attend(layer, state)
            if layer == self._layers[-1]:
                # The classifier reads only the first token.
                state, mixed = state[:1], mixed[:1]
            attended = self._linear(f"{layer}.attention.output.dense", mixed)
            state = self._norm(f"{layer}.attention.output.LayerNorm", state + attended)
            inner = _gelu(self._linear(f"{layer}.intermediate.dense", state))
            state = self._norm(
                f"{layer}.output.LayerNorm", state + self._linear(f"{layer}.output.dense", inner)
            )
        scores = self._linear("classifier", _gelu(self._linear("pooler.dense", state[:1])))[0]
        return dict(zip(self._labels, map(float, scores), strict=True))

    def _attend(self, layer: str, state: _Array) -> _Array:
        """Disentangled attention: content to content, content to position and position to content."""
        query, key, value = (self._by_head(layer, part, state) for part in ("query", "key", "value"))
        length = len(state)
        buckets = self._buckets[:length, :length]
        low, high = buckets.min(), buckets.max() + 1
        position_query, position_key = (
            each[:, low:high].transpose(0, 2, 1) for each in self._positions[layer]
        )
        rows = np.arange(length) * (high - low) - low
        scores = query @ key.transpose(0, 2, 1)
        scores += (query @ position_key).reshape(self._heads, -1).take(buckets + rows[:, None], axis=1)
        scores += (key @ position_query).reshape(self._heads, -1).take(buckets + rows[None, :], axis=1)
        scores *= (3 * query.shape[-1]) ** -0.5
        scores -= scores.max(axis=-1, keepdims=True)
        np.exp(scores, out=scores)
        mixed: _Array = scores @ value / scores.sum(axis=-1, keepdims=True)
        return mixed.transpose(1, 0, 2).reshape(length, -1)

    def _by_head(self, layer: str, part: str, state: _Array) -> _Array:
        projected = self._linear(f"{layer}.attention.self.{part}_proj", state)
        return projected.reshape(len(state), self._heads, -1).transpose(1, 0, 2)

    def _linear(self, name: str, state: _Array) -> _Array:
        return state @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _norm(self, name: str, state: _Array) -> _Array:
        centred = state - state.mean(axis=-1, keepdims=True)
        centred /= np.sqrt((centred * centred).mean(axis=-1, keepdims=True) + self._epsilon)
        scaled: _Array = centred * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]
        return scaled


def _gelu(state: _Array) -> _Array:
    curved: _Array = 0.5 * state * (1 + np.tanh(state * (0.7978846 + 0.0356774 * state * state)))
    return curved


def _buckets(count: int, longest: int) -> NDArray[np.int64]:
    """For each pair of tokens, the row of their distance: exact when near, logarithmic when far."""
    distance = np.subtract.outer(np.arange(_MOST_TOKENS), np.arange(_MOST_TOKENS))
    middle = count // 2
    growth = np.log(np.maximum(abs(distance), middle) / middle) / np.log((longest - 1) / middle)
    far = (np.ceil(growth * (middle - 1)) + middle) * np.sign(distance)
    rows: NDArray[np.int64] = np.where(abs(distance) <= middle, distance, far).astype(np.int64) + count
    return rows.clip(0, 2 * count - 1)
