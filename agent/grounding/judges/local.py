"""An entailment model as the judge. It runs locally, needs the `nli` extra, and only ever confirms."""

import math
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from agent.grounding.judges.deberta import Deberta

# How sure the model must be. `python -m evals.newsroom --judge nli` cross-validates this choice.
CONFIRMS_FROM = 0.985
_FILES = ("config.json", "tokenizer.json", "model.safetensors")

_loading = threading.Lock()
_loaded: dict[str, "Deberta"] = {}


def load(model: str, on_download: Callable[[int, int], None]) -> "Deberta":
    """`model` is a name on Hugging Face, or a folder. `on_download` is told the bytes done and in all."""
    from threadpoolctl import threadpool_limits

    from agent.grounding.judges.deberta import Deberta

    with _loading:
        if model not in _loaded:
            folder = Path(model).expanduser()
            _loaded[model] = Deberta(folder if folder.is_dir() else _downloaded(model, on_download))
            # A claim on each core is faster than all cores on one claim.
            threadpool_limits(1, "blas")
        return _loaded[model]


def entailment(model: "Deberta", premise: str, claim: str) -> float:
    logits = model.logits(premise, claim)
    return 1 / sum(math.exp(min(50, value - logits["entailment"])) for value in logits.values())


def _downloaded(model: str, on_download: Callable[[int, int], None]) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from tqdm import tqdm

    class Progress(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **{**options, "disable": True})
            self._done = options.get("initial") or 0

        def update(self, count: int = 1) -> None:
            self._done += count
            on_download(self._done, self.total or 0)

    # The cache first, so that a model which is already here needs no network.
    cached = [try_to_load_from_cache(model, name) for name in _FILES]
    paths = [
        path if isinstance(path, str) else hf_hub_download(model, name, tqdm_class=Progress)
        for name, path in zip(_FILES, cached, strict=True)
    ]
    return Path(paths[-1]).parent
