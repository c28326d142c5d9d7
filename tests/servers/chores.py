"""Functions for worker processes to run."""

import os
import time
from pathlib import Path

from tools.errors import ToolError


def hang(mark):
    Path(mark).write_text(str(os.getpid()))
    time.sleep(600)


def refuse():
    raise ToolError("timeout", "Too slow.")


def spin_until_niced():
    before = os.nice(0)
    while os.nice(0) == before:
        sum(range(100_000))
