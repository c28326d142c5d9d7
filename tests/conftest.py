import os
import shutil
import sys

import pytest

from agent.frontends.server.guards import is_loopback
from agent.job import Job
from agent.request import Request
from agent.research import research
from agent.services import open_services
from agent.settings import load_settings
from tests.servers.model import FakeModel
from tests.servers.postgres import Postgres, find_programs
from tests.servers.web import FakeWeb


def _stay_on_loopback(event, arguments):
    if event == "socket.connect" and isinstance(arguments[1], tuple):
        assert is_loopback(arguments[1][0]), f"a test tried to reach {arguments[1]}"


sys.addaudithook(_stay_on_loopback)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"A skipped test is a failure in CI: {report.longrepr}"
    return report


@pytest.fixture
def fake_web():
    with FakeWeb() as server:
        yield server


@pytest.fixture
def model(request):
    with FakeModel(getattr(request, "param", "deepseek")) as server:
        yield server
    assert not server.faults
    assert not server.script, "the script has steps that were never asked for"


@pytest.fixture
def env(fake_web, model, tmp_path):
    return {
        **fake_web.env,
        **model.env,
        "GROUNDWIRE_JUDGE": "none",
        "GROUNDWIRE_DATA_DIR": str(tmp_path / "data"),
    }


@pytest.fixture
def ask(env):
    """Research directly, as the command line does. Capitalised arguments are settings."""

    async def run(question="How long is the Karsund Bridge?", job=None, journal=None, **fields):
        settings = {name: str(fields.pop(name)) for name in list(fields) if name.isupper()}
        async with open_services(load_settings(env | settings)) as services:
            request = Request(question=question, **fields)
            run.record = await research(Job(request=request, **job or {}), services, journal)
        return run.record.result

    return run


@pytest.fixture(scope="session")
def postgres():
    if find_programs() is None:
        pytest.skip("PostgreSQL is not installed")
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def chromium_path():
    """An installed Chromium or Chrome, or else None for the one that Playwright downloads."""
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
