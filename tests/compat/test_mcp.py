import asyncio
import json
import re
import sys
import threading
from contextlib import asynccontextmanager

import httpx
import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from tests.compat.site import QUESTION
from tests.servers.app import clean_environment, groundwire, wait_until
from tests.servers.model import held, refusal, slow
from tests.servers.reporter import Reporter

ACCEPT = {"Accept": "application/json, text/event-stream"}


@asynccontextmanager
async def over_http(site):
    async with (
        httpx.AsyncClient(
            headers={"Authorization": f"Bearer {site.key}"}, timeout=60, trust_env=False
        ) as http,
        streamable_http_client(f"{site.app.url}/api/mcp", http_client=http) as (incoming, outgoing, _),
        ClientSession(incoming, outgoing) as session,
    ):
        await session.initialize()
        yield session


@asynccontextmanager
async def over_stdio(site, folder):
    env = clean_environment({**site.env, "GROUNDWIRE_DATA_DIR": folder, "PYTHONPROFILEIMPORTTIME": 1})
    command = StdioServerParameters(command=sys.executable, args=["-m", "agent", "mcp"], env=env, cwd=folder)
    stray = []

    async def keep_stray_output(message):
        if isinstance(message, Exception):
            stray.append(message)

    with (folder / "stderr").open("w") as stderr:
        async with (
            stdio_client(command, stderr) as streams,
            ClientSession(*streams, message_handler=keep_stray_output) as session,
        ):
            await session.initialize()
            yield session
    assert not stray


async def use_every_tool(site, session):
    """The client checks each structured result against the tool's own schema."""
    bridge, notes = f"{site.web.url}/bridge", []

    async def note(progress, total, message):
        notes.append(message)

    listed = (await session.list_tools()).tools
    assert [tool.name for tool in listed] == [
        *("research", "quick_answer", "check", "search", "read"),
        *("start_research", "collect_research", "cancel_research"),
    ]
    assert all(tool.outputSchema for tool in listed)

    found = await session.call_tool("search", {"query": QUESTION, "max_results": 1})
    assert [hit["url"] for hit in found.structuredContent["results"]] == [bridge]
    page = await session.call_tool("read", {"url": bridge})
    assert "40 staff" in page.structuredContent["text"] and "40 staff" in page.content[0].text
    assert not site.model.requests

    report = await session.call_tool("research", {"question": QUESTION}, progress_callback=note)
    assert not report.isError and "1,280 metres" in report.content[0].text
    assert [claim["verdict"] for claim in report.structuredContent["claims"]] == ["supported"]
    assert "Searching: Karsund Bridge length" in notes
    quick = await session.call_tool("quick_answer", {"question": QUESTION})
    assert quick.structuredContent["category"] == "simple"
    checked = await session.call_tool("check", {"text": f"The Karsund Bridge opened in 1949 ({bridge})."})
    assert len(checked.structuredContent["flagged_claims"]) == 1

    for name, arguments, cause in [
        ("research", {"question": " "}, "question is empty"),
        ("research", {"question": QUESTION, "max_cost": 1}, "max_cost"),
        ("research", {"question": QUESTION, "provider": "unheard-of"}, "provider"),
        ("read", {"url": f"{site.web.url}/missing"}, "404"),
        ("read", {"url": "notes.txt"}, "http://"),
        ("browse", {}, "no such tool"),
    ]:
        refused = await session.call_tool(name, arguments)
        assert refused.isError and cause in refused.content[0].text


async def start_collect_and_cancel(site, session):
    release, research = threading.Event(), site.model.always
    site.model.always = held(release, research)

    async def call(tool, **arguments):
        reply = await session.call_tool(f"{tool}_research", arguments)
        assert not reply.isError, reply.content
        return reply.structuredContent, reply.content[0].text

    (kept, _), (dropped, _) = [await call("start", question=f"{QUESTION} {n}") for n in (1, 2)]
    working, advice = await call("collect", id=kept["id"], wait_s=0)
    assert working["status"] in ("queued", "running") and working["result"] is None
    assert "collect_research" in advice
    assert (await call("cancel", id=dropped["id"]))[0]["status"] == "cancelled"
    release.set()
    done, text = await call("collect", id=kept["id"], wait_s=600)
    assert (done["status"], done["result"]["id"]) == ("answered", kept["id"]) and "1,280 metres" in text
    assert (await call("cancel", id=kept["id"]))[0] == done

    for name, arguments, cause in [
        ("collect_research", {"id": "unheard-of"}, "no run"),
        ("start_research", {"mode": "check"}, "draft is empty"),
        ("start_research", {"question": QUESTION, "provider": "unheard-of"}, "provider"),
    ]:
        refused = await session.call_tool(name, arguments)
        assert refused.isError and cause in refused.content[0].text
    return kept["id"]


