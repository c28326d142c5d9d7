"""Ending work whose only product is the reply, once nobody is there to take it."""

import asyncio
import re

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agent.frontends.api.errors import error_reply
from agent.frontends.server.state import Server
from agent.jobs.admission import stopping

_REPLY_ONLY = re.compile(r"/api/(verify|read|tavily/extract|runs/[^/]+/export)|/download/.*")
# What such work is still given when the server is stopping.
_LAST_SECONDS = 2.0


class Hangups:
    def __init__(self, app: ASGIApp, server: Server) -> None:
        self._app, self._server = app, server

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not _REPLY_ONLY.fullmatch(scope["path"]):
            return await self._app(scope, receive, send)
        # Of one, so that the body is read no faster than the app asks for it.
        unread: asyncio.Queue[Message] = asyncio.Queue(1)
        is_replying = False

        async def until_hung_up() -> None:
            while (message := await receive())["type"] != "http.disconnect":
                await unread.put(message)

        async def until_stopped() -> None:
            await self._server.runs.stopping.wait()
            await asyncio.sleep(_LAST_SECONDS)

        async def reply(message: Message) -> None:
            nonlocal is_replying
            is_replying = True
            await send(message)

        work = asyncio.ensure_future(self._app(scope, unread.get, reply))
        tasks = [work, asyncio.create_task(until_hung_up()), asyncio.create_task(until_stopped())]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            if is_replying or work.done():
                return await work
        finally:
            for task in tasks:
                task.cancel()
        await asyncio.wait([work])
        # After a hang-up this goes nowhere.
        return await error_reply(scope["path"], stopping())(scope, receive, send)
