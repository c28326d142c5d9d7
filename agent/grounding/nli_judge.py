"""A small entailment model as the judge. It runs on this machine and needs the `nli` extra."""

import asyncio
import math
import threading
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from agent.grounding.coverage import SUPPORTED_FROM, probability
from agent.grounding.judges import Case, Ruling
from agent.grounding.weights import ENTAILMENT

if TYPE_CHECKING:
    from agent.grounding.deberta import Deberta

DEFAULT = "cross-encoder/nli-deberta-v3-xsmall"

_loading = threading.Lock()


class NliJudge:
    def __init__(self, model: str = DEFAULT) -> None:
        """`model` is a DeBERTa-v3 entailment model: its name on the Hugging Face hub, or a folder."""
        self._model = model

    async def rule(self, cases: Sequence[Case]) -> Sequence[Ruling | None]:
        # A thread for each case, so that a deadline or Stop takes effect between them.
        return [None if case.is_translated else await asyncio.to_thread(self._rule, case) for case in cases]

    def logits(self, premise: str, claim: str) -> Mapping[str, float]:
        with _loading:
            model = _load(self._model)
        return model.logits(premise, claim)

    def features(self, case: Case) -> tuple[float, ...]:
        premise = " ".join(filter(None, (case.titles[0] and f"{case.titles[0]}.", *case.passages)))
        logits = self.logits(premise, case.claim)
        entails, contradicts = (
            logits[label] - logits["neutral"] for label in ("entailment", "contradiction")
        )
        score = min(max(case.score, 0.01), 0.99)
        return 1.0, math.log(score / (1 - score)), entails, contradicts, max(contradicts, 0.0)

    def _rule(self, case: Case) -> Ruling:
        score = probability(self.features(case), ENTAILMENT)
        if score >= SUPPORTED_FROM:
            return Ruling("supported", case.passages[0], score=score)
        # It is wrong too often to put a mark in the text on its word alone.
        return Ruling("weak", reason="the entailment model does not find this in the passage", score=score)


@cache
def _load(model: str) -> "Deberta":
    from huggingface_hub import hf_hub_download

    from agent.grounding.deberta import FILES, Deberta

    if Path(model).is_dir():
        return Deberta(Path(model))
    paths = [Path(hf_hub_download(model, name)) for name in FILES]
    return Deberta(paths[0].parent)
