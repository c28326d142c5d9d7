"""The stand-in model as a provider that keeps a bill, and cuts some of its replies off."""

import asyncio
import json
import random
import re
import uuid
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from aiohttp import web

from evals.chunks import HEADERS, closing_events, token_events
from evals.standins import MODEL_SECONDS, StandIns

# A dollar a million either way, so that a bill is a count of tokens.
PRICES = {"LLM_PRICE_INPUT": "1", "LLM_PRICE_OUTPUT": "1"}


@dataclass
class Call:
    # The same for two tries at one call.
    turn: int | str
    usd: float
    worst_case_usd: float
    is_answer: bool
    was_delivered: bool = False
    # Travels in the reply, so that it can be looked for in the journal.
    mark: str = field(default_factory=lambda: uuid.uuid4().hex)


@dataclass
class Provider:
    """Every request is billed on arrival, whatever becomes of its reply."""

    stand_ins: StandIns
    chance: random.Random
    cut_off_share: float
    is_journalled: Callable[[str], Awaitable[bool]]
    calls: dict[int, list[Call]] = field(default_factory=lambda: defaultdict(list))
    cut_off: int = 0
    journalled_repeats: int = 0

    async def handle(self, request: web.Request) -> web.StreamResponse:
        if not request.path.startswith("/v1/"):
            return await self.stand_ins.handle(request)
        body = await request.json()
        message, sent = (
            self.stand_ins.reply(request.host, body),
            json.dumps(body, ensure_ascii=False).encode(),
        )
        usage = {"prompt_tokens": len(sent) // 4, "completion_tokens": len(str(message)) // 4}
        opening = body["messages"][1]["content"]
        call = Call(
            turn=sum("tool_calls" in each for each in body["messages"]) if "tools" in body else opening,
            usd=sum(usage.values()) / 1e6,
            worst_case_usd=(len(sent) // 3 + body["max_tokens"]) / 1e6,
            is_answer="tools" in body and "tool_calls" not in message,
        )
        calls = self.calls[int(re.findall(r"(?:^Report |/run/)(\d+)", opening)[0])]
        earlier = [each.mark for each in calls if each.turn == call.turn]
        calls.append(call)
        for mark in earlier:
            self.journalled_repeats += await self.is_journalled(mark)
        await asyncio.sleep(MODEL_SECONDS / 2)
        response = web.StreamResponse(headers=HEADERS)
        await response.prepare(request)
        events = token_events(message["content"])
        is_cut_off = self.chance.random() < self.cut_off_share
        # The pause lets the run show and judge the first part, so that faults also fall in mid-answer.
        await response.write(b"".join(events[: len(events) * 3 // 4]))
        await asyncio.sleep(MODEL_SECONDS / 2)
        if is_cut_off:
            self.cut_off += 1
            response.force_close()
            return response
        closing = closing_events({**message, "reasoning_content": call.mark}, usage)
        await response.write(b"".join(events[len(events) * 3 // 4 :]) + closing)
        call.was_delivered = True
        return response

    def unreported(self, run: int) -> list[Call]:
        """Calls whose usage never reached the run: cut off, hung up on, or lost and asked again."""
        last = {call.turn: call for call in self.calls[run]}
        return [call for call in self.calls[run] if not call.was_delivered or call is not last[call.turn]]
