"""An answer in the chat while it is being written. The desk takes its place when the run ends."""

from dataclasses import dataclass, field

from agent.export.reading import VERDICT_WORDS
from agent.frontends.chat import display
from agent.frontends.chat.desk_text import Drawing, Json
from agent.frontends.chat.desk_view import state_of
from agent.frontends.chat.redraw import Drawn
from agent.frontends.text_so_far import TextSoFar, checked_text
from agent.offload import compute
from agent.schema.events import Paragraph
from tools.text.plaintext import one_line


@dataclass
class WritingBoard:
    run_id: str
    so_far: TextSoFar = field(default_factory=TextSoFar)
    # What was last drawn, if anything.
    element: display.Payload | None = None
    _drawing: Drawing = field(default_factory=Drawing)
    _views: dict[tuple[str, int], tuple[Paragraph, Json]] = field(default_factory=dict)

    async def drawn(self) -> Drawn:
        views = await compute(list, map(self._view, self.so_far.paragraphs))
        is_first, message = self.element is None, display.notice("", f"{self.run_id}-answer")
        self.element = display.element("Desk", message, {"id": self.run_id, "paragraphs": views})
        return Drawn([message] * is_first, [self.element])

    def _view(self, paragraph: Paragraph) -> Json:
        key = paragraph.field, paragraph.number
        if key not in self._views or self._views[key][0] is not paragraph:
            is_settled = paragraph.type == "settled"
            claims = [
                {
                    "id": claim.id,
                    "state": state_of(claim) if is_settled or claim.is_flagged else "waiting",
                    "label": VERDICT_WORDS[claim.verdict],
                    "reason": one_line(claim.reason),
                    "passages": [],
                }
                for claim in paragraph.claims
            ]
            view = {
                "key": f"{paragraph.field}-{paragraph.number}",
                "field": paragraph.field,
                "is_settled": is_settled,
                "blocks": self._drawing.blocks(checked_text(paragraph)),
                "claims": claims,
            }
            self._views[key] = paragraph, view
        return self._views[key][1]
