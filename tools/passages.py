"""The parts of a document that bear on a query. Pure and safe to call from any thread."""

from collections.abc import Sequence
from dataclasses import dataclass

from tools.scoring import Scored, Unit, score
from tools.types import Document
from tools.words import terms, words

_GAP = "\n…\n"
_MIN_SHARE_CHARS = 300
_PASSAGE_CHARS = 320


@dataclass(frozen=True)
class Passage:
    document: Document
    # Exactly document.text[start : start + len(text)].
    text: str
    start: int
    score: float


def digest(document: Document, query: str, max_chars: int = 3000) -> str:
    """The passages that bear most on the query, in page order; the page's start if none does."""
    return _digest(document, _scored(document, query), max_chars)


def digests(
    documents_with_queries: Sequence[tuple[Document, str]], total_chars: int, each_chars: int = 3000
) -> list[str]:
    """A digest of each document. Together they fit in total_chars, and the more relevant get more of it."""
    scored = [_scored(document, query) for document, query in documents_with_queries]
    needs = [min(each_chars, _whole_length(document)) for document, _ in documents_with_queries]
    weights = [
        0.05 + _coverage(page, query) ** 2
        for page, (_, query) in zip(scored, documents_with_queries, strict=True)
    ]
    shares = _share_out(total_chars, needs, weights)
    return [
        _digest(pair[0], page, share)
        for pair, page, share in zip(documents_with_queries, scored, shares, strict=True)
    ]


def best_passages(documents: Sequence[Document], query: str, limit: int) -> list[Passage]:
    """The best few sentences in a row, best first. None overlaps or repeats another."""
    pages = score(documents, query, within_page=False)
    wanted = set(terms(query))
    candidates = sorted(
        (-value * _worth_quoting(documents[number], unit), number, position)
        for number, page in enumerate(pages)
        for position, (unit, value) in enumerate(page)
        # A snippet's title may be all that names the subject.
        if wanted.intersection(unit.terms if position else [*unit.terms, *terms(documents[number].title)])
    )
    passages: list[Passage] = []
    used: list[set[int]] = [set() for _ in documents]
    seen: set[tuple[str, ...]] = set()
    for value, number, position in candidates:
        if len(passages) >= limit:
            break
        if position not in used[number]:
            start, end = _widen(pages[number], position, used[number], documents[number].text)
            text = documents[number].text[start:end]
            if (key := tuple(words(text))) not in seen:
                seen.add(key)
                passages.append(Passage(documents[number], text, start, -value))
    return passages


def _worth_quoting(document: Document, unit: Unit) -> float:
    """Headings and questions echo a query without answering it."""
    return 0.5 if unit.is_heading or document.text[unit.end - 1] == "?" else 1


def _widen(page: Scored, position: int, used: set[int], text: str) -> tuple[int, int]:
    """Grow a unit by its better neighbour for as long as the passage stays short."""
    first = last = position
    while True:
        options = [
            (page[side][1], side)
            for side, joint in ((last + 1, last), (first - 1, first - 1))
            if 0 <= side < len(page)
            and side not in used
            and not page[side][0].is_heading
            and (page[joint][0].is_heading or "\n" not in text[page[joint][0].end : page[joint + 1][0].start])
            and page[max(last, side)][0].end - page[min(first, side)][0].start
            <= _PASSAGE_CHARS + 200 * (first == last)
        ]
        if not options:
            used.update(range(first, last + 1))
            return page[first + (first < last and page[first][0].is_heading)][0].start, page[last][0].end
        side = max(options)[1]
        first, last = min(first, side), max(last, side)


def _scored(document: Document, query: str) -> Scored:
    return score([document], query, within_page=True)[0]


def _coverage(page: Scored, query: str) -> float:
    """The share of the query's terms that the page's best few sentences hold."""
    wanted = set(terms(query))
    best = sorted(page, key=lambda pair: -pair[1])[:3]
    return len(wanted & {term for unit, _ in best for term in unit.terms}) / max(1, len(wanted))


def _whole_length(document: Document) -> int:
    return len(document.text) + len(_GAP + _page_label(9999)) * len(document.page_starts)


def _share_out(total: int, needs: list[int], weights: list[float]) -> list[int]:
    floor = min(_MIN_SHARE_CHARS, max(0, total) // max(1, len(needs)))
    shares = [min(need, floor) for need in needs]
    left, weight_left = max(0, total - sum(shares)), sum(weights)
    # Those that are soonest satisfied go first, so that what they leave passes to the others.
    for number in sorted(range(len(needs)), key=lambda each: (needs[each] - shares[each]) / weights[each]):
        extra = min(needs[number] - shares[number], left, round(left * weights[number] / weight_left))
        shares[number] += extra
        left, weight_left = left - extra, weight_left - weights[number]
    return shares


def _digest(document: Document, page: Scored, max_chars: int) -> str:
    if len(document.text) <= max_chars and not document.page_starts:
        return document.text
    if not page or max_chars <= 0:
        return ""
    order = sorted(range(len(page)), key=lambda position: -page[position][1])
    units = [unit for unit, _ in page]
    chosen = _choose(document, units, order, max_chars, from_start=page[order[0]][1] == 0)
    # The choice works from estimates; the limit is exact.
    while (
        chosen and len(text := _join(document, [units[position] for position in sorted(chosen)])) > max_chars
    ):
        chosen.pop()
    if order[0] in chosen:
        return text
    best = document.text[units[order[0]].start : units[order[0]].end]
    return best if len(best) <= max_chars else best[: max_chars - 1] + "…"


def _choose(
    document: Document, units: list[Unit], order: list[int], room: int, *, from_start: bool
) -> list[int]:
    chosen: dict[int, None] = {}
    headers: set[tuple[int, int] | None] = {None}
    pages: set[int | None] = {None}
    for position in order:
        unit, page = units[position], document.page_at(units[position].start)
        neighbours = (position - 1 in chosen) + (position + 1 in chosen)
        cost = unit.end - unit.start + (len(_GAP), 1, -1)[neighbours]
        cost += (
            unit.header[1] - unit.header[0] + len(_GAP) if unit.header and unit.header not in headers else 0
        )
        cost += len(_page_label(page)) + 1 if page not in pages else 0
        if cost <= room:
            room -= cost
            chosen[position] = None
            headers.add(unit.header)
            pages.add(page)
        elif from_start or room < 60:
            break
    return list(chosen)


def _join(document: Document, units: list[Unit]) -> str:
    text, parts, end = document.text, [], 0
    page: int | None = None
    for unit in units:
        needs_header = unit.header is not None and unit.header[0] >= end
        for start, stop in [*([unit.header] if needs_header and unit.header else []), (unit.start, unit.end)]:
            between = text[end:start]
            parts.append(_GAP if between.strip("|-: \n\t") else between)
            if document.page_at(start) != page:
                page = document.page_at(start)
                parts.append(_page_label(page) if parts[-1].endswith("\n") else "\n" + _page_label(page))
            parts.append(text[start:stop])
            end = stop
    return ("".join(parts) + (_GAP if text[end:].strip() else "")).strip()


def _page_label(page: int | None) -> str:
    return f"[page {page}]\n"
