"""How much each sentence of some documents bears on a query: by the rare terms in it and around it."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from tools.cache import Cache
from tools.text.sentences import sentence_spans
from tools.text.words import fold, terms
from tools.types import Document

_MAX_UNIT_CHARS = 450
# A longer text is first narrowed to its most promising blocks, which is many times cheaper.
_MAX_SCORED_CHARS = 240_000
_MAX_TOTAL_CHARS = 1_000_000
_BLOCK_CHARS = 4_000
_MAX_QUERY_TERMS = 64

# How much a term counts when it stands nearby rather than in the sentence itself.
_NEAR_CHARS = 500
_NEAR_WEIGHT = 0.7
_HEADING_WEIGHT = 0.5
_PHRASE_WEIGHT = 0.3
_SAME_PREFIX_WEIGHT = 0.5
_PREFIX_CHARS = 5
# A page is all about its title, so those words say little about where on it to look.
_TITLE_TERM_WEIGHT = 0.4
# Leads, abstracts and fact boxes hold more than their share of answers.
_LEAD_BONUS = 0.3
_LEAD_CHARS = 3_000
# The answer to "when" or "how many" has a number in it.
_ASKS_FOR_NUMBER = re.compile(
    r"^when\b|\bhow (?:many|much|long|old|big|large|far|often)\b"
    r"|\b(?:what|which) (?:year|date|percent)|कब|कितन",
    re.IGNORECASE,
)
_NUMBER_BONUS = 0.3


@dataclass(frozen=True, slots=True)
class Unit:
    """A sentence, a table row or a heading."""

    start: int
    end: int
    terms: tuple[str, ...]
    # The terms of the heading above it or, for a row, of the table's header too.
    context: frozenset[str]
    is_heading: bool
    # Where its table's header row is, if it is a later row.
    header: tuple[int, int] | None


Scored = list[tuple[Unit, float]]

_units: Cache[list[Unit]] = Cache(max_bytes=24_000_000)


def score(documents: Sequence[Document], query: str, *, within_page: bool) -> list[Scored]:
    """Each document's units in page order, with scores that are comparable across the documents."""
    asked = terms(query)[:_MAX_QUERY_TERMS]
    wanted = set(asked)
    by_prefix = {term[:_PREFIX_CHARS]: term for term in sorted(wanted) if term.isalpha()}
    room = _MAX_SCORED_CHARS
    if sum(len(document.text) for document in documents) > _MAX_TOTAL_CHARS:
        room = min(room, max(4 * _BLOCK_CHARS, _MAX_TOTAL_CHARS // len(documents)))
    units = [_units_of(document.text, wanted, room) for document in documents]
    matches = [[_matches(unit, wanted, by_prefix) for unit in page] for page in units]
    counts = Counter(term for page in matches for found in page for term in found)
    rarity = _rarity(counts, sum(map(len, units)), wanted)
    phrases = set(pairwise(asked))
    scored = []
    for document, page, found in zip(documents, units, matches, strict=True):
        title = wanted.intersection(terms(document.title))
        weights = {
            t: w * (_TITLE_TERM_WEIGHT if within_page and t in title else 1) for t, w in rarity.items()
        }
        values = _score_page(page, found, weights, phrases, set() if within_page else title)
        if _ASKS_FOR_NUMBER.search(query):
            values = [v * (1 + _NUMBER_BONUS * _has_number(u)) for u, v in zip(page, values, strict=True)]
        lead = _LEAD_BONUS * max(values, default=0) if within_page else 0
        scored.append(
            [(u, v + lead * math.exp(-u.start / _LEAD_CHARS)) for u, v in zip(page, values, strict=True)]
        )
    return scored


def _has_number(unit: Unit) -> bool:
    return any(term[:1].isdigit() for term in unit.terms)


def _rarity(counts: Counter[str], total: int, wanted: set[str]) -> dict[str, float]:
    return {term: math.log(1 + (total + 1) / (counts[term] + 0.5)) for term in wanted}


def _matches(unit: Unit, wanted: set[str], by_prefix: dict[str, str]) -> dict[str, float]:
    found: dict[str, float] = {}
    for term in unit.terms:
        if term in wanted:
            found[term] = 1.0
        elif relative := by_prefix.get(term[:_PREFIX_CHARS]):
            found.setdefault(relative, _SAME_PREFIX_WEIGHT)
    return found


def _score_page(
    units: list[Unit],
    matches: list[dict[str, float]],
    weights: dict[str, float],
    phrases: set[tuple[str, str]],
    title: set[str],
) -> list[float]:
    before = _nearby([unit.start for unit in units], matches, units)
    after = _nearby([-unit.end for unit in reversed(units)], matches[::-1], units[::-1])[::-1]
    values = []
    for unit, own, earlier, later in zip(units, matches, before, after, strict=True):
        total = 0.0
        for term, weight in weights.items():
            around = _NEAR_WEIGHT * max(earlier.get(term, 0), later.get(term, 0))
            above = _HEADING_WEIGHT * (term in unit.context or term in title)
            total += weight * max(own.get(term, 0), around, above)
        if len(own) > 1:
            shared = phrases.intersection(pairwise(unit.terms))
            total += _PHRASE_WEIGHT * sum(min(weights[first], weights[second]) for first, second in shared)
        values.append(total)
    return values


def _nearby(starts: list[int], matches: list[dict[str, float]], units: list[Unit]) -> list[dict[str, float]]:
    """For each unit, how strongly each term is still felt from the units that came before it."""
    last: dict[str, tuple[int, float]] = {}
    felt = []
    for start, found, unit in zip(starts, matches, units, strict=True):
        felt.append(
            {t: strength * math.exp((end - start) / _NEAR_CHARS) for t, (end, strength) in last.items()}
        )
        for term, strength in found.items():
            last[term] = (start + unit.end - unit.start, strength)
    return felt


def _units_of(text: str, wanted: set[str], room: int) -> list[Unit]:
    if len(text) > room:
        return [unit for start, end in _best_blocks(text, wanted, room) for unit in _split(text, start, end)]
    key = (len(text), hash(text))
    if (units := _units.get(key)) is None:
        units = list(_split(text, 0, len(text)))
        _units.put(key, units, sum(250 + 8 * len(unit.terms) for unit in units))
    return units


def _best_blocks(text: str, wanted: set[str], room: int) -> list[tuple[int, int]]:
    blocks = list(_pieces(text, 0, len(text), _BLOCK_CHARS))
    # A stem's last letter is not always in the word: "study" gives "studi".
    probes = {term[:-1] if term.endswith("i") and len(term) > 3 else term for term in wanted}
    found = [
        [probe for probe in probes if probe in folded] for folded in (fold(text[a:b]) for a, b in blocks)
    ]
    rarity = _rarity(Counter(probe for each in found for probe in each), len(blocks), probes)
    best = sorted(range(1, len(blocks)), key=lambda number: -sum(rarity[probe] for probe in found[number]))
    return [blocks[number] for number in sorted([0, *best[: room // _BLOCK_CHARS // 2]])]


def _pieces(text: str, start: int, end: int, size: int) -> Iterator[tuple[int, int]]:
    """A span in pieces of at most `size`, cut at the most natural break in each piece's second half."""
    while end - start > size:
        cuts = (text.rfind(mark, start + size // 2, start + size) for mark in ("\n", ". ", "; ", ", ", " "))
        cut = next((cut + 1 for cut in cuts if cut >= 0), start + size)
        yield start, cut
        start = cut + (text[cut] == " ")
    if start < end:
        yield start, end


def _split(text: str, start: int, end: int) -> Iterator[Unit]:
    heading: frozenset[str] = frozenset()
    header, columns = _header_above(text, start), heading
    for line in text[start:end].split("\n"):
        is_row, is_heading = line.startswith("|"), line.startswith("#")
        if not is_row:
            header = None
        if is_heading:
            heading = frozenset(terms(line))
        whole = [(0, len(line.rstrip()))] if line.strip("|-: ") else []
        for first, last in whole if is_row or is_heading else sentence_spans(line):
            for a, b in _pieces(text, start + first, start + last, _MAX_UNIT_CHARS * (1 + is_row)):
                yield Unit(a, b, tuple(terms(text[a:b])), columns if header else heading, is_heading, header)
        if is_row and header is None:
            header, columns = (start, start + len(line)), heading.union(terms(line))
        start += len(line) + 1


def _header_above(text: str, start: int) -> tuple[int, int] | None:
    """The header of the table that a block begins inside, if it does."""
    rule = text.rfind("\n| --- |", 0, start) if text.startswith("|", start) else -1
    if rule < 0 or text.find("\n\n", rule, start) >= 0:
        return None
    return text.rfind("\n", 0, rule) + 1, rule
