"""What the sections of one run share while they work in the same process."""

import asyncio
import weakref
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any, ClassVar

from agent.research.budget import Budget
from tools.types import Document, Failure
from tools.urls import canonical


@dataclass
class Commons:
    """It may be lost in a crash, since each section also records what it read in a step of its own."""

    # The run's own budget and those of its sections at work, for reporting and for a run that is stopped.
    budgets: dict[str, Budget] = field(default_factory=dict)
    _reads: dict[str, asyncio.Task[Document | Failure]] = field(default_factory=dict)
    # A section that is recovered after a crash knows its run by the id alone.
    _open: ClassVar["weakref.WeakValueDictionary[str, Commons]"] = weakref.WeakValueDictionary()

    @classmethod
    def of(cls, run_id: str) -> "Commons":
        return cls._open.setdefault(run_id, cls())

    async def read_once(
        self, url: str, read: Callable[[], Coroutine[Any, Any, Document | Failure]]
    ) -> Document | Failure:
        if (key := canonical(url)) not in self._reads:
            self._reads[key] = asyncio.create_task(read())
        # One section running out of time must not end the read for the others.
        return await asyncio.shield(self._reads[key])

    def close(self) -> None:
        for task in self._reads.values():
            task.cancel()
