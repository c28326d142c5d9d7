"""What this process knows of a run without asking the database."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from agent.schema.events import Note, Progress
from agent.schema.result import Result
from agent.store.runs import Record


@dataclass
class LiveRun:
    """Lets followers wake at once, Stop act at once, and an answer arrive even when it cannot be saved."""

    owner: str | None = None
    notes: list[Note] = field(default_factory=list)
    record: Record | None = None
    # Stands in for the run's row while it works, if the database could not take one.
    unstored: Result | None = None
    # Takes the notes of the run's sections, while the run waits for them here.
    publish: Callable[[Sequence[Progress]], Awaitable[None]] | None = None
    stopped: asyncio.Event = field(default_factory=asyncio.Event)
    changed: asyncio.Event = field(default_factory=asyncio.Event)

    def with_usage(self, so_far: Result) -> Result:
        """An unfinished result, with what its latest note says has been used."""
        usages = (note.usage for note in reversed(self.notes) if isinstance(note, Progress))
        return so_far.model_copy(update={"usage": next(usages, so_far.usage)})

    def announce(self) -> None:
        self.changed.set()
        self.changed = asyncio.Event()

    def stop(self) -> None:
        self.stopped.set()
        self.announce()
