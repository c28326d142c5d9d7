"""One public server for all the tests here. Each test has a key of its own, and so its own runs and quota."""

import itertools
import re

import httpx
import pytest

from tests.compat.site import KEYS, RUNS_A_KEY, SPARE_KEYS, Site
from tests.servers.app import App
from tests.servers.judge import honest_judge
from tests.servers.model import FakeModel, researcher
from tests.servers.web import PAGES, FakeWeb


@pytest.fixture(scope="session")
def shared_site(tmp_path_factory):
    with FakeWeb() as web, FakeModel() as model:
        model.judge = honest_judge
        env = {
            **web.env,
            **model.env,
            "GROUNDWIRE_CACHE_HOURS": "0",
            "GROUNDWIRE_ALLOWED_HOSTS": "groundwire.example",
            "GROUNDWIRE_API_KEY": ",".join(KEYS + SPARE_KEYS),
            "GROUNDWIRE_KEY_RUNS": str(RUNS_A_KEY),
            "GROUNDWIRE_DAILY_CAP_USD": "1000",
        }
        with App(tmp_path_factory.mktemp("compat"), env) as app:
            yield Site(app, web, model, env, iter(KEYS), itertools.cycle(SPARE_KEYS))


@pytest.fixture
def site(shared_site):
    site, web, model = shared_site, shared_site.web, shared_site.model
    web.pages, web.search_status, web.page_delay = dict(PAGES), 200, 0
    model.always = researcher(web.url)
    for seen in (web.queries, web.fetched, model.requests, model.faults, model.script):
        seen.clear()
    site.key, logged = next(site.unused_keys), len(site.app.log)
    headers = {"X-API-Key": site.key}
    with httpx.Client(base_url=site.app.url, headers=headers, timeout=60, trust_env=False) as site.http:
        yield site
    assert not model.faults
    assert not re.search(r"ERROR (groundwire|uvicorn|mcp|asyncio)", log := site.app.log[logged:]), log
