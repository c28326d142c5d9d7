"""How retrieved text is shown to a model: fenced, labelled, and shrinkable."""

import re
from collections.abc import Sequence

from agent.plaintext import one_line
from tools.passages import best_passages, digests
from tools.types import Document

PAGE_CHARS = 3000

_FENCE_MARK = re.compile(r"<(?=\s*/?\s*untrusted)", re.IGNORECASE)
# The first line says which source it is, and survives any shrinking.
_BLOCK = re.compile(r"(<untrusted>\n[^\n]*)(.*?)(\n</untrusted>)", re.DOTALL)


def fence(text: str) -> str:
    return f"<untrusted>\n{_FENCE_MARK.sub('‹', text)}\n</untrusted>"


def heading(document: Document, *, note_undated: bool = False) -> str:
    when = str(document.published) if document.published else "undated" if note_undated else ""
    kind = "" if document.kind == "unknown" else document.kind
    publisher = (
        document.publisher[:40] if document.is_snippet and document.publisher not in document.url else ""
    )
    return one_line(" | ".join(filter(None, (document.url, document.title[:80], publisher, kind, when))))


def shrink(text: str, share: float) -> str:
    """Keep that share of each fenced block."""
    return _BLOCK.sub(lambda block: block[1] + block[2][: int(len(block[2]) * share)] + block[3], text)


def source_digests(documents: Sequence[Document], query: str, total_chars: int) -> str:
    """The parts of the most relevant documents that bear on the query."""
    ranked = [passage.document for passage in best_passages(documents, query, 40)] or list(documents)
    chosen = list({id(document): document for document in ranked}.values())[: max(2, total_chars // 700)]
    texts = digests([(document, query) for document in chosen], total_chars, PAGE_CHARS)
    return "\n".join(
        fence(f"{heading(document)}\n{text}") for document, text in zip(chosen, texts, strict=True)
    )
