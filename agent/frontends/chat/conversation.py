"""One chat in one browser tab. It holds nothing that a closed tab or a restart could lose."""

import asyncio
import logging
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

from chainlit.server import sio
from chainlit.session import WebsocketSession
from chainlit.types import FileDict

from agent.effects import compute
from agent.events import Finished, Progress
from agent.frontends.chat import display
from agent.frontends.chat.controls import BRIEFING, briefing_for, chosen_mode, mode_picker, settings_panel
from agent.frontends.chat.history import chat_name
from agent.frontends.chat.identity import caller_for
from agent.frontends.chat.inputs import MAX_FILES, panel_options, panel_values, read_request
from agent.frontends.chat.transcript import transcript
from agent.frontends.chat.uploads import discard_uploads
from agent.frontends.server.state import Server
from agent.job import Exchange, Job
from agent.plaintext import escape_markdown, printable
from agent.request import TEXT_MODES
from agent.result import USEFUL, ModeName, Result
from agent.runs.admission import Caller, Refused
from agent.store.chats import ChatStore, Turn
from agent.store.database import StorageError

MAX_TURNS = 100
_REMEMBERED_TURNS = 6
_MAX_WAITING = 3
_NO_BRIEFING = "There is no briefing to show yet. Ask a question instead."
_NO_STORAGE = "The server's database cannot be used just now. Reload the page in a minute."
_CRASHED = "Something went wrong inside Groundwire. Reload the page; the server's log has the details."

_log = logging.getLogger("groundwire.chat")


