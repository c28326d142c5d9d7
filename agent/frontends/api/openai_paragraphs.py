"""A reply sent paragraph by paragraph, to a client that cannot take words back."""

from dataclasses import dataclass, field

from agent.annotations.fields import text_of
from agent.annotations.paragraphs import gap_between, paragraphs_of
from agent.annotations.text import CheckedText
from agent.export.annotated import blocks_of
from agent.export.markdown import to_markdown
from agent.export.reading import reading_blocks, reading_text
from agent.frontends.answer_text import notices
from agent.frontends.text_so_far import TextSoFar, checked_text
from agent.schema.events import TextEvent, Withdrawn
from agent.schema.result import Result, TextField

_STARTS_AGAIN = "\n\n---\n\n**Disregard the text above: it was withdrawn. The answer follows.**\n\n"


@dataclass
class SentParagraphs:
    # The text that the reply opens with. Any other follows it at the end.
    name: TextField
    sent: list[str] = field(default_factory=list)
    _so_far: TextSoFar = field(default_factory=TextSoFar)
    _next: int = 1
    _is_withdrawn: bool = False

    def due_after(self, event: TextEvent) -> list[CheckedText]:
        """The paragraphs that are now final, along with all before them."""
        self._so_far.take(event)
        self._is_withdrawn |= isinstance(event, Withdrawn) and event.field == self.name and self._next > 1
        waiting, due = self._so_far.texts.get(self.name, {}), []
        while not self._is_withdrawn and self._next in waiting and waiting[self._next].type == "settled":
            due += [checked_text(waiting[self._next])] if waiting[self._next].text else []
            self._next += 1
        return due


def continued(name: TextField, sent: list[str], paragraphs: list[CheckedText]) -> str:
    """These as Markdown, to follow those that were sent."""
    written, before = "", sent[-1] if sent else ""
    for paragraph in paragraphs:
        markdown = to_markdown(blocks_of(paragraph)).strip()
        opening = gap_between(before, paragraph.text) if before else "# " * (name == "hindi_article")
        written, before = written + opening + markdown, paragraph.text
    return written


def remainder(name: TextField, sent: list[str], result: Result) -> str:
    """The rest of the text, and then the notices."""
    if not sent:
        return "\n\n".join(filter(None, [reading_text(result), *notices(result)]))
    checked = text_of(result, name)
    paragraphs = paragraphs_of(checked)
    final = [each.marked for each in paragraphs]
    start = next((at for at in range(len(final)) if final[at : at + len(sent)] == sent), None)
    if start is None:
        return _STARTS_AGAIN + remainder(name, [], result)
    others = to_markdown(reading_blocks(result)[len(blocks_of(checked)) :])
    # A label that code has since put above the text, such as "Cut off".
    labels = [to_markdown(blocks_of(each)) for each in paragraphs[:start]]
    rest = continued(name, sent, paragraphs[start + len(sent) :])
    return "\n\n".join([rest, *filter(None, [others, *labels, *notices(result)])])
