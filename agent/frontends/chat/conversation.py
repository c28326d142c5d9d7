"""One chat in one browser tab. It holds nothing that a closed tab or a restart could lose."""

import asyncio
import logging
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from chainlit.types import FileDict

from agent import offload
from agent.briefing.latest import edition_as_run
from agent.frontends.chainlit_adapter import Session, scope_of
from agent.frontends.chat import display, local_judge
from agent.frontends.chat.controls import BRIEFING, briefings_for, chosen_mode, mode_picker, settings_panel
from agent.frontends.chat.identity import caller_for
from agent.frontends.chat.inputs import MAX_FILES, Reading, Sent, Unreadable, read_message
from agent.frontends.chat.logouts import close_if_logged_out
from agent.frontends.chat.panel import confirmed_values, panel_options, panel_values
from agent.frontends.chat.plan import WaitingPlan
from agent.frontends.chat.redraw import Drawn, ending, stored_chat
from agent.frontends.chat.screen import Screen
from agent.frontends.chat.turns import Turns, turn_for
from agent.frontends.chat.uploads import discard_uploads
from agent.frontends.server.state import Server
from agent.jobs.admission import Caller, Refused
from agent.jobs.planning import plan
from agent.research.modes import MODES
from agent.schema.job import Job, PlannedReport
from agent.schema.request import Options
from agent.store.chats import ChatStore, Turn
from agent.store.database import Damaged, StorageError
from tools.text.plaintext import escape_markdown, printable

_MAX_WAITING = 3
_NO_BRIEFING = "There is no briefing to show yet. Ask a question instead."
_BUSY = "One question at a time. Wait for the last one, or press Stop."
_SWAPPED = "Stopped, to start again the other way round."
_TOO_LATE = "That offer has expired. Send your message again."
_NO_STORAGE = "The server's database cannot be used just now. Reload the page in a minute."
_PAUSED = "The server is restarting. This research will go on, and its answer will appear here."
_CRASHED = "Something went wrong inside Groundwire. Reload the page; the server's log has the details."

_log = logging.getLogger("groundwire.chat")


