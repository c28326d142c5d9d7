"""Each value of the data as a statement. Code words it, so that the verdict is on the value itself."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from agent.grounding.cases import Examination, Setting
from agent.grounding.check import with_statements
from agent.grounding.claims.statement import Statement
from agent.grounding.values.figures import figures
from agent.research.data.shape import Path, parts_at
from agent.schema.evidence import Evidence
from tools.text.links import is_one_address, web_links
from tools.text.plaintext import one_line

_NAME_CHARS = 100
_NAMING = re.compile(r"(?i)(?:\w+[ _-])?(?:name|title|label)")
_WORD_BREAK = re.compile(r"_+|(?<=[a-z])(?=[A-Z\d])")


@dataclass(frozen=True)
class Datum:
    path: Path
    # Such as "Karsund Bridge, length: 1280".
    text: str
    # What the schema says of it, for the judge.
    about: str
    links: tuple[str, ...]
    is_address: bool

    @property
    def pointer(self) -> str:
        return "".join(f"/{str(step).replace('~', '~0').replace('/', '~1')}" for step in self.path)


def data_in(schema: dict[str, Any], value: Any, evidence: Evidence) -> list[Datum]:
    found = []
    for path, owners, leaf in _leaves(value, (), ()):
        parts = [part for depth in range(len(path) + 1) for part in parts_at(schema, path[:depth])]
        about = dict.fromkeys(each for part in parts if isinstance(each := part.get("description"), str))
        label = ", ".join(filter(None, [*owners, _label(path, is_owned=bool(owners))]))
        shown = _shown(leaf)
        shown = f"{int(shown):,}" if _is_amount_like_a_year(shown, evidence) else shown
        heading = one_line(". ".join([_spelled(path), *about]))[-500:]
        text = f"{label}: {shown}" if label else shown
        found.append(Datum(path, text, heading, tuple(web_links(shown)), is_one_address(shown)))
    return found


def examined(data: Sequence[Datum], evidence: Evidence, setting: Setting) -> Examination:
    """A value is a claim even if it looks like a question or a byline, and one however many its sentences."""
    statements, start = [], 0
    for each in data:
        end = start + len(each.text)
        statements.append(Statement(each.text, start, end, end, heading=each.about))
        start = end + 2
    return with_statements(
        Examination("\n\n".join(each.text for each in data), setting, evidence), statements, {}
    )


def _leaves(value: Any, path: Path, owners: tuple[str, ...]) -> Iterator[tuple[Path, tuple[str, ...], Any]]:
    """With the names of the listed things that each belongs to, so that a figure in the wrong row fails."""
    if isinstance(value, list):
        for place, item in enumerate(value):
            yield from _leaves(item, (*path, place), owners)
    elif isinstance(value, dict):
        naming = _naming_key(value) if path and isinstance(path[-1], int) else None
        named = (*owners, _shown(value[naming])) if naming is not None else owners
        for key, item in value.items():
            yield from _leaves(item, (*path, key), owners if key == naming else named)
    elif value is not None:
        yield path, owners, value


def _label(path: Path, *, is_owned: bool) -> str:
    """An item's name is claimed to belong in its list. Its other values need no word for the list."""
    items = [place for place, step in enumerate(path[:-1]) if isinstance(step, int)]
    if is_owned:
        return _spelled(path[items[-1] :])
    is_name = items and str(path[-1]).lower() in ("name", "title", "label")
    return (_spelled(path[:-1]) if is_name else "") or _spelled(path)


def _spelled(path: Path) -> str:
    return one_line(" ".join(_WORD_BREAK.sub(" ", step) for step in path if isinstance(step, str)))


def _naming_key(item: dict[str, Any]) -> str | None:
    """A name if it has one; else its first short value, such as the year in a series."""
    short = [
        key
        for key, value in item.items()
        if type(value) in (str, int) and 0 < len(str(value)) <= _NAME_CHARS and "://" not in str(value)
    ]
    return next(filter(_NAMING.fullmatch, short), next(iter(short), None))


def _is_amount_like_a_year(shown: str, evidence: Evidence) -> bool:
    """A year only has to be somewhere in the source, but an amount has to be in the quoted passage."""
    if not re.fullmatch("[12][0-9]{3}", shown):
        return False
    written = re.compile(rf"{shown[0]}[,. ]?{shown[1:]}")
    kinds = {
        figure.form == "year"
        for held in evidence.documents
        for found in written.finditer(held.text)
        for figure in figures(held.text[max(0, found.start() - 20) : found.end() + 20])
        if figure.value == int(shown)
    }
    return kinds == {False}


def _shown(leaf: Any) -> str:
    if isinstance(leaf, bool):
        return "yes" if leaf else "no"
    return f"{Decimal(repr(leaf)).normalize():f}" if isinstance(leaf, float) else one_line(str(leaf))
