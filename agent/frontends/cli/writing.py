"""An answer on a terminal while it is being written. It is wiped when the result is printed."""

from collections.abc import Sequence
from itertools import groupby

from rich.console import Console, ConsoleOptions, Group, RenderResult
from rich.live import Live
from rich.markdown import Markdown
from rich.segment import SegmentLines
from rich.text import Text

from agent.annotations.paragraphs import rejoined
from agent.frontends.text_so_far import TextSoFar
from agent.schema.events import Paragraph, TextEvent
from tools.text.plaintext import printable


class Writing:
    def __init__(self) -> None:
        self._so_far = TextSoFar()
        self._paragraphs: list[Paragraph] = []
        # It draws in a thread of its own, and keeps progress notes above the text.
        self.live = Live(self, console=Console(stderr=True), transient=True, refresh_per_second=8)

    def take(self, events: Sequence[TextEvent]) -> None:
        for event in events:
            self._so_far.take(event)
        self._paragraphs = self._so_far.paragraphs

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        parts: list[Markdown | Text] = []
        for is_settled, paragraphs in groupby(self._paragraphs, lambda each: each.type == "settled"):
            markdown = printable(rejoined([each.text for each in paragraphs]))
            parts += [Text(), Markdown(markdown, style="none" if is_settled else "dim")]
            parts += [] if is_settled else [Text("(still being judged)", style="dim italic")]
        # What has scrolled off the screen could not be wiped, so only the end is shown.
        lines = console.render_lines(Group(*parts), options.update(height=None), pad=False)
        yield SegmentLines(lines[-max(1, console.height - 2) :], new_lines=True)
