import http.client
import json
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from agent.export.bundle import verify_bundle
from tests.servers.app import API_KEY, OTHER_API_KEY, wait_until
from tests.servers.model import KEY, fetch, held, refusal, search

pytestmark = pytest.mark.usefixtures("model")

LENGTH = "The Karsund Bridge is 1,280 metres long."
OTHER = {"X-API-Key": OTHER_API_KEY}


@pytest.fixture(scope="module")
def app(new_app):
    with new_app(GROUNDWIRE_CACHE_HOURS=0, GROUNDWIRE_CONCURRENT_RUNS=2, GROUNDWIRE_QUEUE_SIZE=3) as running:
        yield running
        assert not any(secret in running.log for secret in (KEY, API_KEY, "Traceback")), running.log


def events(app, run_id, **headers):
    blocks = app.http.get(f"/api/runs/{run_id}/events", headers=headers).text.strip().split("\n\n")
    return [dict(line.split(": ", 1) for line in block.splitlines()) for block in blocks]


@pytest.mark.parametrize(
    ("route", "body", "mode"),
    [
        ("research", {"question": "How long?"}, "ask"),
        ("concise", {"question": "How long?", "context": "bridges"}, "quick"),
        ("article", {"title": "Queues", "body": "Long queues formed.", "write_hindi": False}, "article"),
        ("article", {"title": "Queues", "body": "Long queues formed."}, "write"),
        ("check", {"text": LENGTH}, "check"),
    ],
)
def test_each_research_route_answers_with_a_checked_result(app, fake_web, route, body, mode):
    reply = app.http.post(f"/api/{route}", json=body)
    result = reply.json()
    assert (reply.status_code, result["mode"], result["status"]) == (200, mode, "answered")
    assert (result["sources"], result["claims"][0]["verdict"]) == ([f"{fake_web.url}/bridge"], "supported")
    assert "#:~:" not in reply.text


def test_failed_run_is_a_502_with_the_results_fields(app, model):
    model.script = [refusal(401, f"bad key {KEY}")]
    reply = app.http.post("/api/research", json={"question": "How long?"})
    assert (reply.status_code, reply.json()["status"]) == (502, "failed")
    assert "DEEPSEEK_API_KEY" in reply.json()["detail"]
    assert KEY not in reply.text


def test_key_is_checked_before_the_body_and_in_either_header(app):
    def status(path="/api/runs", method="GET", **options):
        return httpx.request(method, app.url + path, trust_env=False, **options).status_code

    assert (
        status()
        == status(headers={"X-API-Key": "wrong"})
        == status(headers={"X-API-Key": "é".encode()})
        == 401
    )
    assert status("/api/research", "POST", content="{not json") == 401
    assert status(headers={"Authorization": f"bearer {API_KEY}"}) == status("/api/health") == 200
    assert status(headers={"Authorization": "Bearer for-the-host", "X-API-Key": API_KEY}) == 200


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ({"question": " \n"}, 422, "question is empty"),
        ({"question": "x" * 4001}, 422, "limit of 4,000"),
        ({"question": "x", "urls": ["file:///etc/hosts"]}, 422, "http://"),
        ({"question": "x", "provider": "nonsense"}, 400, "Unknown provider"),
        ({"question": "x", "provider": "groq"}, 400, "GROQ_API_KEY"),
    ],
)
def test_bad_request_is_one_sentence(app, model, body, status, words):
    reply = app.http.post("/api/research", json=body)
    assert (reply.status_code, model.requests) == (status, [])
    assert words in reply.json()["detail"]


def test_oversized_body_is_refused_before_it_is_sent(app):
    connection = http.client.HTTPConnection("127.0.0.1", app.port, timeout=20)
    connection.request("POST", "/api/check", headers={"Content-Length": "999999999", "X-API-Key": API_KEY})
    assert connection.getresponse().status == 413
    chunks = (b" " * 100_000 for _ in range(21))
    assert app.http.post("/api/check", content=chunks).status_code == 413


@pytest.mark.parametrize("path", ["/", "/api/runs", "/ws/socket.io/?EIO=4&transport=polling"])
@pytest.mark.parametrize(
    "header", [{"Host": "rebound.example"}, {"Origin": "https://other.example"}, {"Origin": "null"}]
)
def test_another_website_cannot_drive_the_local_server(app, path, header):
    assert app.http.get(path, headers=header).status_code == 403


def test_read_gives_the_passages_that_were_asked_for(app, fake_web, model):
    reading = app.http.post(
        "/api/read", json={"url": f"{fake_web.url}/bridge", "query": "cost", "max_chars": 100}
    ).json()
    assert (reading["title"], reading["published"]) == ("Karsund Bridge", "2024-03-05")
    assert "25 million" in reading["text"]
    assert len(reading["text"]) <= 100
    assert app.http.post("/api/read", json={"url": model.url}).status_code == 400


