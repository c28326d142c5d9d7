"""Running the local judge within a run's deadline, on all cores, with progress."""

import asyncio
import logging
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from agent.grounding.cases import Examination, Ruling
from agent.grounding.judges import local
from agent.grounding.judges.premises import Premise
from agent.research.model_calls import ModelCalls
from agent.schema.activities import Downloading, JudgingLocally
from tools.text.plaintext import counted, one_line
from tools.types import Value

if TYPE_CHECKING:
    from agent.grounding.judges.deberta import Deberta

_CORES = min(8, os.cpu_count() or 1)
_CLAIMS_A_NOTE = 4 * _CORES
_SECONDS_A_NOTE = 3

_threads = ThreadPoolExecutor(_CORES, "groundwire-nli")
_log = logging.getLogger("groundwire.judge")


class _Scores(Value):
    # One for each premise that was reached, in order.
    entailments: list[float]
    problem: str = ""


async def confirmed_locally(
    calls: ModelCalls, examination: Examination, premises: Sequence[Premise], warn: Callable[[str], None]
) -> Examination:
    if not premises:
        return examination
    scores = await calls.effects.step("local judge", _Scores, partial(_score, calls, premises))
    unread = {
        premise.number: replace(examination.cases[premise.number], missed="failed")
        for premise in premises[len(scores.entailments) :]
    }
    if unread:
        share = f"{len(unread)} of {counted(len(premises), 'claim')}"
        warn(f"The judge did not rule on {share}. {scores.problem}")
    confirmed = {
        premise.number: replace(
            examination.cases[premise.number], ruling=Ruling("nli", "supported", premise.evidence)
        )
        for premise, entailment in zip(premises, scores.entailments, strict=False)
        if entailment >= local.CONFIRMS_FROM
    }
    return examination.with_cases(unread | confirmed)


async def _score(calls: ModelCalls, premises: Sequence[Premise]) -> _Scores:
    done: list[float] = []
    loop = asyncio.get_running_loop()
    try:
        async with asyncio.timeout(calls.budget.call_deadline - calls.effects.live_elapsed()):
            model = await _loaded(calls)
            for start in range(0, len(premises), _CLAIMS_A_NOTE):
                batch = premises[start : start + _CLAIMS_A_NOTE]
                done += await asyncio.gather(
                    *(
                        loop.run_in_executor(_threads, local.entailment, model, each.text, each.claim)
                        for each in batch
                    )
                )
                await calls.tell(JudgingLocally(done=len(done), claims=len(premises)))
    except TimeoutError:
        return _Scores(entailments=done, problem="The time limit was reached. Try again, or ask for less.")
    except Exception as error:
        # A hub, a disk and a stranger's model can each fail in many ways, and none may cost the run.
        _log.warning("The local judge failed: %s", one_line(f"{type(error).__name__}: {error}")[:300])
        return _Scores(
            entailments=done,
            problem="The local judge could not be loaded. Check GROUNDWIRE_NLI_MODEL and the log.",
        )
    return _Scores(entailments=done)


async def _loaded(calls: ModelCalls) -> "Deberta":
    result: Future[Deberta] = Future()
    megabytes = [0, 0]

    def note(done: int, total: int) -> None:
        megabytes[:] = done // 10**6, total // 10**6

    def load() -> None:
        try:
            result.set_result(local.load(calls.settings.nli_model, note))
        except Exception as error:
            result.set_exception(error)

    result.set_running_or_notify_cancel()
    # A daemon, so that a command can end at its deadline while the download is still going on.
    threading.Thread(target=load, daemon=True).start()
    loading = asyncio.wrap_future(result)
    try:
        while not (await asyncio.wait([loading], timeout=_SECONDS_A_NOTE))[0]:
            if megabytes[0] < megabytes[1]:
                await calls.tell(Downloading(done_mb=megabytes[0], total_mb=megabytes[1]))
        return loading.result()
    finally:
        loading.cancel()
