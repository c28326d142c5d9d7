"""One chat's turns: which there are, how they are stored, and what a new one remembers of them."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field

from agent.briefing.shapes import is_briefing
from agent.frontends.chainlit_adapter import Session
from agent.frontends.chat import local_judge
from agent.frontends.chat.history import chat_name
from agent.frontends.chat.inputs import Reading, Sent
from agent.frontends.chat.plan import WaitingPlan
from agent.frontends.chat.redraw import has_desk
from agent.frontends.chat.screen import Screen
from agent.frontends.server.state import Server
from agent.jobs.admission import Refused
from agent.research.modes import MODES
from agent.schema.job import Exchange, Job
from agent.schema.request import Options
from agent.schema.result import Result
from agent.store.chats import ChatStore, Turn
from agent.store.database import StorageError

MAX_TURNS = 100
_REMEMBERED_TURNS = 6


@dataclass
class Turns:
    """Without a database the chat still works, and each result says that it was not saved."""

    server: Server
    session: Session
    screen: Screen
    # The turns that have a run.
    started: list[Turn] = field(default_factory=list)
    plan: WaitingPlan | None = None

    @property
    def last(self) -> Turn | None:
        return self.plan.turn if self.plan else self.started[-1] if self.started else None

    async def load(self) -> None:
        with suppress(StorageError):
            if stored := await self._chats.turns(self.session.thread_id, self._owner):
                self.started, last = [turn for turn in stored if not turn.planned], stored[-1]
                if not (self.plan and self.plan.turn.run_id == last.run_id):
                    self.plan = WaitingPlan(last, last.planned) if last.planned else None

    def make_sure_of_room(self) -> None:
        if len(self.started) >= MAX_TURNS:
            raise Refused(422, f"This chat has reached its limit of {MAX_TURNS} questions. Start a new chat.")

    async def add(self, turn: Turn, subject: str, make_run: Callable[[], Awaitable[object]]) -> None:
        self.make_sure_of_room()
        await self._store(turn, subject)
        try:
            await make_run()
        except Refused:
            await self._take_back(turn)
            raise
        await self._move_on_to(turn)
        self.started.append(turn)

    async def add_plan(self, plan: WaitingPlan) -> None:
        await self._store(plan.turn, plan.planned.request.subject)
        await self._move_on_to(plan.turn)
        self.plan = plan

    async def next_job(
        self, reading: Reading, instead_of: Turn | None = None, *, judge_locally: bool = False
    ) -> Job:
        earlier = [one for one in await self._answers() if not instead_of or one.id != instead_of.run_id]
        history = [Exchange(question=one.question, answer=_as_remembered(one)) for one in earlier]
        takes = MODES[reading.request.mode].input
        judge_locally = judge_locally or any(turn.wants_local_judge for turn in self.started)
        return Job(
            request=reading.request,
            documents=reading.documents,
            # An article or a draft stands alone, though what was read for earlier answers may bear on it.
            history=() if takes.is_text else tuple(history),
            follows=earlier[-1].id if earlier else None,
            wants_local_judge=judge_locally and takes.is_under_check and local_judge.can_offer(self.server),
        )

    @property
    def _chats(self) -> ChatStore:
        return ChatStore(self.server.runs.services.database)

    @property
    def _owner(self) -> str:
        assert self.session.user
        return self.session.user.identifier

    async def _store(self, turn: Turn, subject: str) -> None:
        with suppress(StorageError):
            if not await self._chats.add_turn(self.session.thread_id, self._owner, chat_name(subject), turn):
                raise Refused(404, "This chat cannot be continued. Start a new chat.")

    async def _take_back(self, turn: Turn) -> None:
        with suppress(StorageError):
            await self._chats.take_back(self.session.thread_id, turn)

    async def _move_on_to(self, turn: Turn) -> None:
        """A new turn replaces any plan that was waiting. The first turn gives the chat its address."""
        waiting, self.plan = self.plan, None
        if waiting:
            await self._take_back(waiting.turn)
            await self.screen.emit("delete_message", waiting.message)
        elif not self.started:
            chat_id = self.session.thread_id
            await self.screen.emit("first_interaction", {"interaction": turn.run_id, "thread_id": chat_id})
            await self.screen.emit("window_message", {"new_chat": chat_id})

    async def _answers(self) -> list[Result]:
        results = []
        for turn in self.started[-_REMEMBERED_TURNS:]:
            with suppress(StorageError):
                results.append(await self.server.runs.get(turn.run_id, self._owner))
        return [result for result in results if result and has_desk(result)]


def turn_for(job: Job, sent: Sent, reading: Reading, options: Options) -> Turn:
    left_out = [f"{problem} I went on without it." for problem in reading.problems]
    return Turn(
        run_id=job.id,
        created_at=job.created_at,
        mode=sent.mode,
        typed=sent.typed,
        files=sent.names,
        options=options,
        said=" ".join([reading.taken.said, *left_out]).strip(),
        wants_local_judge=job.wants_local_judge,
    )


def _as_remembered(result: Result) -> str:
    """A briefing's `report` is only what changed."""
    return f"{result.report}\n\n{result.research_report or ''}" if is_briefing(result) else result.report