def test_verify_rules_on_each_row_in_order(app):
    rows = [
        {"id": claim, "claim": claim, "evidence": [LENGTH]}
        for claim in (LENGTH, LENGTH.replace("280", "820"))
    ]
    sound, wrong = app.http.post("/api/verify", json={"claims": rows}).json()["claims"]
    assert (sound["id"], sound["verdict"], sound["passage"]) == (LENGTH, "supported", LENGTH)
    assert wrong["verdict"] in ("unsupported", "contradicted")


def test_events_stream_to_the_result_and_resume(app):
    run_id = app.submit(question="How long?")
    whole = events(app, run_id)
    assert [event["id"] for event in whole] == [str(number + 1) for number in range(len(whole))]
    assert (whole[-1]["event"], json.loads(whole[-1]["data"])) == ("result", app.run(run_id))
    assert not any("1,280" in event["data"] for event in whole[:-1])
    assert events(app, run_id, **{"Last-Event-ID": "3"}) == whole[3:]


def test_run_is_searched_exported_and_deleted_by_its_own_key_alone(app):
    run_id = app.ended(app.submit(question="Peculiar wording"))["id"]
    path = f"/api/runs/{run_id}"
    for method, suffix in (
        ("GET", ""),
        ("GET", "/events"),
        ("GET", "/export"),
        ("POST", "/cancel"),
        ("DELETE", ""),
    ):
        assert app.http.request(method, path + suffix, headers=OTHER).status_code == 404
    assert app.http.get("/api/runs?q=peculiar", headers=OTHER).json()["runs"] == []
    assert [run["id"] for run in app.http.get("/api/runs?q=peculiar").json()["runs"]] == [run_id]
    assert verify_bundle(app.http.get(f"{path}/export?format=json").content).intact
    assert "#:~:text=" in app.http.get(f"{path}/export?format=md").text
    assert [app.http.delete(path).status_code, app.http.get(path).status_code] == [204, 404]


def test_idempotency_key_gives_one_run(app, model):
    key = {"Idempotency-Key": str(uuid.uuid4())}

    def submit(question="How long?", **headers):
        return app.http.post("/api/runs", json={"question": question}, headers=key | headers)

    with ThreadPoolExecutor() as pool:
        [run_id] = {reply.json()["id"] for reply in pool.map(lambda _: submit(), range(5))}
    app.ended(run_id)
    assert (len(model.requests), submit("Another?").status_code) == (3, 409)
    others = submit(**OTHER).json()["id"]
    assert others != run_id
    assert "answered" in events(app, others, **OTHER)[-1]["data"]


def test_slow_model_blocks_nothing_and_a_full_queue_answers_at_once(app, model):
    release = threading.Event()
    model.always = held(release, model.always)
    run_ids = [app.submit(question=f"Question {number}") for number in range(3)]
    wait_until(lambda: len(model.requests) == 2)
    assert sorted(app.run(run_id)["status"] for run_id in run_ids) == ["queued", "running", "running"]
    refused = app.http.post("/api/research", json={"question": "One more"})
    assert (refused.status_code, "Retry-After" in refused.headers) == (503, True)
    release.set()
    assert [app.ended(run_id)["question"] for run_id in run_ids] == [
        f"Question {number}" for number in range(3)
    ]


def test_cancel_keeps_what_was_spent_and_makes_no_further_call(app, model, fake_web):
    release = threading.Event()
    model.script = [search("Karsund Bridge"), held(release, fetch(f"{fake_web.url}/tunnel"))]
    run_id = app.submit(question="How long?")
    wait_until(lambda: len(model.requests) == 2)
    assert app.http.post(f"/api/runs/{run_id}/cancel").json()["status"] == "cancelled"
    release.set()
    result = wait_until(lambda: (run := app.run(run_id))["documents"] and run)
    assert (result["status"], result["usage"]["model_calls"]) == ("cancelled", 1)
    assert (len(model.requests), fake_web.fetched) == (2, [])
    assert json.loads(events(app, run_id)[-1]["data"])["status"] == "cancelled"


def test_container_reaches_the_routes_but_not_the_chat_by_its_name_for_the_host(app):
    docker = {"Host": f"host.docker.internal:{app.port}"}
    assert app.http.get("/api/v1/models", headers=docker).status_code == 200
    assert app.http.get("/api/v1/models", headers={**docker, "X-API-Key": ""}).status_code == 401
    assert app.http.get("/", headers=docker).status_code == 403
