"""Whole reports through the judge and repair: `python -m evals.reports --data DIR sound|long`.

`sound` puts three sound reports before the configured model, and counts false flags and changes.
`long` times a real report of at least 170 claims against a scripted judge, on pages made up to match it.
"""

import argparse
import asyncio
import json
import re
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

from aiohttp import web

from agent.annotations.text import CheckedText
from agent.grounding.cases import Setting
from agent.grounding.check import examine
from agent.grounding.claims.statements import statements
from agent.llm.client import ModelClient
from agent.llm.endpoint import endpoint_for
from agent.offload import warm_up
from agent.research.budget import Budget
from agent.research.finish.repair import repaired
from agent.research.judging import Judging
from agent.research.model_calls import ModelCalls
from agent.research.modes import MODES
from agent.schema.evidence import Evidence
from agent.schema.result import CONFIRMED, FLAGGED
from agent.settings import Settings, load_settings
from evals.checking import TODAY, page, pages
from evals.common import read_rows, serving
from tools.calculate import calculate
from tools.types import Calculation, Document
from tools.web import Web

_CALL_SECONDS = 10
_PAGE_CHARS = 16_000
# The scripted judge finds no support for one claim in this many, so that every round is timed.
_DOUBTS_EVERY = 10


async def _checked(settings: Settings, text: str, evidence: Evidence, question: str) -> CheckedText:
    limits = replace(MODES["ask"].limits, seconds=settings.max_seconds or 300)
    calls = ModelCalls("evaluation", settings, ModelClient(), Budget(limits))
    judging = Judging(calls, endpoint_for(settings, finishing=True), print)
    started = time.monotonic()
    examination = await judging.rule(await judging.pure(examine, text, evidence, Setting(TODAY, question)))
    judged = time.monotonic() - started
    checked = await repaired(judging, examination)
    await calls.client.close()
    print(f"{len(checked.claims)} claims: {dict(Counter(claim.verdict for claim in checked.claims))}")
    print(f"Judged in {judged:.1f} s, repaired in {time.monotonic() - started:.1f} s; {calls.budget.usage}")
    return checked


async def _sound(data: Path) -> None:
    settings, known = load_settings(), pages(data)

    async def document(url: str, source: dict[str, str]) -> Document:
        if source["folder"] != "pdf":
            return known[source["id"]].model_copy(update={"url": url})
        async with Web(settings.web) as reader:
            found = await reader.read_file(source["id"], (data / "pdf" / source["id"]).read_bytes())
        assert isinstance(found, Document), found
        return found

    for row in read_rows(data / "newsroom" / "reports.jsonl"):
        calculations = [each for each in map(calculate, row["calculations"]) if isinstance(each, Calculation)]
        documents = [await document(url, source) for url, source in row["sources"].items()]
        checked = await _checked(
            settings, row["text"], Evidence(documents=documents, calculations=calculations), row["question"]
        )
        for claim in checked.claims:
            if claim.verdict not in (*CONFIRMED, "analysis"):
                print(f"  {claim.verdict}: {claim.text}\n    {claim.reason}")
        for revision in checked.revisions:
            print(f"  changed: {revision.before}\n    to: {revision.after}\n    {revision.reason}")
        flagged = sum(claim.verdict in FLAGGED for claim in checked.claims)
        print(f"{row['id']}: {flagged} flagged, {len(checked.revisions)} changed\n")


async def _scripted(request: web.Request) -> web.Response:
    body = await request.json()
    await asyncio.sleep(_CALL_SECONDS)
    asked = [json.loads(line) for line in re.findall(r'(?m)^\{"id": \d.*', body["messages"][-1]["content"])]
    rulings = [
        {"id": each["id"], "action": "keep", "verdict": "unsupported", "search": "market research study"}
        if "claim" not in each or "note" in each or each["id"] % _DOUBTS_EVERY == 0
        else {"id": each["id"], "quotes": [each["claim"]], "verdict": "supported"}
        for each in asked
    ]
    reply = "\n".join(map(json.dumps, rulings))
    usage = {"prompt_tokens": len(str(body)) // 4, "completion_tokens": len(reply) // 4}
    return web.json_response({"choices": [{"message": {"content": reply}}], "usage": usage})


async def _long(data: Path, claims: int) -> None:
    warm_up("agent.grounding.preload")
    reports = read_rows(data / "newsroom" / "long_reports.jsonl.gz")
    row = min(
        (each for each in reports if len(statements(each["report"])) >= claims),
        key=lambda each: len(statements(each["report"])),
    )
    said: dict[str, list[str]] = {}
    url = ""
    for statement in reversed(statements(row["report"])):
        url = next(iter(statement.urls), url)
        said.setdefault(url, []).append(statement.text)
    said[next(filter(None, said))] += said.pop("", [])
    filler = (each.text for each in pages(data).values() if len(each.text) > _PAGE_CHARS)
    documents = [page(url, "\n\n".join([*own, next(filler)])[:_PAGE_CHARS]) for url, own in said.items()]
    print(f"{len(documents)} pages of {_PAGE_CHARS:,} characters; a model call takes {_CALL_SECONDS} s")
    async with serving(_scripted) as address:
        env = {"DEEPSEEK_API_KEY": "stand-in", "LLM_BASE_URL": f"http://{address}/v1"}
        await _checked(load_settings(env), row["report"], Evidence(documents=documents), row["question"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the evaluation data's folder")
    parser.add_argument("--claims", type=int, default=170, help="for `long`, the fewest claims")
    parser.add_argument("which", choices=("sound", "long"))
    arguments = parser.parse_args()
    asyncio.run(
        _sound(arguments.data) if arguments.which == "sound" else _long(arguments.data, arguments.claims)
    )
