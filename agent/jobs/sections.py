"""A run's sections as child workflows, each with steps of its own that a crash does not repeat."""

import asyncio
import contextvars
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from dbos import DBOS, SetWorkflowID
from dbos import error as dbos_errors

from agent.research.steps import Stopped

_POLL_SECONDS = 0.25

Workflow = Callable[[str], Coroutine[Any, Any, str | None]]


async def start_child(workflow: Workflow, child_id: str, given: str) -> Awaitable[str]:
    """Starts it, or finds it again on a replay. A child that was stopped gives None."""
    try:
        with SetWorkflowID(child_id):
            handle = await DBOS.start_workflow_async(workflow, given)
    except (dbos_errors.DBOSWorkflowCancelledError, dbos_errors.DBOSWorkflowConflictIDError):
        raise Stopped from None
    return _Child(handle.get_result)


class _Child:
    """Nothing is waited for until it is awaited, which a replay of the finished wait never does."""

    def __init__(self, get_result: Callable[..., Coroutine[Any, Any, str | None]]) -> None:
        self._get_result = get_result

    def __await__(self) -> Any:
        return self._result().__await__()

    async def _result(self) -> str:
        # Outside the workflow, where each wait would be a step and their order would depend on the clock.
        waiting = self._get_result(polling_interval_sec=_POLL_SECONDS)
        try:
            result = await asyncio.create_task(waiting, context=contextvars.Context())
        except dbos_errors.DBOSAwaitedWorkflowCancelledError:
            raise Stopped from None
        if result is None:
            raise Stopped
        return result
