import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from agent.jobs.lifecycle import open_runs
from agent.settings import ConfigError, load_settings
from tests.servers.app import App, wait_until
from tests.servers.model import slow


def column(path, query):
    with closing(sqlite3.connect(path)) as connection:
        return [row[0] for row in connection.execute(query)]


async def test_scheduled_briefing_survives_a_kill_and_ends_with_its_setting(env, file, news, model, tmp_path):
    data, topics = tmp_path / "data", file.read_text()
    file.write_text(f'schedule = "* * * * * *"\ntimezone = "Asia/Kolkata"\n{topics}')
    # The fourth call is the second topic's answer.
    model.script = [model.always] * 3 + [slow(60, "never sent")]
    public = {"GROUNDWIRE_BRIEFING_FILE": file, "GROUNDWIRE_ALLOWED_HOSTS": "127.0.0.1"}
    with App(tmp_path, env | public) as app:
        wait_until(lambda: len(model.requests) == 4)
        app.kill()
        file.write_text(f'schedule = "0 0 1 {(datetime.now(UTC).month + 5) % 12 + 1} *"\n{topics}')
        app.start()
        unfinished = "SELECT 1 FROM workflow_status WHERE status IN ('PENDING', 'ENQUEUED')"
        wait_until(lambda: not column(data / "workflows.db", unfinished))
        ticks = column(data / "workflows.db", "SELECT status FROM workflow_status WHERE name = 'briefing'")
        made = list(map(json.loads, column(data / "groundwire.db", "SELECT briefing FROM briefings")))

        assert len(model.requests) == 5
        assert set(ticks) == {"SUCCESS"}
        assert {topic["result"]["status"] for each in made for topic in each["topics"]} == {"answered"}
        counted = sum(column(data / "groundwire.db", "SELECT usd FROM admissions"))
        assert sum(each["cost_usd"] for each in made) == pytest.approx(counted, abs=1e-6)
        assert counted > 0
        assert "Traceback" not in app.log

    schedules = "SELECT schedule_name FROM workflow_schedules"
    assert column(data / "workflows.db", schedules) == ["briefing"]
    async with open_runs(load_settings(env), public=False):
        assert column(data / "workflows.db", schedules) == []


async def test_bad_file_stops_start_up(env, file):
    file.write_text('schedule = "at seven"\n' + file.read_text())
    with pytest.raises(ConfigError, match=r"GROUNDWIRE_BRIEFING_FILE: .*roads.toml: schedule must be cron"):
        async with open_runs(load_settings(env | {"GROUNDWIRE_BRIEFING_FILE": str(file)}), public=False):
            pass
