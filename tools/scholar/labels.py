"""A paper in a few words, for source lists and for the model."""

from collections.abc import Sequence
from typing import Protocol

from tools.types import Document


class Described(Protocol):
    @property
    def authors(self) -> Sequence[str]: ...
    @property
    def year(self) -> int | None: ...
    @property
    def doi(self) -> str | None: ...


def byline(paper: Described | None) -> str:
    """Such as "A. Author et al., 2019, doi:10.1000/abc", as plain text. Empty if nothing is known."""
    if paper is None:
        return ""
    return ", ".join(
        filter(None, (_names(paper.authors), str(paper.year or ""), paper.doi and f"doi:{paper.doi}"))
    )


def labels(document: Document) -> list[str]:
    """What a model should know of a source before it cites it."""
    found = [f"archived capture of {document.archived_on}" if document.archived_on else ""]
    if paper := document.paper:
        found += [
            "RETRACTED" if paper.retracted else "",
            "preprint" if paper.is_preprint else "",
            _names(paper.authors)[:60],
            "" if document.published else str(paper.year or ""),
            "abstract only" if document.is_abstract else "",
            f"full text: {paper.full_text_url}" if paper.full_text_url and document.is_snippet else "",
        ]
    return list(filter(None, found))


def _names(authors: Sequence[str]) -> str:
    first = [" ".join(reversed(name.split(", ", 1))) for name in authors[:2]]
    return f"{first[0]} et al." if len(authors) > 2 else " and ".join(first)
