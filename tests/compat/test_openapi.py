import json
import os
import re

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, assume, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from tests.compat.site import QUESTION

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 5))
HEADERS = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
AWKWARD = ['"a\\u0000b"', '"a\\ud800"', "NaN", "-Infinity", "1e999", "9" * 30, "[" * 500 + "]" * 500]


@pytest.fixture
def document(site):
    return site.http.get("/api/openapi.json", headers={"X-API-Key": ""}).json()


def operations(document):
    return [(method, path, one) for path, each in document["paths"].items() for method, one in each.items()]


def example_of(document, operation):
    schema = operation["requestBody"]["content"]["application/json"]["schema"]
    if "$ref" in schema:
        schema = document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    return schema["examples"][0]


def pinned(value, page, name=None):
    """The value with no address but the loopback page, and no provider but the scripted one."""
    if isinstance(value, dict):
        return {key: pinned(inner, page, key) for key, inner in value.items()}
    if isinstance(value, list):
        return [pinned(inner, page, name) for inner in value]
    if isinstance(value, bytes):
        return b"\xff" + value
    if not isinstance(value, str) or name == "method":
        return value
    # A draft's links are read too, and no link can be spelled without these two.
    return {"url": page, "urls": page, "provider": "deepseek"}.get(name, re.sub("[/&]", "-", value))


def see_out(site, run_id, key):
    """So that a submitted run does not go on into the next test."""
    assert "event: result" in site.http.get(f"/api/runs/{run_id}/events", headers={"X-API-Key": key}).text


def test_the_document_lists_our_routes_only_with_keys_examples_and_types(document):
    schemathesis.openapi.from_dict(document).validate()
    assert all(path.startswith("/api/") for path in document["paths"])
    assert set(document["components"]["securitySchemes"]) == {"ApiKey", "Bearer"}
    assert [path for _, path, one in operations(document) if one.get("security") == []] == ["/api/health"]
    for _, path, operation in operations(document):
        assert "requestBody" not in operation or example_of(document, operation), path
        for reply in operation["responses"].values():
            assert reply.get("content", {}).get("application/json") != {"schema": {}} or "export" in path, (
                path
            )
    assert "422" not in document["paths"]["/api/tavily/search"]["post"]["responses"]


def test_the_page_shows_every_route_and_loads_nothing(site, document):
    page = site.http.get("/api/docs", headers={"X-API-Key": ""}).text
    anchors = set(re.findall(r' id="([^"]+)"', page))
    assert {one["operationId"] for _, _, one in operations(document)} <= anchors
    links = set(re.findall(r'(?:href|src)="([^"]+)"', page))
    assert links - {f"#{anchor}" for anchor in anchors} == {"openapi.json", "data:,"}
    assert not re.search(r"<script|@import|url\(", page)


def test_every_example_is_accepted(site, document):
    for _, path, operation in operations(document):
        if "requestBody" in operation:
            body = pinned(example_of(document, operation), f"{site.web.url}/bridge")
            key = next(site.spare_keys)
            if "{claim_id}" in path:
                run = site.http.post("/api/research", json={"question": QUESTION}, headers={"X-API-Key": key})
                path = path.format(run_id=run.json()["id"], claim_id="report-1")
            reply = site.http.post(path, json=body, headers=HEADERS | {"X-API-Key": key})
            assert reply.status_code in (200, 202), (path, reply.text)
            if path == "/api/runs":
                see_out(site, reply.json()["id"], key)


def places(value):
    """The value's JSON, once for each of its leaves, with "@" standing in for that leaf."""
    if isinstance(value, dict):
        return [{**value, key: place} for key in value for place in places(value[key])]
    return [[place] for place in places(value[0])] if isinstance(value, list) else ["@"]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/api/concise", {"question": QUESTION, "deadline_s": 9, "include_domains": ["a"]}),
        ("/api/verify", {"claims": [{"id": 1, "claim": "It is 3 m.", "evidence": ["It is 3 m."]}]}),
        ("/api/tavily/search", {"query": QUESTION, "end_date": "2030-01-01", "include_domains": ["a"]}),
        ("/api/tavily/extract", {"urls": ["no address"], "timeout": 9}),
        ("/api/v1/chat/completions", {"model": "ask", "messages": [{"role": "user", "content": QUESTION}]}),
        ("/api/mcp", {"jsonrpc": "2.0", "id": 1, "method": "ping"}),
    ],
)
def test_awkward_json_is_never_a_server_error(site, path, body):
    texts = [json.dumps(place).replace('"@"', value) for place in places(body) for value in AWKWARD]
    for text in [*texts, "[" * 100_000, b"\xff\xfe{"]:
        reply = site.http.post(path, content=text, headers=HEADERS | {"X-API-Key": next(site.spare_keys)})
        assert reply.status_code < 500, text[:200]


def test_generated_requests_get_only_the_documented_replies(site, document):
    run_id = site.http.post("/api/concise", json={"question": QUESTION}).json()["id"]
    schema, tried = schemathesis.openapi.from_dict(document), set()
    for method, path, _ in sorted(operations(document), key=lambda each: each[0] == "delete"):
        operation = schema[path][method]

        @settings(
            max_examples=EXAMPLES,
            derandomize=True,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(
            st.one_of([operation.as_strategy(mode) for mode in schemathesis.GenerationMode]), st.booleans()
        )
        def fuzz(case, on_a_real_run):
            case.body = pinned(case.body, f"{site.web.url}/bridge")
            # With a line feed in it, a path matches no route, and gets the server's own 404.
            assume("%0A" not in case.formatted_path.upper())
            key = next(site.spare_keys)
            if on_a_real_run and "{run_id}" in case.path:
                case.path_parameters["run_id"], key = run_id, site.key
            reply = case.call(site.app.url, headers={"X-API-Key": key, "Accept": HEADERS["Accept"]})
            checks = [status_code_conformance, response_schema_conformance]
            # A run that finds nothing in the time or money it was given is a 502 by design.
            case.validate_response(reply, checks=checks + [not_a_server_error] * (reply.status_code != 502))
            if (case.path, reply.status_code) == ("/api/runs", 202):
                see_out(site, reply.json()["id"], key)
            tried.add((case.method, case.path))

        fuzz()
    assert len(tried) == len(operations(document))
