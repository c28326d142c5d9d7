"""How retrieved text is shown to a model: fenced, labelled, and shrinkable."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from agent.offload import compute, isolated
from tools.scholar.labels import labels
from tools.text.links import find_links
from tools.text.passages import best_passages, digests
from tools.text.plaintext import one_line
from tools.types import Document
from tools.urls import canonical

PAGE_CHARS = 3000

_BRIEF_CHARS = 400_000
_WORK_SECONDS = 120
_T = TypeVar("_T")

_FENCE_MARK = re.compile(r"<(?=\s*/?\s*untrusted)", re.IGNORECASE)
# The first line says which source it is, and survives any shrinking.
_BLOCK = re.compile(r"(<untrusted>\n[^\n]*)(.*?)(\n</untrusted>)", re.DOTALL)


async def over(documents: Iterable[Document], work: Callable[..., _T], /, *args: Any, **kwargs: Any) -> _T:
    """Work whose cost grows with these documents. Long ones go to a process, and hold up nobody else."""
    if sum(len(document.text) for document in documents) < _BRIEF_CHARS:
        return await compute(work, *args, **kwargs)
    return await isolated(work, *args, seconds=_WORK_SECONDS, **kwargs)


def fence(text: str) -> str:
    return f"<untrusted>\n{_FENCE_MARK.sub('‹', text)}\n</untrusted>"


def heading(document: Document, *, note_undated: bool = False) -> str:
    when = str(document.published) if document.published else "undated" if note_undated else ""
    kind = "" if document.kind == "unknown" else document.kind
    publisher = (
        document.publisher[:40] if document.is_snippet and document.publisher not in document.url else ""
    )
    return one_line(
        " | ".join(
            filter(None, (document.url, document.title[:80], publisher, kind, when, *labels(document)))
        )
    )


def shrink(text: str, share: float) -> str:
    """Keep that share of each fenced block."""
    return _BLOCK.sub(lambda block: block[1] + block[2][: int(len(block[2]) * share)] + block[3], text)


def source_digests(documents: Sequence[Document], query: str, total_chars: int) -> str:
    """The parts of the most relevant documents that bear on the query. Those that it cites come first."""
    pages = {document.url for document in documents if not document.is_snippet}
    cited = {canonical(link.url) for link in find_links(query, {}) if link.url}
    ranked = [
        document
        for document in documents
        if cited.intersection(map(canonical, (document.url, *document.aliases)))
        and not (document.is_snippet and document.url in pages)
    ]
    ranked += [passage.document for passage in best_passages(documents, query, 40)] or list(documents)
    chosen = list({id(document): document for document in ranked}.values())[: max(2, total_chars // 700)]
    each = max(PAGE_CHARS, total_chars // len(chosen)) if chosen else 0
    texts = digests([(document, query) for document in chosen], total_chars, each)
    return "\n".join(
        fence(f"{heading(document)}\n{text}") for document, text in zip(chosen, texts, strict=True)
    )
