"""Each paragraph is shown once code has checked it, and judged while the next is being written.

What was found early is remembered claim by claim. The finished text is then checked as a whole, like any
other, and only claims that are new or have changed are put to the judge.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from agent.annotations.paragraphs import is_item
from agent.annotations.text import CheckedText
from agent.grounding.cases import OUT_OF_TIME, Case, Examination
from agent.grounding.verdict import decide
from agent.llm.endpoint import Endpoint
from agent.llm.messages import ModelFailure, Reply
from agent.offload import WorkerLost
from agent.research.context import Run
from agent.research.finish import checking
from agent.research.finish.live.pen import More, Pen
from agent.research.finish.live.sheet import Sheet
from agent.research.finish.memory import Memory
from agent.research.finish.repair import repaired
from agent.research.finish.tags import Tagged, read_tags
from agent.research.model_calls import Prompt
from agent.schema.result import CONFIRMED, TextField
from tools.text.links import find_links

# A judge reads its sources anew in each call, so a list's items go to it a few at a time.
_LEAST_ITEM_CLAIMS = 4


@dataclass(frozen=True, kw_only=True)
class Layout:
    """Where a mode puts a text, and what it does to one that is not finished yet."""

    field: Callable[[Tagged], TextField] = lambda _: "report"
    before_check: Callable[[str], str] = lambda text: text
    after_check: Callable[[CheckedText], CheckedText] = lambda checked: checked
    likely_urls: Sequence[str] = ()


class LiveText:
    def __init__(self, run: Run, layout: Layout | None = None) -> None:
        self._run, self._layout, self._strands = run, layout or Layout(), run.effects.strands
        self._sheet = Sheet(run, "report", self._layout.after_check)
        self._memory = Memory()
        self._is_written = self._awaits_pen = False

    async def write(self, endpoint: Endpoint, prompt: Prompt) -> Reply | ModelFailure:
        """A model call whose reply may be the text."""
        if not self._run.evidence.documents:
            return await self._run.calls.write(endpoint, prompt)
        checking.index_meanwhile(self._run)
        pen, self._is_written = Pen(), False
        follower = await self._strands.start(self._follow(pen))
        reply = await self._run.calls.write(endpoint, replace(prompt, listener=pen.hear))
        self._is_written = True
        if self._awaits_pen:
            self._strands.drop(follower)
        else:
            await self._strands.join(follower)
        tagged = read_tags(reply.message.text if isinstance(reply, Reply) else "")
        if isinstance(reply, ModelFailure) or reply.message.calls or tagged.not_found:
            await self._start_again(self._sheet.name)
            # More research may change any verdict.
            self._memory = Memory()
        elif (name := self._layout.field(tagged)) != self._sheet.name:
            await self._start_again(name)
        return reply

    async def checked(self, text: str) -> CheckedText:
        """The finished text, checked and repaired."""
        run, memory, is_judging = self._run, self._memory, self._strands.are_many
        examination = await self._shown(text, self._sheet.name)
        if is_judging:
            # Earlier paragraphs are still with the judge. The rest need not wait for them.
            await self._judge(examination, memory.unclaimed(examination), memory, run.warn_of_judge)
            await self._strands.join()
            examination = await checking.examined(run, text, self._layout.likely_urls, memory)
        examination = await checking.with_pages_read(run, examination, memory.unknown(examination), memory)
        examination = await checking.judged(run, examination, memory.unknown(examination))
        checked = await repaired(checking.judging_for(run), examination, memory=memory)
        await self._sheet.settle(examination, checked, range(len(self._sheet.paragraphs)))
        return checked

    async def _follow(self, pen: Pen) -> None:
        written = ""
        while not self._is_written:
            self._awaits_pen = True
            more = await self._run.effects.step("paragraphs", More, partial(pen.more_than, written))
            self._awaits_pen, written = False, more.after(written)
            if (tagged := read_tags(written)).not_found:
                await self._start_again(self._sheet.name)
            elif text := self._layout.before_check(tagged.text):
                with suppress(TimeoutError, WorkerLost):
                    examination = await self._shown(text, self._layout.field(tagged), is_whole=False)
                    # Notes are defined at the end, and until then nobody can tell what they cite.
                    has_notes = any(link.kind == "note" for link in find_links(text, {}))
                    if not (self._is_written or has_notes):
                        await self._hand_over(examination)

    async def _shown(self, text: str, name: TextField, *, is_whole: bool = True) -> Examination:
        examination = await checking.examined(self._run, text, self._layout.likely_urls, self._memory)
        if name != self._sheet.name or not self._sheet.is_continued_by(examination):
            await self._start_again(name)
        # Words with no claim in them are more likely to announce a search than to begin an answer.
        if examination.cases or is_whole:
            await self._sheet.show(examination, await checking.annotated(self._run, examination))
        return examination

    async def _start_again(self, name: TextField) -> None:
        await self._sheet.withdraw()
        self._sheet = Sheet(self._run, name, self._layout.after_check)

    async def _hand_over(self, examination: Examination) -> None:
        sheet, end = self._sheet, self._sheet.handed
        for place, numbers in enumerate(sheet.cases[end:], end):
            # What follows a heading or an uncited paragraph tells which sources it rests on.
            statements = [examination.cases[number].statement for number in numbers]
            if any((each.urls or self._layout.likely_urls) and not each.is_heading for each in statements):
                end = place + 1
        places = range(sheet.handed, end)
        numbers = [number for place in places for number in sheet.cases[place]]
        is_enough = numbers and (
            len(numbers) >= _LEAST_ITEM_CLAIMS or not is_item(sheet.paragraphs[end - 1].text)
        )
        if is_enough and checking.judging_for(self._run).can_start_early:
            sheet.handed = end
            await self._strands.start(self._settle_early(examination, sheet, places, self._memory))

    async def _settle_early(
        self, examination: Examination, sheet: Sheet, places: range, memory: Memory
    ) -> None:
        own = {number for place in places for number in sheet.cases[place]}
        numbers = [number for number in memory.unclaimed(examination) if number in own]
        with suppress(TimeoutError, WorkerLost):
            examination, checked = await self._judge(examination, numbers, memory)
            still_open = set(memory.unknown(examination))
            await sheet.settle(
                examination, checked, [place for place in places if still_open.isdisjoint(sheet.cases[place])]
            )

    async def _judge(
        self,
        examination: Examination,
        numbers: Sequence[int],
        memory: Memory,
        warn: Callable[[str], None] | None = None,
    ) -> tuple[Examination, CheckedText]:
        """With nobody to warn it is early, and whatever goes wrong is left to be tried again at the end."""
        troubles: list[str] = []
        judging = replace(checking.judging_for(self._run), warn=warn or troubles.append)
        with memory.claiming(examination, numbers):
            examination = await checking.with_pages_read(self._run, examination, numbers, memory)
            examination = await judging.rule(examination, numbers)
            kept = [
                number
                for number in numbers
                if warn or _stands(examination.cases[number], examination, had_trouble=bool(troubles))
            ]
            memory.keep(examination.cases[number] for number in kept)
            return examination, await repaired(judging, examination, kept, memory)


def _stands(case: Case, examination: Examination, *, had_trouble: bool) -> bool:
    """Whether neither the rest of the text nor another try could change its verdict."""
    was_heard = case.ruling is not None and case.ruling.finding != "unproven" and not case.missed
    if case.signals.unread == OUT_OF_TIME or (had_trouble and not was_heard):
        return False
    return bool(case.statement.urls) or decide(case, examination).verdict in {*CONFIRMED, "analysis"}
