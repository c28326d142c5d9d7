import os
import shutil
import sys

import pytest
import trustme
from xdist.scheduler import LoadScopeScheduling

from agent.frontends.server.guards import is_loopback
from agent.research.pipeline import research
from agent.research.services import open_services
from agent.schema.job import Job
from agent.schema.request import Request
from agent.settings import load_settings
from tests.servers.judge import honest_judge
from tests.servers.model import FakeModel
from tests.servers.postgres import Postgres, find_programs
from tests.servers.web import FakeWeb


def _stay_on_loopback(event, arguments):
    if event == "socket.connect" and isinstance(arguments[1], tuple):
        assert is_loopback(arguments[1][0]), f"a test tried to reach {arguments[1]}"


sys.addaudithook(_stay_on_loopback)


class _ByServer(LoadScopeScheduling):
    """Files that share a server go to one worker, which then starts it once."""

    def _split_scope(self, nodeid):
        folder, _, file = nodeid.partition("::")[0].rpartition("/")
        has_its_own = file in ("test_login.py", "test_public.py")
        shares = folder in ("tests/chat", "tests/compat", "tests/review") and not has_its_own
        return folder if shares else super()._split_scope(nodeid)


def pytest_xdist_make_scheduler(config, log):
    return _ByServer(config, log) if config.getvalue("dist") == "loadscope" else None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"A skipped test is a failure in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def _one_certificate(tmp_path_factory):
    """Every new client would load the system's hundreds, and no test reaches a host that they vouch for."""
    trustme.CA().cert_pem.write_to_path(path := tmp_path_factory.mktemp("trust") / "root.pem")
    os.environ["SSL_CERT_FILE"] = str(path)


@pytest.fixture
def fake_web():
    with FakeWeb() as server:
        yield server


@pytest.fixture
def model(request):
    with FakeModel(getattr(request, "param", "deepseek")) as server:
        server.judge = honest_judge
        yield server
    assert not server.faults
    assert not server.script, "the script has steps that were never asked for"


@pytest.fixture
def env(fake_web, model, tmp_path):
    return {
        **fake_web.env,
        **model.env,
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
