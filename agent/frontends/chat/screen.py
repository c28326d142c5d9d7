"""What one tab is shown."""

import asyncio
import time
import uuid
from collections.abc import AsyncIterator
from typing import Any

from agent.frontends.chainlit_adapter import Session, emit
from agent.frontends.chat import display
from agent.frontends.chat.deep import SectionBoard
from agent.frontends.chat.redraw import Drawn, has_desk
from agent.frontends.chat.writing import WritingBoard
from agent.schema.events import Event, Finished, Progress, TextEvent
from agent.schema.result import Result

_TICK_SECONDS = 5
# Paragraphs that come together are drawn together.
_GATHERING_SECONDS = 0.02


class Screen:
    def __init__(self, session: Session) -> None:
        self._session = session
        # The buttons under the last turn, which go when another begins.
        self._offers: list[str] = []

    async def emit(self, event: str, payload: Any) -> None:
        # Looked up each time, since a tab that reconnects has a new socket.
        await emit(self._session.socket_id, event, payload)

    async def say(self, markdown: str) -> None:
        await self.emit("new_message", display.notice(markdown))

    async def remark(self, text: str) -> None:
        await self.emit("new_message", display.aside(text, str(uuid.uuid4())))

    async def toast(self, kind: str, text: str) -> None:
        await self.emit("toast", {"type": kind, "message": text})

    async def draw(self, drawn: Drawn) -> None:
        self._offers += drawn.offers
        for step in drawn.steps:
            await self.emit("new_message", step)
        for element in drawn.elements:
            await self.emit("element", element)

    async def draw_all(self, chat: Drawn) -> None:
        self._offers, chat_id = chat.offers, self._session.thread_id
        await self.emit("first_interaction", {"interaction": "resume", "thread_id": chat_id})
        await self.emit("resume_thread", {"id": chat_id, "steps": chat.steps, "elements": chat.elements})

    async def begin_turn(self, question: display.Payload) -> None:
        while self._offers:
            await self.emit("remove_element", {"id": self._offers.pop()})
        await self.emit("new_message", question)

    async def follow(
        self, run_id: str, events: AsyncIterator[tuple[int, Event | TextEvent]]
    ) -> Result | None:
        """Show a run's notes, and its text as it is written, until it ends. None if there is no such run."""
        notes: list[Progress] = []
        result, heard_at = None, time.monotonic()
        sections, writing, has_written = SectionBoard(run_id), WritingBoard(run_id), asyncio.Event()

        def so_far() -> display.Payload:
            return display.notes(run_id, notes, ended=False, has_text=bool(writing.so_far.texts))

        async def show_signs_of_life() -> None:
            while True:
                await asyncio.sleep(_TICK_SECONDS)
                if (silence := time.monotonic() - heard_at) >= _TICK_SECONDS:
                    await self.emit("update_message", display.waiting(so_far(), silence))

        async def show_text() -> None:
            while await has_written.wait():
                await asyncio.sleep(_GATHERING_SECONDS)
                has_written.clear()
                await self.emit("update_message", so_far())
                await self.draw(await writing.drawn())

        await self.emit("new_message", so_far())
        showing = [asyncio.create_task(show()) for show in (show_signs_of_life, show_text)]
        try:
            async for _, event in events:
                heard_at = time.monotonic()
                if isinstance(event, Finished):
                    result = event.result
                elif isinstance(event, Progress):
                    notes.append(event)
                    await self.emit("update_message", so_far())
                    await self.draw(await sections.after(event))
                else:
                    writing.so_far.take(event)
                    has_written.set()
        finally:
            for task in showing:
                task.cancel()
        if sections.message:
            await self.emit("delete_message", sections.message)
        if writing.element and not has_desk(result):
            await self.emit("remove_element", {"id": writing.element["id"]})
        await self.emit(
            "update_message" if notes else "delete_message", display.notes(run_id, notes, ended=True)
        )
        return result
