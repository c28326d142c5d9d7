"""The forms one name can take: initials, adjectives, other spacing, another script."""

from functools import lru_cache

import regex

from agent.grounding.common_words import SAME_NAMES
from agent.grounding.language import consonants
from agent.grounding.names import Name
from agent.grounding.sources import Source
from tools.words import stem

_ENDING = regex.compile(r"(?<=....)(?:[ie]ans?|ans?|ese|ish|ic|ia|[aeiony])$")
_ENDINGS = ("", "a", "e", "o", "y", "i", "ia", "an", "ian", "ean", "ese", "ish", "ic")


def missing_parts(source: Source, name: Name) -> tuple[str, ...]:
    missing = tuple(part for part in name.parts if not _has_part(source, part))
    if not missing or _has_other_name(source, " ".join(name.parts)):
        return ()
    if name.is_acronym and name.parts[0].removesuffix("s" * name.text.endswith("s")) in source.initials:
        return ()
    is_short = len(name.parts) > 1 and (_initials(name.parts) in source.acronyms or _is_clipped(source, name))
    return () if is_short else missing


def _is_clipped(source: Source, name: Name) -> bool:
    """Each word is the start of the source's: "Lib Dems"."""
    starts = [part.removesuffix("s") for part in name.parts]
    if not all(3 <= len(start) <= 4 and start.isalpha() for start in starts):
        return False
    return regex.search("".join(rf" {start}\w*" for start in starts), source.wording) is not None


def mentions(source: Source, name: Name) -> bool:
    return not set(name.telling or name.parts) <= set(missing_parts(source, name))


def is_same(one: Name, other: Name) -> bool:
    short, full = (one.parts, other.parts) if len(one.parts) <= len(other.parts) else (other.parts, one.parts)
    if _roots(short) <= _roots(full) or "".join(short) in ("".join(full), _initials(full)):
        return True
    return " ".join(short) in SAME_NAMES.get(" ".join(full), ())


def _has_part(source: Source, part: str) -> bool:
    if stem(part) in source.vocabulary or part in source.acronyms or _has_other_name(source, part):
        return True
    if not part.isalpha():
        # "GPT-4", "GPT 4" and "GPT4" are one name.
        return any(f" {spelling} " in source.wording for spelling in _spacings(part))
    if source.language == "DEVANAGARI" and consonants(part) in source.sounds:
        return True
    if len(part) <= 4:
        return False
    if any(stem(_root(part) + ending) in source.vocabulary for ending in _ENDINGS):
        return True
    halves = [(part[:cut], stem(part[cut:])) for cut in range(2, min(len(part), 20) - 1)]
    return part in source.document.url.lower() or any(
        tail in source.vocabulary and stem(head) in source.vocabulary and f" {head} {tail}" in source.wording
        for head, tail in halves
    )


def _has_other_name(source: Source, name: str) -> bool:
    return any(
        other in source.acronyms or (other != "us" and f" {other} " in source.wording)
        for other in SAME_NAMES.get(name, ())
    )


def _spacings(part: str) -> list[str]:
    pieces: list[str] = regex.findall(r"\d|\D+", part)
    if len(pieces) > 8:
        return [part, " ".join(regex.findall(r"\d+|\D+", part))]
    spellings = pieces[:1]
    for piece in pieces[1:]:
        spellings = [start + gap + piece for start in spellings for gap in ("", " ")]
    return spellings


def _initials(parts: tuple[str, ...]) -> str:
    return "".join(part[0] for part in parts)


@lru_cache(maxsize=8192)
def _root(part: str) -> str:
    return str(_ENDING.sub("", part))


@lru_cache(maxsize=8192)
def _roots(parts: tuple[str, ...]) -> frozenset[str]:
    return frozenset(stem(_root(part)) for part in parts)
