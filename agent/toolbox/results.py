"""A turn's tool outcomes as the text that the model reads, sized to the room there is."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.plaintext import one_line
from agent.toolbox.table import Outcome
from agent.untrusted import PAGE_CHARS, fence, heading
from tools.passages import digest, digests
from tools.types import Document

# One turn's pages share the room of eight, headings included; its searches share the room of two.
_PAGES_CHARS = 8 * PAGE_CHARS
_SEARCH_CHARS = 2600
_SEARCHES_CHARS = 2 * _SEARCH_CHARS
_LEAST_HIT_CHARS = 240
_LEAST_SNIPPET_CHARS = 120


@dataclass(frozen=True)
class Shown:
    outcome: Outcome
    # What the passages are chosen for.
    query: str = ""
    remark: str = ""


def render(results: Sequence[Shown], room: int, *, note_undated: bool) -> list[str]:
    pages = {i: r.outcome.documents[0] for i, r in enumerate(results) if _holds(r, snippets=False)}
    searches = [i for i, result in enumerate(results) if _holds(result, snippets=True)]
    headings = {i: heading(page, note_undated=note_undated) for i, page in pages.items()}
    framing = sum(len(fence(line)) + 1 for line in headings.values())
    page_room = max(150 * len(pages), min(_PAGES_CHARS, room * 3 // 4 if searches else room) - framing)
    texts = (
        digests([(page, results[i].query) for i, page in pages.items()], page_room, PAGE_CHARS)
        if pages
        else []
    )
    bodies = {i: fence(f"{headings[i]}\n{text}") for i, text in zip(pages, texts, strict=True)}

    search_room = min(_SEARCHES_CHARS, room - sum(map(len, bodies.values())))
    listed: set[str] = set()
    for i in searches:
        chars = min(_SEARCH_CHARS, search_room // len(searches))
        bodies[i] = _listing(results[i], chars, listed, note_undated)
    return [
        "\n".join(filter(None, (result.remark, _status(result.outcome), bodies.get(i)))) or "No results."
        for i, result in enumerate(results)
    ]


def _holds(result: Shown, *, snippets: bool) -> bool:
    return bool(result.outcome.documents) and result.outcome.documents[0].is_snippet == snippets


def _status(outcome: Outcome) -> str:
    return f"FAILED: {outcome.failure.message}" if outcome.failure else outcome.text


def _listing(result: Shown, chars: int, listed: set[str], note_undated: bool) -> str:
    new = [hit for hit in result.outcome.documents if hit.url + hit.text not in listed]
    hits = new[: max(3, chars // _LEAST_HIT_CHARS)]
    if not hits:
        return "The same results as above."
    listed.update(hit.url + hit.text for hit in hits)
    headings = [heading(hit, note_undated=note_undated) for hit in hits]
    each = max(_LEAST_SNIPPET_CHARS, (chars - sum(map(len, headings))) // len(hits))
    return fence(
        "\n".join(
            f"{line}\n{_snippet(hit, result.query, each)}" for line, hit in zip(headings, hits, strict=True)
        )
    )


def _snippet(hit: Document, query: str, chars: int) -> str:
    return one_line(hit.text if len(hit.text) <= chars else digest(hit, query, chars))
