"""The progress of a deep report's sections in the chat."""

from dataclasses import dataclass, field

from agent.annotations.text import CheckedText
from agent.frontends.chat import display
from agent.frontends.chat.desk_text import Drawing, Json
from agent.frontends.chat.redraw import Drawn
from agent.offload import compute
from agent.schema.activities import SectionState
from agent.schema.events import Progress

_STATE_WORDS = {
    "waiting": "Waiting",
    "working": "Researching",
    "done": "Done",
    "not_found": "Nothing found",
    "failed": "Not finished",
}


@dataclass
class SectionBoard:
    """Each section's state while the run works, and its checked text as soon as it has one."""

    run_id: str
    _sections: dict[int, Json] = field(default_factory=dict)

    @property
    def message(self) -> display.Payload | None:
        return display.notice("", f"{self.run_id}-sections") if self._sections else None

    async def after(self, note: Progress) -> Drawn:
        """What is to be drawn anew."""
        if not isinstance(told := note.activity, SectionState):
            return Drawn()
        is_first, earlier = not self._sections, self._sections.get(told.number, {})
        blocks = await compute(Drawing().blocks, CheckedText(told.markdown)) if told.markdown else None
        self._sections[told.number] = {
            "number": told.number,
            "title": told.title,
            "state": _STATE_WORDS[told.state],
            "blocks": blocks or earlier.get("blocks"),
        }
        message = self.message
        assert message
        props = {"id": self.run_id, "sections": [self._sections[number] for number in sorted(self._sections)]}
        return Drawn([message] * is_first, [display.element("Sections", message, props)])
