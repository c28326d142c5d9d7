"""How a model's part of the work ended."""

from dataclasses import dataclass

from agent.llm.messages import ModelFailure
from agent.research.context import Run
from tools.text.plaintext import escape_markdown


@dataclass(frozen=True)
class Ending:
    """`text` is unchecked, and empty if the model wrote no answer."""

    stop_reason: str
    text: str = ""
    cut_off: bool = False
    failure: ModelFailure | None = None

    @property
    def why_unfinished(self) -> str:
        if self.failure:
            return escape_markdown(self.failure.message)
        if self.cut_off:
            return "The model ran out of room before it had answered. Ask a narrower question."
        cause = self.stop_reason.replace("_", " ")
        return f"The model wrote no answer ({cause}). Ask again, or use another model."


def failed(run: Run, failure: ModelFailure) -> Ending:
    if failure.cause == "budget":
        return Ending(run.budget.tightest(run.endpoint.price if run.endpoint else None), failure=failure)
    return Ending("time_limit" if failure.cause == "deadline" else f"model_{failure.cause}", failure=failure)
