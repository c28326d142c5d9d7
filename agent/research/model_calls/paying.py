"""Paid requests as steps, so that one lost in a crash is still counted.

A request is announced in one step and sent in the next. A run that finds the first recorded and the second
not knows that it may have been billed. Each step records the run's charge, for whoever must end the run
without replaying it.
"""

import asyncio
import copy
from collections.abc import Awaitable, Callable, Sequence

from pydantic import TypeAdapter

from agent.llm.messages import ModelFailure, Reply
from agent.research.budget import Budget, Reservation
from agent.research.steps import Effects, Stopped
from agent.research.steps.strands import Turn, is_turn
from tools.types import Value

ANNOUNCING, SENDING = "sending", "model"
LOST = ModelFailure(
    cause="unavailable", message="The server stopped before the model had answered.", may_be_billed=True
)

Outcome = Reply | ModelFailure


class _Account(Value):
    charge: float | None = None
    outcomes: list[Outcome] = []


_RECORDED = TypeAdapter(tuple[float, _Account])
_RECORDED_TURN = TypeAdapter(tuple[float, Turn])


async def pay(
    effects: Effects,
    budget: Budget,
    reserved: Sequence[Reservation],
    send: Callable[[], Awaitable[list[Outcome]]],
    pause: float,
) -> list[Outcome]:
    """After the pause, send the requests that these reservations cover, and settle them."""
    announced_here = False

    def settle(account: Budget, outcomes: list[Outcome]) -> None:
        for reservation, outcome in zip(reserved, outcomes, strict=True):
            account.settle(reservation, outcome)

    async def announce() -> _Account:
        nonlocal announced_here
        await asyncio.sleep(pause)
        announced_here = True
        return _Account()

    async def send_once() -> _Account:
        return _Account(outcomes=await send() if announced_here else [LOST] * len(reserved))

    def with_charge(account: _Account) -> _Account:
        afterwards = copy.deepcopy(budget)
        if account.outcomes:
            settle(afterwards, account.outcomes)
        return _Account(charge=afterwards.charge, outcomes=account.outcomes)

    try:
        await effects.step(ANNOUNCING, _Account, announce, with_charge)
    except (Stopped, asyncio.CancelledError):
        for reservation in reserved:
            budget.release(reservation)
        raise
    outcomes = (await effects.step(SENDING, _Account, send_once, with_charge)).outcomes
    settle(budget, outcomes)
    return outcomes


def recorded_charge(steps: Sequence[tuple[str, str | None]]) -> float | None:
    """The most that a run with these steps, each a name and its JSON, may be billed. None if unknown."""
    for name, output in reversed(steps):
        if output and name in (ANNOUNCING, SENDING):
            return _RECORDED.validate_json(output)[1].charge
        turn = _RECORDED_TURN.validate_json(output)[1] if output and is_turn(name) else None
        if turn and turn.name in (ANNOUNCING, SENDING):
            return _Account.model_validate(turn.value).charge
    return 0.0
