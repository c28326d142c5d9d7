import json
import re
import subprocess
import sys

import pytest

from tests.servers.app import ROOT, clean_environment, groundwire
from tests.servers.model import KEY, researcher

LENGTH = "The Karsund Bridge is 1,280 metres long."


@pytest.fixture
def run(env, tmp_path):
    def command(*arguments, stdin=b"", **settings):
        return groundwire(*arguments, env=env | settings, cwd=tmp_path, stdin=stdin)

    return command


@pytest.fixture
def keyless(run):
    return lambda *arguments, **options: run(*arguments, LLM_PROVIDER="none", **options)


def test_answer_goes_to_stdout_progress_to_stderr_and_the_run_is_kept(run, model, fake_web, tmp_path):
    model.always = researcher(fake_web.url)
    done = run("ask", "How", "long?", "--output", ".")
    assert (done.returncode, "#:~:text=" in done.stdout, "Searching" in done.stdout) == (0, True, False)
    assert "Searching: Karsund Bridge" in done.stderr
    [saved] = tmp_path.glob("how-long-2*.md")
    assert "1,280 metres" in saved.read_text()

    run_id = run("history", "karsund").stdout.split()[0]
    log = (tmp_path / "data/logs/groundwire.log").read_text()
    assert re.search(rf"run={run_id} answered input_tokens=\d+", log)
    assert KEY not in log
    assert json.loads(run("show", run_id[:8].upper(), "--json").stdout)["question"] == "How long?"

    bundle = run("export", run_id, "--format", "json").stdout
    assert run("verify", "-", stdin=bundle.encode()).returncode == 0
    assert run("verify", "-", stdin=bundle.replace("1,280", "1,820", 1).encode()).returncode == 1
    assert [run("delete", run_id).returncode, run("show", run_id).returncode] == [0, 1]


def test_failure_exits_1_and_json_is_still_printed(run):
    done = run("ask", "How long?", "--json", DEEPSEEK_API_KEY="wrong")
    assert (done.returncode, json.loads(done.stdout)["status"]) == (1, "failed")


@pytest.mark.parametrize(
    ("arguments", "settings", "words"),
    [
        (["ask", " "], {}, "question is empty"),
        (["ask", "x", "--recency", "decade"], {}, "recency"),
        (["ask", "x", "--provider", "groq"], {}, "GROQ_API_KEY"),
        (["check", "missing.md"], {}, "missing.md"),
        (["serve"], {"GROUNDWIRE_MAX_COST_USD": "lots"}, "GROUNDWIRE_MAX_COST_USD"),
    ],
)
def test_bad_usage_exits_2_with_one_line(run, arguments, settings, words):
    done = run(*arguments, **settings)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert words in done.stderr


def test_answer_is_printed_when_neither_the_file_nor_the_database_can_be_written(keyless, tmp_path):
    (tmp_path / "file").touch()
    done = keyless(
        "ask", "Karsund Bridge", "-o", "file/report.md", GROUNDWIRE_DATA_DIR=tmp_path / "file/data"
    )
    assert (done.returncode, "1,280" in done.stdout) == (0, True)
    assert "could not save" in done.stderr
    assert "not saved" in done.stderr


def test_with_no_arguments_it_prompts(keyless):
    done = keyless(stdin=b"Ostby Ferry crossing\r\n")
    assert ("Question:" in done.stderr, "35 minutes" in done.stdout) == (True, True)


def test_folder_of_documents_is_researched_without_the_web(keyless, tmp_path):
    for name, text in {
        "a/notes.txt": "The toll rises to 7 euros.",
        "b/notes.txt": "The toll booth closes.",
        ".hidden.txt": "toll",
    }.items():
        (tmp_path / "docs" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "docs" / name).write_text(text, encoding="utf-16")
    result = json.loads(keyless("ask", "toll", "--doc", "docs", "--json", GROUNDWIRE_SEARCH="none").stdout)
    assert len(set(result["sources"])) == 2
    assert "7 euros" in result["report"]


def test_article_saved_by_windows_is_split_into_title_and_body(run, model, fake_web):
    model.always = researcher(fake_web.url)
    done = run("article", "-", "--json", stdin="\ufeff\r\nलंबी कतारें\r\n \r\nQueues formed.\r\n".encode())
    assert json.loads(done.stdout)["title"] == "लंबी कतारें"
    assert "कतारें\n\nQueues formed.\n</article>" in model.prompt(0)


def test_read_prints_the_passages_asked_for(run, fake_web):
    done = run("read", f"{fake_web.url}/bridge", "--query", "cost", "--max-chars", "100")
    assert ("25 million" in done.stdout, "1994" in done.stdout) == (True, False)


def test_verify_prints_a_row_for_each_and_names_a_bad_line(run):
    rows = [
        json.dumps({"id": n, "claim": claim, "evidence": [LENGTH]})
        for n, claim in enumerate([LENGTH, "It is 9 km long."])
    ]
    printed = run("verify", "-", stdin=("\ufeff" + "\r\n\r\n".join(rows)).encode()).stdout
    assert [(row["id"], row["verdict"] == "supported") for row in map(json.loads, printed.splitlines())] == [
        (0, True),
        (1, False),
    ]
    bad = run("verify", "-", stdin=f'{rows[0]}\n{{"id": 2}}'.encode())
    assert (bad.returncode, bad.stderr.startswith("Line 2: claim")) == (2, True)


def test_settings_are_read_from_a_dotenv_saved_by_windows(run, tmp_path):
    (tmp_path / ".env").write_bytes(b'\xef\xbb\xbfgroundwire_max_turns = "many"\r\n')
    assert "GROUNDWIRE_MAX_TURNS" in run("history").stderr


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "agent", "--help"]
    done = subprocess.run(
        command, env=clean_environment({}), cwd=ROOT, capture_output=True, text=True, check=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"chainlit", "openai", "dbos", "sqlalchemy", "aiohttp", "trafilatura"}
