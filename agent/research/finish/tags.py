"""The tags with which a model opens its answer. Code reads them, and no reader sees them."""

import re
from dataclasses import dataclass

from agent.schema.result import Category

_CATEGORIES: dict[str, Category] = {"simple": "simple", "ambiguous": "ambiguous", "complex": "complex"}
_DRESS = r"""[ \t*_`#>\[\]()<"'“”:.,।–—-]{0,12}"""
_NAMES = "NOT{0}FOUND|SIMPLE{0}ANSWER|AMBIGUOUS{0}ANSWER|COMPLEX{0}REPORT"
_JOINED, _SPACED = _NAMES.format(r"\\?_"), _NAMES.format("[ -]")
_TAG = re.compile(
    # Words such as "Not found in nature" are prose, unless they stand alone or before a colon.
    rf"^{_DRESS}(?i:(?:category|tag|type|status|answer){_DRESS})?"
    rf"((?i:{_JOINED})|{_SPACED}|(?i:{_SPACED})(?=[*_`\])]{{0,3}}(?::|[ \t]*$)))(?![^\W_])"
    r"""[*_`\])>"'”]{0,4}[ \t]*[:.,।–—-]?(?:\*\*(?=\s))?[ \t]*""",
    re.MULTILINE,
)
_TRAILING_TAG = re.compile(r"[ \t][*`\[(]{0,3}(SIMPLE_ANSWER|AMBIGUOUS_ANSWER|COMPLEX_REPORT)[*`\])]{0,3}")
# After this much text, NOT_FOUND speaks of one part of the answer and not the whole.
_OPENING_CHARS = 200


@dataclass(frozen=True)
class Tagged:
    text: str
    not_found: bool
    category: Category | None


def read_tags(written: str) -> Tagged:
    not_found, category = False, None
    for found in [*_TAG.finditer(written), *_TRAILING_TAG.finditer(written)]:
        word = re.split(r"[\W_]", found[1].lower())[0]
        category = category or _CATEGORIES.get(word)
        before = written[: found.start()]
        not_found |= word == "not" and len(before) < _OPENING_CHARS and "://" not in before
    untagged = _TRAILING_TAG.sub("", _TAG.sub("", written)).strip()
    if untagged != written.strip() and (again := read_tags(untagged)).text != untagged:
        return Tagged(again.text, not_found or again.not_found, category or again.category)
    return Tagged(untagged, not_found, category)
