"""All that a model is told, as templates with `$name` placeholders. Private.

A Markdown file is one template. A TOML file holds short ones, named `file.key`.
"""

import hashlib
import tomllib
from functools import cache
from pathlib import Path
from string import Template

__all__: list[str] = []

_FOLDER = Path(__file__).parent
# Read at import, so that no run touches the disk from the event loop.
_TEMPLATES = {
    path.stem: path.read_text(encoding="utf-8").strip() for path in sorted(_FOLDER.glob("*.md"))
} | {
    f"{path.stem}.{key}": text
    for path in sorted(_FOLDER.glob("*.toml"))
    for key, text in tomllib.loads(path.read_text(encoding="utf-8")).items()
}


def render(name: str, /, **values: object) -> str:
    """Fill in a prompt. A missing value is an error."""
    return Template(_TEMPLATES[name]).substitute(values)


@cache
def fingerprint() -> str:
    """Changes whenever any prompt does, which retires cached answers."""
    return hashlib.sha256("\0".join(_TEMPLATES.values()).encode()).hexdigest()
