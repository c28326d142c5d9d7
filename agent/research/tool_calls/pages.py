"""A document as the model reads it: whole if it fits, or else the part that was asked for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import prompts
from agent.research.untrusted import fence
from tools.reading.parsed import numbered
from tools.text.excerpts import (
    Excerpt,
    Span,
    around,
    excerpt_of,
    matches,
    merged,
    named_spans,
    outline_of,
    stretch,
    whole_from,
)
from tools.text.passages import best_excerpt
from tools.text.plaintext import one_line
from tools.types import Document

# Of a document that does not fit, more passages than this only bury the good ones.
_PASSAGES_CHARS = 12_000
# With less room than this, all of it goes to the text.
_ROOMY_CHARS = 2_500
_OUTLINE_SHARE, _LINKS_SHARE = 0.15, 0.12
_MAX_MATCHES = 10_000
# A gap this short is a line end, or a table's rule.
_NO_GAP_CHARS = 40
_PAGES_IN_FOCUS = re.compile(r"(?:pages?|slides?|pp?\.) ?([\d, –-]+)", re.IGNORECASE)


@dataclass(frozen=True)
class Part:
    """Which part of a document a call asks for. All empty is the document as a whole."""

    focus: str = ""
    find: str = ""
    pages: str = ""
    offset: int | None = None

    @classmethod
    def of(cls, arguments: Mapping[str, str]) -> "Part":
        focus, pages = arguments.get("focus", ""), arguments.get("pages", "")
        if named := _PAGES_IN_FOCUS.fullmatch(focus):
            focus, pages = "", pages or named[1]
        offset = re.match(r"\d{1,12}", arguments.get("offset", "").replace(",", ""))
        find = arguments.get("find", "").strip('"“”')
        return cls(focus.casefold(), find, pages, int(offset[0]) if offset else None)

    @property
    def is_exact(self) -> bool:
        return bool(self.find or self.pages or self.offset is not None)


@dataclass(frozen=True)
class View:
    text: str
    spans: tuple[Span, ...] = ()


def room_needed(document: Document, part: Part) -> int:
    """For all of the part, with its labels and links."""
    length = sum(end - start for start, end in _asked(document, part))
    labels = 30 * min(len(document.page_starts) or len(document.places), 20 + length // 500)
    return (
        length
        + labels
        + 400 * part.is_exact
        + min(length // 6, sum(len(link.url) + 40 for link in document.links))
    )


def view(document: Document, heading: str, part: Part, query: str, seen: Sequence[Span], chars: int) -> View:
    """`seen` is what the model has been shown of it before."""
    if not (asked := _asked(document, part)):
        return View(prompts.render("observations.no_such_part", size=_size(document)))
    is_roomy, outline = chars >= _ROOMY_CHARS, ""
    for_text = chars - int(chars * _LINKS_SHARE) * bool(document.links)
    if part.find:
        excerpt, status = _found(document, part.find, asked, for_text)
    elif part.is_exact or (len(document.text) <= chars and len(_whole(document).text) <= chars):
        excerpt = stretch(document, asked, for_text) if part.is_exact else _whole(document)
        end = excerpt.spans[-1][1]
        status = prompts.render("observations.continues", offset=end) if end < asked[-1][1] else ""
    else:
        outline = _outline(document, int(chars * _OUTLINE_SHARE)) if is_roomy and not seen else ""
        excerpt, status = best_excerpt(document, query, min(_PASSAGES_CHARS, for_text - len(outline))), ""
    links = _links(
        document, excerpt.spans, min(chars - len(outline) - len(excerpt.text), max(1500, chars // 8))
    )
    # Many pages that share a turn have no room for the same warning each.
    warnings = " ".join(document.warnings) if not seen else ""
    body = fence("\n".join(filter(None, (heading, warnings, outline, excerpt.text, links))))
    progress = _progress(document, [*seen, *excerpt.spans], in_detail=is_roomy)
    return View("\n".join(filter(None, (body, status, progress))), excerpt.spans)


def unread(document: Document, seen: Sequence[Span]) -> list[Span]:
    edges = [0, *(edge for span in merged(seen) for edge in span), len(document.text)]
    return [
        (start, end)
        for start, end in zip(edges[::2], edges[1::2], strict=True)
        if end - start > _NO_GAP_CHARS
    ]


def _whole(document: Document) -> Excerpt:
    return excerpt_of(document, [(0, len(document.text))])


def _asked(document: Document, part: Part) -> list[Span]:
    spans = named_spans(document, part.pages) if part.pages else [(0, len(document.text))]
    # Small models fill in every argument, and ask a web page for its page 1.
    if not spans and part.pages == "1":
        spans = [(0, len(document.text))]
    offset = part.offset or 0
    return [(max(start, whole_from(document.text, offset)), end) for start, end in spans if end > offset]


def _found(document: Document, words: str, asked: list[Span], chars: int) -> tuple[Excerpt, str]:
    found = list(islice(matches(document, words, asked), _MAX_MATCHES))
    lines: list[str] = []
    spans: list[Span] = []
    header = ""
    status = prompts.render(
        "observations.matches", count=f"{len(found):,}{'+' * (len(found) == _MAX_MATCHES)}"
    )
    for match in found:
        if spans and match[1] <= spans[-1][1]:
            continue
        start, end = around(document.text, match)
        line = f"[{_where(document, start, with_offset=True)}] {document.text[start:end]}"
        if (above := _header_above(document.text, start)) not in (header, ""):
            header, line = above, f"{above}\n{line}"
        chars -= len(line) + 1
        if chars < 0 and lines:
            status += " " + prompts.render("observations.more_matches", offset=match[0])
            break
        lines.append(line)
        spans.append((start, end))
    return Excerpt("\n".join(lines), tuple(spans)), status


def _header_above(text: str, row: int) -> str:
    rule = text.rfind("\n| --- |", 0, row) if text.startswith("|", row) else -1
    return text[text.rfind("\n", 0, rule) + 1 : rule] if rule >= 0 else ""


def _where(document: Document, offset: int, *, with_offset: bool = False) -> str:
    place = document.place_at(offset)
    return (
        place
        if place and document.page_starts and not with_offset
        else ", ".join(filter(None, (place, f"offset {offset}")))
    )


def _outline(document: Document, chars: int) -> str:
    entries = [
        f"{one_line(entry.label)[:70]} [{_where(document, entry.start)}]"
        for entry in outline_of(document)[:2000]
    ]
    # Thinned evenly, so that it still reaches the end.
    step = 1 + sum(len(entry) + 2 for entry in entries) // max(1, chars)
    return (
        prompts.render("observations.outline", entries="; ".join(entries[::step])[:chars]) if entries else ""
    )


def _links(document: Document, spans: Sequence[Span], chars: int) -> str:
    """Those to other sites come first, as they are the likelier to be the source of a claim."""
    home = document.url.split("/")[2:3]
    inside = {
        link.url: link for link in reversed(document.links) if any(a <= link.start < b for a, b in spans)
    }
    lines = []
    chars -= len(prompts.render("observations.links", links=""))
    for link in sorted(inside.values(), key=lambda link: (link.url.split("/")[2:3] == home, link.start)):
        if len(line := f"{link.label[:50]}: {one_line(link.url)}") < chars:
            chars -= len(line) + 1
            lines.append(line)
    return prompts.render("observations.links", links="\n".join(lines)) if lines else ""


def _size(document: Document) -> str:
    pages = len(document.page_starts)
    return f"{len(document.text):,} characters" + f" on {pages:,} pages" * (pages > 1)


def _progress(document: Document, seen: Sequence[Span], *, in_detail: bool) -> str:
    if not (gaps := unread(document, seen)):
        return prompts.render("observations.all_read")
    share = f"{max(0.01, min(0.99, sum(end - start for start, end in gaps) / len(document.text))):.0%}"
    if not in_detail:
        return prompts.render("observations.partly_read", size=_size(document), share=share)
    if document.page_starts:
        pages = {
            page
            for a, b in gaps
            for page in range(document.page_at(a + 2) or 1, (document.page_at(b - 2) or 1) + 1)
        }
        where = f"all or part of {numbered('page', pages)}"
    else:
        longest = sorted(sorted(gaps, key=lambda gap: gap[0] - gap[1])[:5])
        where = (
            "offsets "
            + ", ".join(f"{start}–{end}" for start, end in longest)
            + " and shorter gaps" * (len(gaps) > 5)
        )
    return prompts.render("observations.unread", size=_size(document), share=share, where=where)
