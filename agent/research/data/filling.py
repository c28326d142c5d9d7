"""The model fills in the schema from the checked answer and the sources, and every value is then checked."""

from typing import Any

import prompts
from agent.grounding.cases import Setting
from agent.llm.messages import Message, ModelFailure
from agent.offload import WorkerLost, isolated
from agent.research.context import Run
from agent.research.data.shape import faults, fitted
from agent.research.data.values import Datum, data_in, examined
from agent.research.ending import failed
from agent.research.finish import checking
from agent.research.finish.answer import Answer
from agent.research.finish.replies import json_in
from agent.research.model_calls import Prompt, evidence_room
from agent.research.opening import language_for, task
from agent.research.steps import Stopped
from agent.research.untrusted import fence, over, source_digests
from agent.schema.activities import Writing
from agent.schema.result import FLAGGED, USEFUL, Claim
from tools.text.links import web_links

MAX_VALUES = 400

_SOURCE_CHARS = 30_000
_OUTPUT = 8000
_SHAPE_SECONDS = 20
_LISTED_FAULTS = 10


class _NoData(Exception):
    """With a stop reason, and a sentence for the reader."""


async def add_data(run: Run, answer: Answer, schema: dict[str, Any]) -> None:
    """The answer stands whatever happens here."""
    if answer.status not in USEFUL:
        return
    try:
        answer.data = await isolated(fitted, schema, None, seconds=_SHAPE_SECONDS)
        if run.finishing_endpoint is None:
            raise _NoData("needs_model", "That needs a model.")
        if answer.report.claims:
            await _check(run, answer, schema, await _written(run, answer, schema))
    except Stopped:
        answer.status = answer.stop_reason = "cancelled"
    except (_NoData, TimeoutError, WorkerLost) as error:
        reason, why = (
            error.args if isinstance(error, _NoData) else ("time_limit", "It took too long to check.")
        )
        run.warn(f"The data was not filled in. {why}")
        if answer.status == "answered":
            answer.status, answer.stop_reason = "partial", reason


async def _written(run: Run, answer: Answer, schema: dict[str, Any]) -> Any:
    """A reply that does not fit gets one more try, and is then made to fit."""
    endpoint, documents, report = run.finishing_endpoint, run.evidence.documents, answer.report.marked
    assert endpoint
    await run.tell(Writing(what="the data"))
    room = min(_SOURCE_CHARS, evidence_room(endpoint))
    sources = await over(documents, source_digests, documents, f"{run.subject} {report}", room)
    parts = [
        prompts.render("parts.sources", sources=sources),
        prompts.render("parts.research", research=fence(report)),
        task(run),
    ]
    messages = [
        Message(role="system", text=prompts.render("pass_data", language=language_for(run))),
        Message(role="user", text="\n\n".join(parts)),
    ]
    value, failure = None, _NoData("no_answer", "The model's reply was not JSON. Use another model.")
    for _ in range(2):
        reply = await run.calls.call(endpoint, Prompt(messages, output=_OUTPUT))
        if isinstance(reply, ModelFailure):
            failure = _NoData(failed(run, reply).stop_reason, reply.message)
            break
        if reply.cut_off:
            failure = _NoData("cut_off", "The model ran out of room. Ask for less.")
            break
        said = json_in(reply.message.text)
        if said is None and reply.message.text.strip() == "null":
            return answer.data
        value = value if said is None else said
        wrong = (
            ["It is not JSON."]
            if said is None
            else await isolated(faults, schema, said, seconds=_SHAPE_SECONDS)
        )
        if not wrong:
            break
        plea = prompts.render("parts.misfit", faults="\n".join(wrong[:_LISTED_FAULTS]))
        messages = [*messages, *[reply.message] * bool(reply.message.text), Message(role="user", text=plea)]
    if value is None:
        raise failure
    return await isolated(fitted, schema, value, seconds=_SHAPE_SECONDS)


async def _check(run: Run, answer: Answer, schema: dict[str, Any], value: Any) -> None:
    judging = checking.judging_for(run)
    everything = await isolated(data_in, schema, value, run.citable, seconds=_SHAPE_SECONDS)
    data, unreached = everything[:MAX_VALUES], everything[MAX_VALUES:]
    if unreached:
        run.warn(f"Only {MAX_VALUES} values of the data are checked, so the rest are null.")
    claims = {each.path: claim for each in data if (claim := _by_its_links(run, each))}
    stated = [each for each in data if each.path not in claims]
    setting = Setting(run.today, run.request.question, False, run.given_urls, answer.sources)
    examination = await checking.judged(run, await judging.pure(examined, stated, run.citable, setting))
    checked = await checking.annotated(run, examination)
    claims |= {each.path: claim for each, claim in zip(stated, checked.claims, strict=True)}
    nulls = [
        each.path for each in [*unreached, *(each for each in data if claims[each.path].verdict in FLAGGED)]
    ]
    answer.data = await isolated(fitted, schema, value, nulls, seconds=_SHAPE_SECONDS)
    unplaced = {"field": "data", "start": 0, "end": 0, "fault": None, "added": None}
    answer.data_claims = [
        claims[each.path].model_copy(update={**unplaced, "id": f"data-{number}", "path": each.pointer})
        for number, each in enumerate(data, 1)
    ]


def _by_its_links(run: Run, datum: Datum) -> Claim | None:
    """The checker takes an address for a citation, so one that is the value is ruled on here."""
    text = datum.text
    if invented := [url for url in datum.links if not _was_met(run, url)]:
        for url in invented:
            text = text.replace(url, "an address")
        return Claim(text=text, verdict="unsupported", reason="no source has that address")
    if not datum.is_address:
        return None
    reason = "the research met this address, but nothing confirms that it is the one asked for"
    return Claim(text=text, verdict="weak", reason=reason)


def _was_met(run: Run, url: str) -> bool:
    return bool(run.evidence.at(url)) or any(
        url in (*(link.url for link in held.links), *web_links(held.text))
        for held in run.evidence.documents
        if held.links or url in held.text
    )
