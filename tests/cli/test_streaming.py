import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

from tests.servers.app import clean_environment
from tests.servers.model import Written
from tests.servers.story import Story


def test_terminal_shows_paragraphs_as_they_are_written_and_stdout_holds_only_the_result(
    env, model, fake_web, tmp_path
):
    story, screen = Story(fake_web.url), bytearray()
    model.script = [
        story.read,
        Written(f"{story.bridge}\n\n", lambda: b"1,280 metres" in screen, story.ferry),
    ]
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [sys.executable, "-m", "agent", "ask", "How long?", "--json", "--deadline", "60"],
        env=clean_environment(env | {"TERM": "xterm"}),
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=theirs,
    ) as command:
        os.close(theirs)
        # Linux ends a terminal's output with an error.
        with os.fdopen(ours, "rb", buffering=0) as terminal, suppress(OSError):
            while shown := terminal.read(4096):
                screen += shown
        result = json.load(command.stdout)
    assert (result["status"], result["report"]) == ("answered", f"{story.bridge}\n\n{story.ferry}")