class Conversation:
    def __init__(self, server: Server, session: Session) -> None:
        self._server, self._session, self._runs = server, session, server.runs
        self._chats = ChatStore(server.runs.services.database)
        self._screen = Screen(session)
        self._turns = Turns(server, session, self._screen)
        # The runs whose ending the tab has not been shown.
        self._awaited: list[str] = []
        # Attachments that wait for a question, or whose message was refused.
        self._held: list[FileDict] = []
        # The last message, while the guess that was made about it can be swapped.
        self._guessed: Sent | None = None
        # Redraws and submissions take turns, and a closed tab does not cancel them, as it does the showing.
        self._working: list[asyncio.Task[None]] = []
        self._showing: asyncio.Task[None] | None = None

    @property
    def _caller(self) -> Caller:
        assert self._session.user
        return caller_for(self._session.user, scope_of(self._session), self._server.settings)

    def open(self) -> None:
        """The tab has connected, perhaps not for the first time: draw all that it may have missed."""
        self._start(self._redraw)

    def leave(self) -> None:
        if self._showing:
            self._showing.cancel()

    async def receive(self, message: Mapping[str, Any], file_ids: Sequence[str]) -> None:
        if not self._start(partial(self._submit, message, file_ids)):
            await self._screen.say(_BUSY)

    async def act(self, sent: Mapping[str, Any]) -> None:
        """A button was pressed. Each names its run, which a page that frames the chat cannot know."""
        last, waiting = self._turns.last, self._turns.plan
        match sent:
            case {"act": "swap", "run": run_id} if last and last.run_id == run_id:
                work = partial(self._swap, last)
            case {"act": "local_judge", "run": run_id} if last and last.run_id == run_id:
                work = partial(self._judge_locally, last)
            case {"act": "briefing", "run": run_id, "date": str(date)} if last and last.run_id == run_id:
                work = partial(self._open_briefing, date)
            case {"act": "plan", "run": plan_id} if waiting and waiting.turn.run_id == plan_id:
                work = partial(self._accept, waiting, sent)
            case {"act": "plan"} if not self._awaited:
                work = partial(self._screen.say, _TOO_LATE)
            case _:
                return
        if not self._start(work):
            await self._screen.say(_BUSY)

    async def confirm_settings(self, sent: Mapping[str, Any]) -> None:
        self._session.chat_settings = values = confirmed_values(sent)
        try:
            await self._runs.count_request(self._caller)
            await self._chats.keep_settings(self._caller.owner, values)
        except (Refused, StorageError):
            await self._screen.toast("warning", "The settings hold for this tab, but could not be saved.")
        try:
            panel_options(values)
        except Refused as refused:
            await self._screen.toast("error", str(refused))

    async def stop(self) -> None:
        await _finished(self._working)
        async with self._explained():
            if await close_if_logged_out(self._server, [self._session]):
                return
            for run_id in list(self._awaited):
                await self._runs.cancel(run_id, self._caller.owner)

    async def _submit(self, message: Mapping[str, Any], file_ids: Sequence[str]) -> None:
        mode, typed = chosen_mode(message), printable(str(message.get("output") or "")).strip()
        if message.get("command") == BRIEFING:
            return await self._open_briefing(typed, message["id"])
        new = list(filter(None, map(self._session.files.get, dict.fromkeys(file_ids))))
        held = [file for file in self._held if all(file["name"] != other["name"] for other in new)]
        # What is attached now comes first, since it may stand in for a draft that could not be read.
        sent, files = Sent(mode, typed, [*new, *held]), [*new, *self._held]
        files += self._guessed.files if self._guessed else ()
        self._held, self._guessed = [], None
        try:
            await self._screen.begin_turn(display.question(mode, typed, sent.names, message["id"]))
            await self._screen.emit("set_modes", mode_picker(mode))
            if not all(file_id in self._session.files for file_id in file_ids):
                raise Unreadable("An attachment has expired. Attach it again.", sent.files)
            if sent.files and not typed and not MODES[mode].input.is_text and len(sent.files) <= MAX_FILES:
                self._held = list(sent.files)
                await self._screen.say(
                    "What would you like to know? Your next question will use what you attached."
                )
            else:
                await self._ask(sent)
        except Refused as refused:
            await self._hand_back(sent, refused)
        finally:
            kept = [*self._held, *(self._guessed.files if self._guessed else ())]
            await discard_uploads(self._session, [file for file in files if file not in kept])

    async def _hand_back(self, sent: Sent, refused: Refused) -> None:
        """The words go back in the message box, and attachments that were not at fault wait for them."""
        is_blameless = refused.status != 422
        self._held = list(
            refused.others if isinstance(refused, Unreadable) else sent.files if is_blameless else ()
        )
        names = ", ".join(file["name"] for file in self._held)
        why = display.notice(
            escape_markdown(f"{refused} Kept for your next message: {names}." if names else str(refused))
        )
        await self._screen.draw(
            Drawn([why], [display.element("Unsent", why, {"id": why["id"], "typed": sent.typed})])
        )

    async def _ask(self, sent: Sent, instead_of: Turn | None = None) -> None:
        await self._count_request()
        options = panel_options(self._session.chat_settings)
        reading = await read_message(self._runs.services.web, sent, options, self._screen.remark)
        if MODES[sent.mode].has_sections:
            await self._propose(sent, reading, options)
            return
        if instead_of:
            await self._runs.cancel(instead_of.run_id, self._caller.owner, _SWAPPED)
            if self._awaited == [instead_of.run_id]:
                await self._follow_awaited()
        turn = await self._begin(sent, reading, options, instead_of=instead_of)
        if instead_of:
            await self._screen.begin_turn(display.asked(turn))
        if turn.said:
            said, label = display.taken(turn), reading.taken.otherwise
            self._guessed = sent if label else None
            await self._screen.draw(
                Drawn([said], [display.offer(said, label, act="swap", run=turn.run_id)] if label else [])
            )

    async def _propose(self, sent: Sent, reading: Reading, options: Options) -> None:
        self._turns.make_sure_of_room()
        job = await self._turns.next_job(reading)
        proposed = await plan(self._runs, job, self._caller)
        planned = PlannedReport(plan=proposed, request=job.request, documents=job.documents)
        turn = turn_for(job, sent, reading, options).model_copy(update={"planned": planned})
        waiting = WaitingPlan(turn, planned, reading.uploads)
        await self._turns.add_plan(waiting)
        await self._screen.draw(waiting.drawn)

    async def _accept(self, waiting: WaitingPlan, edited: Mapping[str, Any]) -> None:
        # The second of two quick presses finds that the plan has gone.
        if waiting is self._turns.plan:
            await self._count_request()
            reading = waiting.accepted(edited)
            job = await self._turns.next_job(reading)
            started = {"run_id": job.id, "created_at": job.created_at, "planned": None}
            await self._submit_run(waiting.turn.model_copy(update=started), job, reading)

    async def _begin(
        self,
        sent: Sent,
        reading: Reading,
        options: Options,
        *,
        instead_of: Turn | None = None,
        judge_locally: bool = False,
    ) -> Turn:
        """Record the turn and submit its run."""
        job = await self._turns.next_job(reading, instead_of, judge_locally=judge_locally)
        turn = turn_for(job, sent, reading, options)
        await self._submit_run(turn, job, reading)
        return turn

    async def _submit_run(self, turn: Turn, job: Job, reading: Reading) -> None:
        submit = partial(self._runs.submit, job, self._caller, uploads=reading.uploads)
        await self._add(turn, job.request.subject, submit)

    async def _add(self, turn: Turn, subject: str, make_run: Callable[[], Awaitable[object]]) -> None:
        await self._turns.add(turn, subject, make_run)
        self._awaited.append(turn.run_id)

    async def _swap(self, turn: Turn) -> None:
        # The second of two quick presses finds that the turn is no longer the last.
        if turn is self._turns.last:
            if self._guessed is None:
                raise Refused(404, _TOO_LATE)
            await self._ask(replace(self._guessed, swapped=not self._guessed.swapped), turn)

    async def _judge_locally(self, turn: Turn) -> None:
        result = await self._runs.get(turn.run_id, self._caller.owner)
        if result and local_judge.is_offered(self._server, result, self._turns.started):
            reading = await local_judge.same_draft(self._server, result, self._caller.owner, turn.options)
            sent = Sent(turn.mode, "Check it again with the local judge.")
            again = await self._begin(sent, reading, turn.options, judge_locally=True)
            await self._screen.begin_turn(display.asked(again))

    async def _open_briefing(self, date: str, message_id: str | None = None) -> None:
        await self._count_request()
        editions = await briefings_for(self._server, self._session.user)
        record = await edition_as_run(self._runs.services, editions[date]) if date in editions else None
        if record is None:
            raise Refused(404, _NO_BRIEFING)
        result = record.result
        turn = Turn(run_id=result.id, created_at=result.created_at, mode="ask", typed=date, is_briefing=True)
        await self._add(
            turn, result.question, lambda: self._runs.services.store.finish(record, self._caller.owner)
        )
        await self._screen.begin_turn(display.asked(turn) | ({"id": message_id} if message_id else {}))

    async def _count_request(self) -> None:
        with suppress(StorageError):
            await self._runs.count_request(self._caller)

    def _start(self, work: Callable[[], Awaitable[None]]) -> bool:
        earlier = [task for task in self._working if not task.done()]
        if len(earlier) >= _MAX_WAITING:
            return False

        async def in_turn() -> None:
            await _finished(earlier)
            async with self._explained():
                if not await close_if_logged_out(self._server, [self._session]):
                    await work()

        offload.caller.set(self._caller.subject)

        self._working = [*earlier, asyncio.create_task(in_turn())]
        self.leave()
        self._showing = asyncio.create_task(self._show())
        return True

    async def _show(self) -> None:
        await self._screen.emit("task_start", {})
        await _finished(self._working)
        await self._follow_awaited()
        await self._screen.emit("task_end", {})

    async def _redraw(self) -> None:
        session, owner = self._session, self._caller.owner
        if session.thread_id_to_resume:
            await self._turns.load()
        last, waiting = self._turns.last, self._turns.plan
        if not session.chat_started:
            session.chat_settings = panel_values(last.options) if last else {}
            with suppress(StorageError):
                if (kept := await self._chats.settings(owner)) is not None:
                    session.chat_settings = kept
            await self._screen.emit("set_modes", mode_picker(last.mode if last else "ask"))
            await self._screen.emit(
                "chat_settings", settings_panel(self._server.settings, session.chat_settings)
            )
            session.chat_started = True
        if last:
            await self._count_request()
            chat, self._awaited = await stored_chat(self._server, session.user, owner, self._turns.started)
            if waiting:
                chat.steps += [display.asked(waiting.turn), *waiting.drawn.steps]
                chat.elements += waiting.drawn.elements
            await self._screen.draw_all(chat)
        elif session.thread_id_to_resume:
            session.thread_id, session.thread_id_to_resume = str(uuid.uuid4()), None
            await self._screen.emit(
                "resume_thread_error", "it was deleted, or is someone else's. Start a new one."
            )

    async def _follow_awaited(self) -> None:
        while self._awaited:
            run_id, owner = self._awaited[0], self._caller.owner
            async with self._explained():
                result = await self._screen.follow(run_id, self._runs.events_with_text(run_id, owner))
                await self._screen.draw(
                    await ending(self._server, self._session.user, owner, result, run_id, self._turns.started)
                )
            del self._awaited[0]

    @asynccontextmanager
    async def _explained(self) -> AsyncIterator[None]:
        try:
            yield
        except Refused as refused:
            await self._screen.say(_PAUSED if refused.run_id else escape_markdown(str(refused)))
        except Damaged as error:
            await self._screen.say(escape_markdown(str(error)))
        except StorageError:
            await self._screen.say(_NO_STORAGE)
        except Exception:
            _log.exception("a chat failed")
            await self._screen.say(_CRASHED)


async def _finished(tasks: Sequence[asyncio.Task[None]]) -> None:
    if tasks:
        # Unlike gathering them, this does not cancel them when the waiter is cancelled.
        await asyncio.wait(tasks)
