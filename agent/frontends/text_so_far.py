"""A run's texts as they stand while they are being written."""

from dataclasses import dataclass, field

from agent.annotations.text import CheckedText
from agent.schema.events import Paragraph, TextEvent, Withdrawn
from agent.schema.result import TextField


@dataclass
class TextSoFar:
    # In the order in which they were begun. Each holds its paragraphs by number.
    texts: dict[TextField, dict[int, Paragraph]] = field(default_factory=dict)

    def take(self, event: TextEvent) -> None:
        if isinstance(event, Withdrawn):
            self.texts.pop(event.field, None)
        else:
            self.texts.setdefault(event.field, {})[event.number] = event

    @property
    def paragraphs(self) -> list[Paragraph]:
        return [each for text in self.texts.values() for each in text.values() if each.text]


def checked_text(paragraph: Paragraph) -> CheckedText:
    return CheckedText(paragraph.unmarked, paragraph.claims)
