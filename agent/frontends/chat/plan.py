"""A deep report's plan in the chat, which the person edits before any research is paid for."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from agent.frontends.chat import display
from agent.frontends.chat.inputs import Reading
from agent.frontends.chat.redraw import Drawn
from agent.jobs.admission import Refused
from agent.schema.job import PlannedReport
from agent.schema.outline import MAX_SECTIONS
from agent.schema.request import Request, explain_invalid
from agent.store.chats import Turn
from agent.store.uploads import Upload


@dataclass(frozen=True)
class WaitingPlan:
    """A plan that is on show until the person accepts it or asks something else."""

    turn: Turn
    planned: PlannedReport
    # Only the attachments' text is stored with the plan, so after a reload these are missing.
    uploads: tuple[Upload, ...] = ()

    @property
    def message(self) -> display.Payload:
        return display.notice("", f"{self.turn.run_id}-plan")

    @property
    def drawn(self) -> Drawn:
        plan, message = self.planned.plan, self.message
        if plan.max_cost_usd is None:
            cost = "This model's price is unknown, so only its tokens are limited."
        else:
            cost = (
                f"It will cost at most ${plan.max_cost_usd:.2f}."
                if plan.max_cost_usd
                else "It costs nothing."
            )
        props = {
            **plan.model_dump(include={"sections", "questions", "warnings"}),
            "id": self.turn.run_id,
            "cost": cost,
            "most_sections": MAX_SECTIONS,
        }
        said = [display.taken(self.turn)] if self.turn.said else []
        return Drawn([*said, message], [display.element("Plan", message, props)])

    def accepted(self, sent: Mapping[str, Any]) -> Reading:
        """With the outline as it was edited, and any answers to the plan's questions as context."""
        request, answers = self.planned.request, sent.get("answers")
        answered = [
            f"{question} {answer.strip()}"
            for question, answer in zip(
                self.planned.plan.questions, answers if isinstance(answers, list) else (), strict=False
            )
            if isinstance(answer, str) and answer.strip()
        ]
        context = "\n".join(filter(None, [request.context, *answered])) or None
        try:
            edited = Request(
                **request.model_dump() | {"outline": sent.get("outline") or [], "context": context}
            )
        except ValidationError as error:
            raise Refused(422, f"The plan cannot be used. {explain_invalid(error.errors())}") from None
        return Reading(edited, self.planned.documents, self.uploads)
