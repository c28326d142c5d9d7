"""The forms one name can take: initials, adjectives, other spacing, another script."""

from functools import lru_cache

import regex

from agent.grounding.sources.source import Source
from agent.grounding.values.language import consonants
from agent.grounding.values.name_words import SAME_NAMES
from agent.grounding.values.names import Name
from tools.text.words import stem

_ENDING = regex.compile(r"(?<=....)(?:[ie]ans?|ans?|ese|ish|ic|ia|[aeiony])$")
_CAPITALISED_RUN = regex.compile(
    r"\p{Lu}[\p{L}.]*+(?:[ -](?:(?:of|and|for|the|on|&) ){0,2}\p{Lu}[\p{L}.]*+)+"
)
_ENDINGS = ("", "a", "e", "o", "y", "i", "ia", "an", "ian", "ean", "ese", "ish", "ic")


def missing_parts(source: Source, name: Name) -> tuple[str, ...]:
    missing = tuple(part for part in name.parts if not _has_part(source, part))
    if not missing or _has_other_name(source, " ".join(name.parts)):
        return ()
    if name.is_acronym and name.parts[0].removesuffix("s" * name.text.endswith("s")) in _shortened_names(
        source
    ):
        return ()
    is_short = len(name.parts) > 1 and _initials(name.parts) in source.vocabulary
    return () if is_short else missing


def _has_part(source: Source, part: str) -> bool:
    if stem(part) in source.vocabulary or _has_other_name(source, part):
        return True
    if not part.isalpha():
        # "GPT-4", "GPT 4" and "GPT4" are one name.
        return any(f" {spelling} " in source.wording for spelling in _spacings(part))
    # The FTSE, of "FTSE100".
    if part in source.label_kinds:
        return True
    if source.language in ("hi", "mr", "ne") and consonants(part) in _sounds(source):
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
    return any(f" {other} " in source.wording for other in (*SAME_NAMES.get(name, ()), " ".join(name)))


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


@lru_cache(maxsize=8)
def _shortened_names(source: Source) -> str:
    """What its longer names would be shortened to, with and without their small words."""
    runs = [
        regex.split("[ -]", run)
        for run in _CAPITALISED_RUN.findall(f"{source.label}\n{source.document.text}")
    ]
    short = ["".join(word[0] for word in run if word[0].isupper()) for run in runs]
    return " ".join(short + ["".join(word[0] for word in run) for run in runs]).lower()


@lru_cache(maxsize=8)
def _sounds(source: Source) -> frozenset[str]:
    return frozenset(map(consonants, set(source.wording.split())))


def _root(part: str) -> str:
    return str(_ENDING.sub("", part))
