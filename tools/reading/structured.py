"""An article that a page holds only in its JSON-LD, for a script to draw."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any


def structured_article(root: Any) -> str:
    bodies: list[str] = []
    for script in root.iterfind(".//script[@type='application/ld+json']"):
        try:
            bodies += _bodies(json.loads(script.text or "", strict=False))
        except (ValueError, RecursionError):
            continue
    text = html.unescape(max(bodies, key=len, default=""))
    # Some sites leave the markup in.
    text = re.sub(r"</?[a-zA-Z][^<>]*>", "", re.sub(r"(?i)</p>|<br ?/?>", "\n", text))
    return "\n\n".join(" ".join(line.split()) for line in text.split("\n") if line.strip())


def _bodies(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        # What the publisher keeps for subscribers is not what a reader sees.
        if (
            isinstance(body := value.get("articleBody"), str)
            and str(value.get("isAccessibleForFree")).lower() != "false"
        ):
            yield body
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _bodies(item)
