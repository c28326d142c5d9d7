"""What an editor asks for, and what is stored of it."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from agent.annotations.text import CheckedText
from agent.schema.request import Question, Tidy
from agent.schema.result import Action, Claim, DocumentInfo, Revision, Usage, root_id
from tools.types import Value

MAX_DECISIONS = 2_000


class Asked(BaseModel):
    """A decision on one claim."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"action": "edit", "text": "It is 330 metres tall.", "version": 0}]}
    )

    action: Literal[Action, "undo"]
    text: Question | None = Field(None, description="For `edit`: Markdown. Empty removes the claim.")
    note: Annotated[str, Field(max_length=1_000), Tidy] | None = Field(None, description="For `dismiss`.")
    version: int | None = Field(
        None, description="The result's `version` as you saw it. A stale one gets 409."
    )

    @model_validator(mode="after")
    def _has_its_text(self) -> Self:
        if self.action == "edit" and self.text is None:
            raise ValueError("an edit needs its text")
        return self


class Decision(Value):
    """What stands, from now on, in the place of one of the run's own claims."""

    root: str
    # Empty for a removal. The claims' spans are within it.
    text: str
    claims: tuple[Claim, ...] = ()
    revision: Revision | None = None
    warnings: tuple[str, ...] = ()

    @property
    def checked(self) -> CheckedText:
        return CheckedText(self.text, self.claims)


class History(Value):
    """The reviewed result is the run's own with these applied, so an undo is exact in any order."""

    decisions: tuple[Decision, ...] = ()
    # What the review read and spent. An undo takes neither back: a later decision may rest on those pages.
    documents: tuple[DocumentInfo, ...] = ()
    spent: Usage = Usage()

    @property
    def standing(self) -> dict[str, Decision]:
        return {decision.root: decision for decision in self.decisions}

    def undone(self, claim_id: str) -> "History | None":
        latest = self.standing.get(root_id(claim_id))
        kept = tuple(decision for decision in self.decisions if decision is not latest)
        return self.model_copy(update={"decisions": kept}) if latest else None
