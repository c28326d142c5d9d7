"""A turn's tool outcomes as the text that the model reads, sized to the room there is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import prompts
from agent.research.tool_calls.pages import Part, View, room_needed, view
from agent.research.tool_calls.table import Outcome
from agent.research.untrusted import fence, heading
from tools.text.excerpts import Span
from tools.text.passages import digest, shares_of
from tools.text.plaintext import one_line
from tools.types import Document

# A model that opens many pages at once is skimming, and they share this however large its context is.
_SKIMMING_CHARS = 29_500
_SKIMMED_PAGES = 8
# The fence, and the line that says how much is unread.
_FRAME_CHARS = 65
# One turn's searches share the room of two.
_SEARCH_CHARS = 2600
_SEARCHES_CHARS = 2 * _SEARCH_CHARS
_ABSTRACTS_CHARS = 4200
_LEAST_HIT_CHARS = 240
_LEAST_SNIPPET_CHARS = 120


@dataclass(frozen=True)
class Shown:
    outcome: Outcome
    # What the passages are chosen for.
    query: str = ""
    remark: str = ""
    part: Part = field(default_factory=Part)


def render(
    results: Sequence[Shown], room: int, seen: Mapping[str, Sequence[Span]], *, note_undated: bool
) -> list[View]:
    """`seen` holds what has been shown of each address in earlier turns."""
    pages = {i: r.outcome.documents[0] for i, r in enumerate(results) if _holds(r, snippets=False)}
    searches = [i for i, result in enumerate(results) if _holds(result, snippets=True)]
    headings = {i: heading(page, note_undated=note_undated) for i, page in pages.items()}
    page_room = room - min(room // 4, _SEARCH_CHARS * len(searches))
    if len(pages) > _SKIMMED_PAGES:
        page_room = min(page_room, _SKIMMING_CHARS)
    page_room = max(150 * len(pages), page_room - sum(len(line) + _FRAME_CHARS for line in headings.values()))
    needs = [room_needed(page, results[i].part) for i, page in pages.items()]
    queries = [None if results[i].part.is_exact else results[i].query for i in pages]
    shares = shares_of(list(zip(pages.values(), queries, strict=True)), needs, page_room)
    views: dict[int, View] = {}
    for (i, page), chars in zip(pages.items(), shares, strict=True):
        beside = [span for j, other in views.items() if pages[j].url == page.url for span in other.spans]
        earlier = [*seen.get(page.url, ()), *beside]
        views[i] = view(page, headings[i], results[i].part, results[i].query, earlier, chars)

    search_room = room - sum(len(each.text) for each in views.values())
    listed: set[str] = set()
    for i in searches:
        has_abstracts = any(hit.is_abstract for hit in results[i].outcome.documents)
        most = _ABSTRACTS_CHARS if has_abstracts else min(_SEARCH_CHARS, _SEARCHES_CHARS // len(searches))
        views[i] = View(_listing(results[i], min(most, search_room // len(searches)), listed, note_undated))
    return [_with_status(result, views.get(i, View(""))) for i, result in enumerate(results)]


def _holds(result: Shown, *, snippets: bool) -> bool:
    return bool(result.outcome.documents) and result.outcome.documents[0].is_snippet == snippets


def _with_status(result: Shown, body: View) -> View:
    outcome = result.outcome
    status = outcome.failure.message if outcome.failure else outcome.text
    # A table's own words may stand in a working, or in the reason why there is none.
    status = fence(status) if outcome.quotes_a_table else status
    status = prompts.render("observations.failed", why=status) if outcome.failure else status
    text = "\n".join(filter(None, (result.remark, status, body.text)))
    return View(text or prompts.render("observations.no_results"), body.spans)


def _listing(result: Shown, chars: int, listed: set[str], note_undated: bool) -> str:
    found = result.outcome.documents
    new = [hit for hit in found if hit.url + hit.text not in listed][: max(3, chars // _LEAST_HIT_CHARS)]
    if not new:
        return prompts.render("observations.same_results")
    # A hit that another query showed keeps its rank here, by its address alone.
    hits = found[: found.index(new[-1]) + 1]
    headings = [
        heading(hit, note_undated=note_undated)
        if hit in new
        else prompts.render("observations.shown_above", url=hit.url)
        for hit in hits
    ]
    listed.update(hit.url + hit.text for hit in new)
    each = max(_LEAST_SNIPPET_CHARS, (chars - sum(map(len, headings))) // len(new))
    return fence(
        "\n".join(
            f"{line}\n{_snippet(hit, result.query, each)}" if hit in new else line
            for line, hit in zip(headings, hits, strict=True)
        )
    )


def _snippet(hit: Document, query: str, chars: int) -> str:
    return one_line(hit.text if len(hit.text) <= chars else digest(hit, query, chars))
