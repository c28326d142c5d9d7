"""The caller's connection: noticing that it hung up, and handing on a body that was already read."""

import asyncio

from starlette.requests import Request
from starlette.types import Message, Receive

from agent.jobs.admission import Caller
from agent.jobs.service import Runs
from agent.schema.job import Job
from agent.schema.result import Result

_RETRY_SECONDS = 0.5
# How long a stream has, once the server is stopping, to say so.
PARTING_SECONDS = 2.0


async def answer_while_connected(connection: Request, runs: Runs, job: Job, caller: Caller) -> Result:
    """For clients that cannot collect a run later: once they have gone, it would spend for nobody."""
    answer = asyncio.create_task(runs.answer(job, caller))
    # The body has been read, so the only message left is the disconnection.
    hang_up = asyncio.ensure_future(connection.receive())
    try:
        await asyncio.wait([answer, hang_up], return_when=asyncio.FIRST_COMPLETED)
        # More than once only if the caller left before the run was even stored.
        while not answer.done():
            await runs.cancel(job.id, caller.owner)
            await asyncio.wait([answer], timeout=_RETRY_SECONDS)
        return answer.result()
    finally:
        answer.cancel()
        hang_up.cancel()


def replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def receive_again() -> Message:
        return unread.pop() if unread else await receive()

    return receive_again
