"""The prompts, as Markdown files with `$name` placeholders. Private."""

import hashlib
from functools import cache
from pathlib import Path
from string import Template

__all__: list[str] = []

_FOLDER = Path(__file__).parent
# Read at import, so that no run touches the disk from the event loop.
_TEMPLATES = {path.stem: path.read_text(encoding="utf-8").strip() for path in sorted(_FOLDER.glob("*.md"))}


def render(name: str, /, **values: object) -> str:
    """Fill in a prompt. A missing value is an error."""
    return Template(_TEMPLATES[name]).substitute(values)


@cache
def fingerprint() -> str:
    """Changes whenever any prompt does, which retires cached answers."""
    return hashlib.sha256("\0".join(_TEMPLATES.values()).encode()).hexdigest()
