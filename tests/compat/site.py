from collections.abc import Iterator
from dataclasses import dataclass

import httpx

from tests.servers.app import App, wait_until
from tests.servers.model import FakeModel
from tests.servers.web import FakeWeb

KEYS = [f"compat-key-{number:04}" for number in range(150)]
# Taken in turn by the tests that make more runs than one key may.
SPARE_KEYS = [f"spare-key-{number:04}" for number in range(150)]
RUNS_A_KEY = 3
QUESTION = "What length is the Karsund Bridge?"


@dataclass
class Site:
    app: App
    web: FakeWeb
    model: FakeModel
    env: dict
    unused_keys: Iterator[str]
    spare_keys: Iterator[str]
    key: str = ""
    http: httpx.Client | None = None

    def runs(self, key=None):
        return self.http.get("/api/runs", headers={"X-API-Key": key or self.key}).json()["runs"]

    def only_run_ends_as(self):
        def ending():
            (run,) = self.runs()
            return run["status"] not in ("queued", "running") and run["status"]

        return wait_until(ending)

    def use_up_the_days_runs(self):
        for _ in range(RUNS_A_KEY):
            assert self.http.post("/api/concise", json={"question": QUESTION}).status_code == 200
