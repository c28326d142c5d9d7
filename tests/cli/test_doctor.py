"""In this process, where every outside service can be replaced by its stand-in."""

import json
import os
import re
from datetime import UTC, datetime
from unittest import mock

import pytest
from typer.testing import CliRunner

from agent.frontends.cli.main import app
from agent.frontends.cli.trials.papers import ARCHIVED_URL, RETRACTED_DOI
from evals.samples import pdf
from tests.servers.app import clean_environment
from tests.servers.engines import BRAVE_KEY, Engines, row
from tests.servers.model import KEY, search
from tests.servers.pages import Pages
from tests.servers.scholarly import OPENALEX_KEY, Scholarly, Work

NOW = datetime.now(UTC)


@pytest.fixture
def doctor(env, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("agent.frontends.logs.start_logging", lambda *_: None)
    model.always = lambda body: search("tower") if len(body["messages"]) == 1 else "Nothing."
    with Engines() as engines, Scholarly() as scholarly, Pages() as site:
        engines.intercept(monkeypatch)
        scholarly.intercept(monkeypatch)
        hits = [[row("https://a.example/", "Weather", when=NOW)]]
        engines.replies = dict.fromkeys(("duckduckgo", "duckduckgo_news", "google", "brave"), hits)
        engines.links["id0"] = "https://a.example/story"
        scholarly.works = [Work(RETRACTED_DOI, "Malaria", retracted_in=("crossref", "openalex", "europepmc"))]
        scholarly.captures[ARCHIVED_URL] = (NOW, "")
        pages = [
            site.add("/page", "<p>The tower is tall.</p>"),
            site.add("/a.pdf", pdf([["One."], ["Two."]])),
        ]
        everything = {
            **env,
            "GROUNDWIRE_SEARCH": "ddgs",
            "GROUNDWIRE_SCHOLAR": "openalex,europepmc,crossref",
            "GROUNDWIRE_ARCHIVE": "true",
            "GROUNDWIRE_DOCTOR_URLS": ",".join(pages),
            "GROUNDWIRE_FETCH_ALLOW": site.address,
        }

        def run(*arguments, **settings):
            with mock.patch.dict(os.environ, clean_environment(everything | settings), clear=True):
                return CliRunner().invoke(app, ["doctor", *arguments], catch_exceptions=False)

        run.engines, run.scholarly = engines, scholarly
        yield run


def test_each_part_is_really_tried_and_one_blocked_engine_is_only_a_warning(doctor):
    done = doctor()
    rows = {
        (part, name): outcome
        for outcome, part, name in re.findall(r"(?m)^(\w+) +(\w+) +(.+?)  ", done.stdout)
    }
    working = {
        "model": ["deepseek"],
        "judge": ["deepseek"],
        "search": ["ddgs (duckduckgo)"],
        "news": ["ddgs (duckduckgo)", "Google News", "Google News links"],
        "fetch": ["127.0.0.1"],
        "scholar": ["openalex", "openalex search", "europepmc", "europepmc search", "crossref", "doi.org"],
        "archive": ["Wayback Machine"],
        "storage": ["SQLite"],
    }
    assert {rows[part, name] for part, names in working.items() for name in names} == {"ok"}, done.stdout
    assert (done.exit_code, rows["search", "ddgs (mojeek)"], rows["fetch", "contact"]) == (0, "warn", "warn")
    assert "a PDF of 2 pages" in done.stdout and "Remedy: Set GROUNDWIRE_CONTACT" in done.stdout


def test_each_failure_has_a_remedy_and_the_report_holds_no_key(doctor):
    doctor.engines.links.clear()
    doctor.scholarly.works[0].retracted_in = ("europepmc",)
    keys = {"DEEPSEEK_API_KEY": KEY, "BRAVE_API_KEY": BRAVE_KEY, "OPENALEX_API_KEY": OPENALEX_KEY}
    wrong = {name: f"{key}-wrong" for name, key in keys.items()}
    done = doctor("--json", GROUNDWIRE_SEARCH="ddgs,brave", GROUNDWIRE_FETCH_ALLOW="", **wrong)
    report = json.loads(done.stdout)
    remedies = {each["name"]: each["remedy"] for each in report["findings"] if each["outcome"] == "fail"}
    expected = {
        "deepseek": "key",
        "brave": "BRAVE_API_KEY",
        "Google News links": "GROUNDWIRE_GOOGLE_NEWS",
        "127.0.0.1": "GROUNDWIRE_FETCH_ALLOW",
        "openalex": "OPENALEX_API_KEY",
        "openalex search": "OPENALEX_API_KEY",
        "crossref": "report this",
    }
    assert (done.exit_code, report["healthy"], set(remedies)) == (1, False, set(expected))
    assert all(hint in remedies[name] for name, hint in expected.items())
    assert not any(key in done.stdout for key in keys.values())


def test_what_is_turned_off_is_not_contacted_and_a_model_without_tools_is_noticed(doctor, model):
    model.always = "It is 330 metres tall."
    done = doctor(GROUNDWIRE_SEARCH="none", GROUNDWIRE_JUDGE="none")
    assert (done.exit_code, doctor.engines.requests, doctor.scholarly.requests) == (0, [], [])
    assert re.search("(?m)^warn +model .*did not call the tool", done.stdout)


def test_a_judge_that_talks_nonsense_fails(doctor, model):
    model.judge = "It all looks fine to me."
    done = doctor(GROUNDWIRE_SEARCH="none")
    assert done.exit_code == 1 and re.search("(?m)^FAIL +judge", done.stdout)
