"""Whether one text is a copy of another, and so no independent support for it."""

from array import array
from bisect import bisect_left
from typing import NamedTuple

from tools.cache import Cache
from tools.text.words import words

_RUN_WORDS = 4
_PROBES = 96
# Below this, two writers can arrive at the same words by themselves.
_MIN_WORDS = 12
# Changing one word in ten leaves about two thirds of the runs intact.
_MIN_SHARED = 0.55
_MAX_CHARS = 500_000


class _Fingerprint(NamedTuple):
    length: int
    # The hash of every run of words, sorted; and a few of them, taken evenly through the text.
    runs: "array[int]"
    probes: "array[int]"


_fingerprints: Cache[_Fingerprint] = Cache(max_bytes=16_000_000)


def is_reprint(text_a: str, text_b: str) -> bool:
    """True for near-duplicates, and when most of the shorter text stands in the longer one."""
    shorter, longer = sorted((_fingerprint(text_a), _fingerprint(text_b)), key=lambda each: each.length)
    if shorter.length < _MIN_WORDS:
        return shorter.length > 0 and shorter == longer
    shared = sum(_holds(longer.runs, probe) for probe in shorter.probes)
    return shared >= _MIN_SHARED * len(shorter.probes)


def _holds(runs: "array[int]", run: int) -> bool:
    position = bisect_left(runs, run)
    return position < len(runs) and runs[position] == run


def _fingerprint(text: str) -> _Fingerprint:
    key = (len(text), hash(text))
    if (known := _fingerprints.get(key)) is not None:
        return known
    found = words(text[:_MAX_CHARS])
    runs = list(map(hash, zip(*(found[start:] for start in range(_RUN_WORDS)), strict=False)))
    runs = runs or [hash(tuple(found))]
    made = _Fingerprint(len(found), array("q", sorted(runs)), array("q", runs[:: len(runs) // _PROBES + 1]))
    _fingerprints.put(key, made, 8 * (len(runs) + _PROBES))
    return made
