"""What this process knows of a run without asking the database."""

import asyncio
from dataclasses import dataclass, field
from typing import Any

from agent.events import Progress
from agent.result import Result
from agent.store.runs import Record


@dataclass
class LiveRun:
    """Lets followers wake at once, Stop act at once, and an answer arrive even when it cannot be saved."""

    owner: str | None = None
    notes: list[Progress] = field(default_factory=list)
    record: Record | None = None
    # Stands in for the run's row while it works, if the database could not take one.
    unstored: Result | None = None
    stopped: bool = False
    current_step: asyncio.Future[Any] | None = None
    changed: asyncio.Event = field(default_factory=asyncio.Event)

    def announce(self) -> None:
        self.changed.set()
        self.changed = asyncio.Event()

    def stop(self) -> None:
        self.stopped = True
        if self.current_step:
            self.current_step.cancel()
        self.announce()