async def test_a_started_run_is_collected_later_and_only_with_its_own_key(site):
    async with over_http(site) as session:
        run_id = await start_collect_and_cancel(site, session)
    site.key = next(site.unused_keys)
    async with over_http(site) as session:
        assert (await session.call_tool("collect_research", {"id": run_id})).isError


async def test_deep_report_follows_its_outline_and_tells_of_each_section(site):
    site.model.always, notes = Reporter(site.web.url), []

    async def note(progress, total, message):
        notes.append(message)

    asked = {"mode": "deep", "question": QUESTION, "outline": ["Ferry", {"title": "Tunnel"}], "words": 400}
    async with over_http(site) as session:
        report = await session.call_tool("research", asked, progress_callback=note)
        started = await session.call_tool("start_research", {"mode": "deep", "question": QUESTION})
        collected = await session.call_tool("collect_research", {"id": started.structuredContent["id"]})
        refused = await session.call_tool("research", asked | {"mode": "ask"})
    assert re.findall("## (.*)", report.content[0].text) == ["Summary", "Ferry", "Tunnel", "References"]
    assert "Section 2, done: Tunnel" in notes
    assert collected.structuredContent["status"] == "answered" and "## Bridge" in collected.content[0].text
    assert refused.isError and "only for mode deep" in refused.content[0].text


async def test_every_tool_over_http_within_the_keys_own_runs_and_quota(site):
    async with over_http(site) as session:
        await use_every_tool(site, session)
        refused = await session.call_tool("research", {"question": QUESTION})
    assert refused.isError and "today's 3 research runs" in refused.content[0].text
    assert [run["mode"] for run in site.runs()] == ["check", "quick", "ask"]
    assert site.runs(next(site.unused_keys)) == []


async def test_every_tool_over_stdio_without_the_servers_libraries(site, tmp_path):
    async with over_stdio(site, tmp_path) as session:
        await use_every_tool(site, session)
        await start_collect_and_cancel(site, session)
    stderr = (tmp_path / "stderr").read_text()
    imported = {line.rpartition("|")[2].strip() for line in stderr.splitlines()}
    assert "agent.research.pipeline" in imported and not imported & {"chainlit", "dbos"}
    assert "Traceback" not in stderr


def test_a_bad_setting_is_reported_on_stderr_alone(tmp_path):
    done = groundwire("mcp", env={"LLM_PROVIDER": "unheard-of"}, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "LLM_PROVIDER" in done.stderr


async def test_a_failed_run_is_an_error_that_still_holds_its_result(site):
    site.model.always = refusal(401, "bad key")
    async with over_http(site) as session:
        failed = await session.call_tool("research", {"question": QUESTION})
    assert failed.isError and failed.structuredContent["status"] == "failed"


async def test_hanging_up_cancels_the_run(site):
    site.model.always = slow(60, "Too late.")
    async with over_http(site) as session:
        call = asyncio.create_task(session.call_tool("research", {"question": QUESTION}))
        await asyncio.to_thread(wait_until, lambda: site.model.requests)
        call.cancel()
    assert site.only_run_ends_as() == "cancelled"


def test_it_needs_the_key_and_opens_no_standing_stream(site):
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    assert site.http.post("/api/mcp", json=body, headers=ACCEPT | {"X-API-Key": "wrong"}).status_code == 401
    assert site.http.get("/api/mcp", headers=ACCEPT).status_code == 405


@pytest.mark.parametrize("body", [b"", b"\xff", b"[" * 50_000, json.dumps({"jsonrpc": "1.0"})], ids=len)
def test_a_broken_message_is_a_json_rpc_error(site, body):
    reply = site.http.post("/api/mcp", content=body, headers=ACCEPT | {"Content-Type": "application/json"})
    assert (reply.status_code, reply.json()["error"]["code"]) == (400, -32700)
