"""The judge that the settings ask for."""

from agent.grounding.judges import Judge
from agent.grounding.model_judge import Complete, ModelJudge
from agent.grounding.nli_judge import NliJudge

_PROMPT_CHARS = 24_000


def judge_named(
    name: str | None, complete: Complete | None, context_tokens: int = _PROMPT_CHARS
) -> Judge | None:
    """With no name the model judges, if there is one to call."""
    if name == "nli":
        return NliJudge()
    if name == "none" or complete is None:
        return None
    # A character a token leaves a small context room for the reply.
    return ModelJudge(complete, max_chars=min(_PROMPT_CHARS, context_tokens))
