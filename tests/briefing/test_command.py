import json
from concurrent.futures import ThreadPoolExecutor

from tests.servers.app import groundwire
from tests.servers.model import slow


def test_two_runs_at_once_pay_once_and_leave_one_whole_dated_file(env, file, news, model, tmp_path):
    model.script = [slow(1, model.always)]

    def run(_):
        timed = env | {"PYTHONPROFILEIMPORTTIME": "1"}
        return groundwire("brief", file, "--output", "out/daily/", env=timed, cwd=tmp_path)

    with ThreadPoolExecutor() as threads:
        both = list(threads.map(run, range(2)))
    assert [done.returncode for done in both] == [0, 0]
    assert len(model.requests) == 4
    (saved,) = (tmp_path / "out/daily").iterdir()
    assert saved.name.startswith("roads-20") and saved.suffix == ".md"
    assert saved.read_text() in [done.stdout for done in both]
    imported = {line.rpartition("|")[2].strip() for line in both[0].stderr.split("\n")}
    assert "sqlalchemy" in imported and not imported & {"dbos", "chainlit"}


def test_failed_topic_and_unusable_storage_still_give_the_briefing(env, file, news, tmp_path):
    file.write_text(file.read_text() + 'provider = "groq"\n')
    broken = env | {"GROUNDWIRE_DATA_DIR": file / "data"}
    done = groundwire("brief", file, "--json", "-o", "today.json", env=broken, cwd=tmp_path)
    briefing = json.loads(done.stdout)
    assert done.returncode == 1
    assert [topic["result"]["status"] for topic in briefing["topics"]] == ["answered", "failed"]
    assert "was not saved" in briefing["warnings"][0] and "was not saved" in done.stderr
    assert (tmp_path / "today.json").read_text() == done.stdout


def test_bad_file_is_refused_before_anything_is_spent(env, file, model, tmp_path):
    file.write_text(file.read_text() + "recensy = 'day'\n")
    done = groundwire("brief", file, env=env, cwd=tmp_path)
    assert (done.returncode, done.stdout, model.requests) == (2, "", [])
    assert 'topic 2: unknown key "recensy". Did you mean "recency"?' in done.stderr
