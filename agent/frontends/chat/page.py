"""Chainlit's page, in our words and with nothing from other sites."""

import json
import re
from functools import cache
from typing import Any

from agent.frontends.chainlit_adapter import PUBLIC_FOLDER, edit_page, english_wording

# The content policy stops a stylesheet, but not a browser's early connection to its host.
_OTHER_SITES = re.compile(r'<(?:link|meta)\b[^>]*"https://[^>]*>')


def install_page() -> None:
    edit_page(lambda page: _OTHER_SITES.sub("", page))


@cache
def wording() -> dict[str, Any]:
    """Chainlit's English, with the entries of `public/wording.json` in place of its own."""
    words = english_wording()
    for path, text in json.loads((PUBLIC_FOLDER / "wording.json").read_bytes()).items():
        *groups, name = path.split(".")
        place = words
        for group in groups:
            place = place[group]
        place[name] = text
    return words
