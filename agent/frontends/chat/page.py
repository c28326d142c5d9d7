"""Chainlit's page, in our words and with nothing from other sites."""

import json
import logging
import re
from functools import cache
from pathlib import Path
from typing import Any

import chainlit.server
from chainlit.config import config, public_dir

# The content policy stops a stylesheet, but not a browser's early connection to its host.
_OTHER_SITES = re.compile(r'<(?:link|meta)\b[^>]*"https://[^>]*>')


def install_page() -> None:
    template = chainlit.server.get_html_template

    @cache
    def page(root_path: str) -> str:
        return _OTHER_SITES.sub("", template(root_path))

    chainlit.server.get_html_template = page
    # It would be logged at every page load.
    logging.getLogger("chainlit").addFilter(lambda record: "Translated markdown" not in str(record.msg))


@cache
def wording() -> dict[str, Any]:
    """Chainlit's English, with the entries of `public/wording.json` in place of its own."""
    words: dict[str, Any] = config.load_translation("en-US")
    for path, text in json.loads(Path(public_dir, "wording.json").read_bytes()).items():
        *groups, name = path.split(".")
        place = words
        for group in groups:
            place = place[group]
        place[name] = text
    return words
