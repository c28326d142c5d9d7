import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from agent.frontends.server.guards import client_address
from tests.servers.app import OTHER_API_KEY
from tests.servers.model import held

OTHER = {"X-API-Key": OTHER_API_KEY}


def test_public_server_holds_its_cap_and_each_keys_limits_across_a_restart(new_app, model):
    limits = {
        "GROUNDWIRE_KEY_RUNS": 3,
        "GROUNDWIRE_DAILY_CAP_USD": 1,
        "GROUNDWIRE_ALLOWED_HOSTS": "news.example",
    }
    release = threading.Event()
    model.always = held(release, model.always)
    with new_app(GROUNDWIRE_KEY_RATE=100_000, **limits) as app, ThreadPoolExecutor(10) as pool:

        def submit(question, **options):
            return app.http.post("/api/runs", json={"question": question, "max_cost_usd": 99}, **options)

        replies = list(pool.map(submit, [f"Question {number}" for number in range(10)]))
        assert sorted(reply.status_code for reply in replies) == [202] * 2 + [429] * 8
        release.set()
        asked = [app.ended(reply.json()["id"])["question"] for reply in replies if reply.is_success]
        assert app.ended(submit(asked[0]).json()["id"])["cached_at"]
        app.ended(submit("The third that costs anything").json()["id"])

        app.restart()
        refused = submit("A fourth")
        assert (refused.status_code, "00:00 UTC" in refused.json()["detail"]) == (429, True)
        assert 0 < int(refused.headers["Retry-After"]) <= 86_400
        assert submit("Another key's first", headers=OTHER).status_code == 202
        hosts = [
            app.http.get("/api/health", headers={"Host": host}) for host in ("news.example", "other.example")
        ]
        assert [reply.status_code for reply in hosts] == [200, 403]


def test_key_that_asks_too_often_is_told_when_to_come_back(new_app):
    with new_app(GROUNDWIRE_KEY_RATE=3, GROUNDWIRE_ALLOWED_HOSTS="news.example") as app:
        # Eight, so that four fall in one minute wherever the minute turns.
        refused = [reply for _ in range(8) if (reply := app.http.get("/api/runs")).status_code == 429]
        assert 0 < int(refused[0].headers["Retry-After"]) <= 60
        assert app.http.get("/api/runs", headers=OTHER).status_code == 200


@pytest.mark.parametrize(
    ("proxies", "forwarded", "client"),
    [
        (0, "203.0.113.9", "192.0.2.1"),
        (1, "198.51.100.7, 203.0.113.9", "203.0.113.9"),
        (2, "forged, 198.51.100.7:443, 203.0.113.9", "198.51.100.7"),
        (2, "203.0.113.9", "192.0.2.1"),
        (1, "not an address", "192.0.2.1"),
        (1, "2001:db8::1234", "2001:db8::/64"),
    ],
)
def test_forwarded_addresses_are_believed_only_from_the_configured_proxies(proxies, forwarded, client):
    scope = {"client": ("192.0.2.1", 5000), "headers": [(b"x-forwarded-for", forwarded.encode())]}
    assert client_address(scope, proxies) == client
