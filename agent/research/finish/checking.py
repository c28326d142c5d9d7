"""Rules, judge, repair: the last things that happen to any text a reader sees."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from agent.annotations.text import CheckedText
from agent.grounding.annotate import annotate
from agent.grounding.cases import OUT_OF_TIME, Examination, Setting
from agent.grounding.check import doubtful_snippets, examine
from agent.grounding.sources.library import index
from agent.offload import WorkerLost, if_idle, isolated
from agent.research.context import Run
from agent.research.finish.memory import Memory
from agent.research.finish.repair import repaired
from agent.research.judging import Judging
from agent.research.tool_calls import retrieve
from agent.schema.activities import Checking
from tools.text.plaintext import counted

_SNIPPET_PAGES = 6
# The rules stop by themselves between claims. After this much longer, their process is killed.
_GRACE_SECONDS = 3.0
# Even a run that has used up its time checks a short answer, rather than showing it unchecked.
_LEAST_SECONDS = 3.0
# Less is indexed too quickly to notice, and a worker does not keep more.
_WORTH_INDEXING_CHARS = range(50_000, 400_000)


async def check_and_repair(run: Run, text: str, likely_urls: Sequence[str] = ()) -> CheckedText:
    return await judge_and_repair(run, await by_rules(run, text, likely_urls))


async def by_rules(run: Run, text: str, likely_urls: Sequence[str] = ()) -> Examination:
    examination = await examined(run, text, likely_urls)
    return await with_pages_read(run, examination, range(len(examination.cases)))


async def examined(
    run: Run, text: str, likely_urls: Sequence[str] = (), memory: Memory | None = None
) -> Examination:
    """How far the rules get depends on the clock, so it is recorded for a replay to stop there too."""
    setting = Setting(
        run.today, run.request.question, run.mode.input.is_under_check, run.given_urls, likely_urls
    )
    # Copies, since other strands may add to both before the step's work begins.
    evidence, remembered = run.citable.snapshot(), dict(memory.cases if memory else {})
    examine_it = partial(examine, text, evidence, setting, remembered=remembered)
    made: list[Examination] = []

    async def work() -> int:
        seconds = _seconds_for_rules(run)
        try:
            made.append(await isolated(examine_it, seconds, seconds=seconds + _GRACE_SECONDS))
        except (TimeoutError, WorkerLost):
            return 0
        unread = (number for number, case in enumerate(made[0].cases) if case.signals.unread == OUT_OF_TIME)
        return next(unread, len(made[0].cases))

    reached = await run.effects.step("rules", int, work)
    return made[0] if made else await judging_for(run).pure(examine_it, most=reached)


def index_meanwhile(run: Run) -> None:
    """While the model reads its prompt, so that the first paragraph does not wait for it."""
    documents = list(run.citable.documents)
    if sum(len(document.text) for document in documents) in _WORTH_INDEXING_CHARS:
        if_idle(index, documents)


async def with_pages_read(
    run: Run, examination: Examination, numbers: Sequence[int], memory: Memory | None = None
) -> Examination:
    """After reading any page that one of these claims, being in doubt, knows only as a snippet."""
    own = replace(examination, cases=tuple(examination.cases[number] for number in numbers))
    urls = doubtful_snippets(own)[:_SNIPPET_PAGES]
    await retrieve.read(run, urls)
    if not any(map(run.evidence.page, urls)):
        return examination
    return await examined(run, examination.text, examination.setting.likely_urls, memory)


async def judge_and_repair(run: Run, examination: Examination) -> CheckedText:
    return await repaired(judging_for(run), await judged(run, examination))


async def judged(run: Run, examination: Examination, numbers: Sequence[int] | None = None) -> Examination:
    if cut_off := sum(case.signals.unread == OUT_OF_TIME for case in examination.cases):
        run.warn(
            f"Time ran out before {counted(cut_off, 'claim')} could be checked. Try again, or ask for less."
        )
    if claims := len(examination.cases if numbers is None else numbers):
        await run.tell(Checking(claims=claims))
    return await judging_for(run).rule(examination, numbers)


async def annotated(run: Run, examination: Examination) -> CheckedText:
    return await judging_for(run).pure(annotate, examination)


def judging_for(run: Run) -> Judging:
    return Judging(run.calls, run.finishing_endpoint, run.warn_of_judge, run.job.wants_local_judge)


def _seconds_for_rules(run: Run) -> float:
    return max(_LEAST_SECONDS, run.budget.call_deadline - run.effects.live_elapsed())
