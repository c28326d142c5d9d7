"""The examples in docs/api.md, run as they are written but for the server's address."""

import os
import re
import subprocess
from unittest import mock

import pytest

import agent
from tests.servers.app import ROOT, clean_environment
from tests.servers.model import fetch

MANUAL = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
EXAMPLES = [
    pytest.param(language, code, id=section.partition("\n")[0])
    for section in MANUAL.split("\n## ")
    for language, code in re.findall(r"```(python|sh)\n(.*?)```", section, re.DOTALL)
]
FACT = "The Karsund Bridge is 1,280 metres long"


@pytest.mark.parametrize(("language", "code"), EXAMPLES)
def test_the_example_prints_the_answer_and_its_source(site, language, code, tmp_path, monkeypatch, capfd):
    page = f"{site.web.url}/bridge"
    site.model.script += [fetch(page), f"{FACT} ([source]({page}))."]
    code = code.replace("http://127.0.0.1:7860", site.app.url)
    env = clean_environment({**site.env, "GROUNDWIRE_API_KEY": site.key, "GROUNDWIRE_DATA_DIR": tmp_path})
    monkeypatch.chdir(tmp_path)
    with mock.patch.dict(os.environ, env, clear=True):
        if language == "sh":
            subprocess.run(["sh", "-c", code], check=True, timeout=60)
        else:
            exec(code, {})
    printed = capfd.readouterr().out
    assert "is 1,280 metres long" in printed and page in printed


def test_every_interface_has_an_example():
    assert [example.id for example in EXAMPLES] == ["Research", "Runs", "Tavily", "OpenAI", "MCP", "Python"]


def test_the_manual_names_every_route_field_and_public_name(site):
    paths = [path.replace("{run_id}", "{id}") for path in site.http.get("/api/openapi.json").json()["paths"]]
    fields = [*agent.Request.model_fields, *agent.Result.model_fields, *agent.Claim.model_fields]
    names = [*(path.removesuffix("/{model}") for path in paths), *fields, *agent.__all__]
    assert [name for name in names if not re.search(f"`{re.escape(name)}[`?(]", MANUAL)] == []
