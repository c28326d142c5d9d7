"""A run's ending, and a stored chat, drawn from their runs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import chainlit as cl

from agent.frontends.chat import display, local_judge
from agent.frontends.chat.controls import briefings_for
from agent.frontends.chat.desk_routes import desk_props
from agent.frontends.server.state import Server
from agent.review.exporting import drawn
from agent.review.service import Reviews
from agent.schema.events import Progress
from agent.schema.result import UNFINISHED, USEFUL, Result
from agent.store.chats import Turn


@dataclass
class Drawn:
    """Chainlit's messages, and the elements that go in them."""

    steps: list[display.Payload] = field(default_factory=list)
    elements: list[display.Payload] = field(default_factory=list)

    @property
    def offers(self) -> list[str]:
        return [element["id"] for element in self.elements if element["name"] == "Offer"]


def has_desk(result: Result | None) -> bool:
    return result is not None and (result.status in USEFUL or bool(result.claims))


async def ending(
    server: Server,
    user: cl.User | None,
    owner: str,
    result: Result | None,
    run_id: str,
    turns: Sequence[Turn],
) -> Drawn:
    if result is None:
        return Drawn([display.gone(run_id)])
    if not has_desk(result):
        return Drawn([await drawn(display.failure, result)])
    message = display.notice("", f"{run_id}-answer")
    props = await desk_props(Reviews(server.runs), result, owner)
    made = Drawn([message], [display.element("Desk", message, props)])
    if not turns or turns[-1].run_id != run_id:
        return made
    if turns[-1].is_briefing:
        dates = list(await briefings_for(server, user))
        if before := dict(pairwise(dates)).get(turns[-1].typed):
            label = f"Open the edition of {before}"
            made.elements.append(display.offer(message, label, act="briefing", run=run_id, date=before))
    elif local_judge.is_offered(server, result, turns):
        why = display.aside(local_judge.WHY, f"{run_id}-judge")
        made.steps.append(why)
        made.elements.append(display.offer(why, local_judge.OFFER, act="local_judge", run=run_id))
    return made


async def stored_chat(
    server: Server, user: cl.User | None, owner: str, turns: Sequence[Turn]
) -> tuple[Drawn, list[str]]:
    """Also the ids of the runs that have yet to end."""
    chat, unfinished, runs = Drawn(), [], server.runs
    for turn in turns:
        chat.steps.append(display.asked(turn))
        if turn.said:
            chat.steps.append(display.taken(turn))
        result = await runs.get(turn.run_id, owner)
        if result and result.status in UNFINISHED:
            unfinished.append(turn.run_id)
            continue
        if notes := [e async for _, e in runs.events(turn.run_id, owner) if isinstance(e, Progress)]:
            chat.steps.append(display.notes(turn.run_id, notes, ended=True))
        ended = await ending(server, user, owner, result, turn.run_id, turns)
        chat.steps += ended.steps
        chat.elements += ended.elements
    return chat, unfinished
