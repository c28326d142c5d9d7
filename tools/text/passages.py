"""The parts of a document that bear on a query. Pure and safe to call from any thread."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from tools.text.excerpts import GAP, Excerpt, Span, around, excerpt_of, merged
from tools.text.scoring import Scored, Unit, score
from tools.text.tables import TableSpan, tables_of
from tools.text.words import terms, words
from tools.types import Document

_LABEL_CHARS = 12
# The most of a digest that one table may take.
_TABLE_SHARE = 0.8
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
    return best_excerpt(document, query, max_chars).text


def best_excerpt(document: Document, query: str, max_chars: int) -> Excerpt:
    """The digest, with the spans that it holds."""
    return _digest(document, _scored(document, query), max_chars)


def digests(
    documents_with_queries: Sequence[tuple[Document, str]], total_chars: int, each_chars: int = 3000
) -> list[str]:
    """A digest of each document. Together they fit in total_chars, and the more relevant get more of it."""
    needs = [min(each_chars, _whole_length(document)) for document, _ in documents_with_queries]
    shares = shares_of(documents_with_queries, needs, total_chars)
    return [digest(*pair, share) for pair, share in zip(documents_with_queries, shares, strict=True)]


def shares_of(
    documents_with_queries: Sequence[tuple[Document, str | None]], needs: list[int], total: int
) -> list[int]:
    """The room for each document, by its relevance. One with no query is wanted whatever it holds."""
    if sum(needs) <= total or len(needs) == 1:
        return [min(need, max(0, total)) for need in needs]
    weights = [
        2.0 if query is None else 0.05 + _coverage(_scored(document, query), query) ** 2
        for document, query in documents_with_queries
    ]
    return _share_out(total, needs, weights)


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
    return len(document.text) + 2 * _LABEL_CHARS * len(document.page_starts)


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


def _digest(document: Document, page: Scored, max_chars: int) -> Excerpt:
    if len(document.text) <= max_chars and not document.page_starts:
        return Excerpt(document.text, ((0, len(document.text)),))
    if not page or max_chars <= 0:
        return Excerpt("")
    order = sorted(range(len(page)), key=lambda position: -page[position][1])
    units = [unit for unit, _ in page]
    chosen = _choose(document, units, order, max_chars, from_start=page[order[0]][1] == 0)
    best = units[order[0]]
    # The choice works from estimates; the limit is exact.
    while chosen and chosen[0][0] <= best.start < chosen[0][1]:
        excerpt = excerpt_of(document, merged(chosen))
        if (excess := len(excerpt.text) - max_chars) <= 0:
            return excerpt
        while chosen and excess > 0:
            start, end = chosen.pop()
            excess -= end - start
    if best.end - best.start <= max_chars:
        return Excerpt(document.text[best.start : best.end], ((best.start, best.end),))
    end = best.start + max_chars - 1
    return Excerpt(document.text[best.start : end] + "…", ((best.start, end),))


def _choose(
    document: Document, units: list[Unit], order: list[int], room: int, *, from_start: bool
) -> list[Span]:
    """Best first. A table that bears on the query comes whole if it can, or else as its best rows."""
    spans: list[Span] = []
    chosen: set[int] = set()
    tables = list(tables_of(document.text))
    starts, most = [table.start for table in tables], _TABLE_SHARE * room
    headed: set[TableSpan] = set()
    whole: set[TableSpan] = set()
    pages: set[int | None] = {None}
    for position in order:
        unit, page = units[position], document.page_at(units[position].start)
        span, count = (unit.start, unit.end), bisect_right(starts, unit.start)
        table = tables[count - 1] if count and unit.start < tables[count - 1].end else None
        if table in whole:
            continue
        neighbours = (position - 1 in chosen) + (position + 1 in chosen)
        cost = (len(GAP), 1, -1)[neighbours] + _LABEL_CHARS * (page not in pages)
        if table and table not in headed and cost + table.end - table.caption <= min(room, most):
            span = (table.caption, table.end)
            whole.add(table)
        elif table:
            if unit.start == table.start:
                # A header says nothing without a row.
                span = (unit.start, around(document.text, (min(table.rows + 1, table.end - 1),) * 2)[1])
            cost += (table.rows - table.caption + len(GAP)) * (table not in headed)
            cost += 2 * _LABEL_CHARS * bool(document.places and not document.page_starts and not neighbours)
        if (cost := cost + span[1] - span[0]) <= room:
            room -= cost
            spans.append(span)
            chosen.add(position)
            headed.update([table] if table else [])
            pages.add(page)
        elif from_start or room < 60:
            break
    return spans