class Conversation:
    def __init__(self, server: Server, session: WebsocketSession) -> None:
        self._server, self._session, self._runs = server, session, server.runs
        self._chats = ChatStore(server.runs.services.database)
        self._turns: list[Turn] = []
        # The runs whose ending the tab has not been shown.
        self._awaited: list[str] = []
        # Attachments that came without a question, and wait for one.
        self._held: list[FileDict] = []
        # Redraws and submissions take turns, and a closed tab does not cancel them, as it does the showing.
        self._working: list[asyncio.Task[None]] = []
        self._showing: asyncio.Task[None] | None = None

    @property
    def _caller(self) -> Caller:
        assert self._session.user
        return caller_for(self._session.user, self._session.environ["asgi.scope"], self._server.settings)

    def open(self) -> None:
        """The tab has connected, perhaps not for the first time: draw all that it may have missed."""
        self._start(self._redraw)

    def leave(self) -> None:
        if self._showing:
            self._showing.cancel()

    async def receive(self, message: Mapping[str, Any], file_ids: Sequence[str]) -> None:
        if not self._start(partial(self._submit, message, file_ids)):
            await self._say("One question at a time. Wait for the last one, or press Stop.")

    async def stop(self) -> None:
        await _finished(self._working)
        async with self._explained():
            for run_id in list(self._awaited):
                await self._runs.cancel(run_id, self._caller.owner)

    async def _submit(self, message: Mapping[str, Any], file_ids: Sequence[str]) -> None:
        mode, typed = chosen_mode(message), printable(str(message.get("output") or "")).strip()
        files = [*self._held, *filter(None, map(self._session.files.get, dict.fromkeys(file_ids)))]
        self._held = []
        async with self._explained():
            with suppress(StorageError):
                await self._runs.count_request(self._caller)
            if message.get("command") == BRIEFING:
                await self._say(await briefing_for(self._server, self._session.user) or _NO_BRIEFING)
            elif not all(file_id in self._session.files for file_id in file_ids):
                await self._say("An attachment has expired. Attach it again, and send your message again.")
            elif files and not typed and mode not in TEXT_MODES and len(files) <= MAX_FILES:
                self._held, files = files, []
                await self._emit("new_message", display.question(mode, "", _names(self._held), message["id"]))
                await self._say("What would you like to know? Your next question will use what you attached.")
            else:
                await self._emit("new_message", display.question(mode, typed, _names(files), message["id"]))
                await self._emit("set_modes", mode_picker(mode))
                await self._ask(mode, typed, files)
        await discard_uploads(self._session, files)

    async def _ask(self, mode: ModeName, typed: str, files: Sequence[FileDict]) -> None:
        if len(self._turns) >= MAX_TURNS:
            raise Refused(422, f"This chat has reached its limit of {MAX_TURNS} questions. Start a new chat.")
        options = panel_options(self._session.chat_settings)
        request, documents = await read_request(self._runs.services.web, mode, typed, files, options)
        earlier = await self._useful_results()
        history = [Exchange(question=one.question, answer=one.report) for one in earlier]
        job = Job(
            request=request,
            documents=documents,
            # An article or a draft stands alone, though what was read for earlier answers may bear on it.
            history=() if mode in TEXT_MODES else tuple(history),
            follows=earlier[-1].id if earlier else None,
        )
        turn = Turn(
            run_id=job.id,
            created_at=job.created_at,
            mode=mode,
            typed=typed,
            files=_names(files),
            options=options,
        )
        chat_id, caller, name = self._session.thread_id, self._caller, chat_name(request.subject)
        # Without a database the question is still answered, and its result says that it was not saved.
        with suppress(StorageError):
            if not await self._chats.add_turn(chat_id, caller.owner, name, turn):
                raise Refused(404, "This chat cannot be continued. Start a new chat.")
        try:
            await self._runs.submit(job, caller)
        except Refused:
            with suppress(StorageError):
                await self._chats.take_back(chat_id, turn)
            raise
        self._turns.append(turn)
        self._awaited.append(job.id)
        if len(self._turns) == 1:
            await self._emit("first_interaction", {"interaction": job.id, "thread_id": chat_id})

    async def _useful_results(self) -> list[Result]:
        results = []
        for turn in self._turns[-_REMEMBERED_TURNS:]:
            with suppress(StorageError):
                results.append(await self._runs.get(turn.run_id, self._caller.owner))
        return [result for result in results if result and result.status in USEFUL]

    def _start(self, work: Callable[[], Awaitable[None]]) -> bool:
        earlier = [task for task in self._working if not task.done()]
        if len(earlier) >= _MAX_WAITING:
            return False

        async def in_turn() -> None:
            await _finished(earlier)
            async with self._explained():
                await work()

        self._working = [*earlier, asyncio.create_task(in_turn())]
        self.leave()
        self._showing = asyncio.create_task(self._show())
        return True

    async def _show(self) -> None:
        await self._emit("task_start", {})
        await _finished(self._working)
        while self._awaited:
            async with self._explained():
                await self._follow(self._awaited[0])
            del self._awaited[0]
        await self._emit("task_end", {})

    async def _redraw(self) -> None:
        session, owner = self._session, self._caller.owner
        with suppress(StorageError):
            stored = await self._chats.turns(session.thread_id, owner) if session.thread_id_to_resume else []
            self._turns = stored or self._turns
        if not session.chat_started:
            last = self._turns[-1] if self._turns else None
            session.chat_settings = panel_values(last.options) if last else {}
            await self._emit("set_modes", mode_picker(last.mode if last else "ask"))
            await self._emit("chat_settings", settings_panel(self._server.settings, session.chat_settings))
            session.chat_started = True
        if self._turns:
            with suppress(StorageError):
                await self._runs.count_request(self._caller)
            thread, self._awaited = await transcript(self._runs, owner, self._turns)
            await self._emit("first_interaction", {"interaction": "resume", "thread_id": session.thread_id})
            await self._emit("resume_thread", {"id": session.thread_id, **thread})
        elif session.thread_id_to_resume:
            session.thread_id, session.thread_id_to_resume = str(uuid.uuid4()), None
            await self._emit("resume_thread_error", "it was deleted, or is someone else's. Start a new one.")

    async def _follow(self, run_id: str) -> None:
        notes: list[Progress] = []
        ending, evidence = display.gone(run_id), None
        await self._emit("new_message", display.notes(run_id, notes, ended=False))
        async for _, event in self._runs.events(run_id, self._caller.owner):
            if isinstance(event, Finished):
                ending, evidence = await compute(display.answer, event.result)
            else:
                notes.append(event)
                await self._emit("update_message", display.notes(run_id, notes, ended=False))
        await self._emit(
            "update_message" if notes else "delete_message", display.notes(run_id, notes, ended=True)
        )
        await self._emit("new_message", ending)
        if evidence:
            await self._emit("element", evidence)

    @asynccontextmanager
    async def _explained(self) -> AsyncIterator[None]:
        try:
            yield
        except Refused as refused:
            await self._say(escape_markdown(str(refused)))
        except StorageError:
            await self._say(_NO_STORAGE)
        except Exception:
            _log.exception("a chat failed")
            await self._say(_CRASHED)

    async def _say(self, markdown: str) -> None:
        await self._emit("new_message", display.notice(markdown))

    async def _emit(self, event: str, payload: Any) -> None:
        # Looked up each time, since a tab that reconnects has a new socket.
        await sio.emit(event, payload, to=self._session.socket_id)


async def _finished(tasks: Sequence[asyncio.Task[None]]) -> None:
    if tasks:
        # Unlike gathering them, this does not cancel them when the waiter is cancelled.
        await asyncio.wait(tasks)


def _names(files: Sequence[FileDict]) -> tuple[str, ...]:
    return tuple(file["name"] for file in files)
