"""What `public/elements/Evidence.jsx` shows. All of it is plain text, but for the addresses of web pages."""

from functools import cache
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from agent.events import counted
from agent.export.formats import FORMATS
from agent.export.reading import VERDICT_WORDS, flagged_first, footer
from agent.export.receipts import own_document_name, passage_url, receipt_url
from agent.plaintext import one_line, printable
from agent.result import FLAGGED, USEFUL, Claim, DocumentInfo, Result
from tools.types import OWN_DOCUMENT_SCHEME

_FORMAT_NAMES = {"md": "Markdown", "json": "JSON bundle"}


def evidence_view(result: Result, text: str) -> dict[str, Any]:
    documents = {document.url: document for document in result.documents}
    downloads = [
        {"label": _FORMAT_NAMES.get(name, name.upper()), "url": f"/download/{result.id}.{name}"}
        for name in (_formats() if result.status in USEFUL else ())
    ]
    return {
        "id": result.id,
        "footer": footer(result),
        "text": text,
        "flagged": sum(claim.verdict in FLAGGED for claim in result.claims),
        "open": result.mode == "check",
        "claims": [_claim(claim, documents) for claim in flagged_first(result.claims)],
        "downloads": downloads,
    }


@cache
def _formats() -> list[str]:
    return [name for name in FORMATS if name != "pdf" or find_spec("typst")]


def _claim(claim: Claim, documents: dict[str, DocumentInfo]) -> dict[str, Any]:
    source = None
    if claim.source_url:
        source = _source(claim.source_url, receipt_url(claim), documents)
        extras = [
            claim.page and f"page {claim.page}",
            claim.from_snippet and "search snippet, not the page itself",
            claim.independent_sources and counted(claim.independent_sources, "independent source"),
        ]
        source["details"] += filter(None, extras)
    disagreements = [
        {
            "figure": one_line(other.figure),
            "passage": printable(other.passage),
            "source": _source(other.source_url, passage_url(other.source_url, other.passage), documents),
        }
        for other in claim.disagreements
    ]
    return {
        "verdict": claim.verdict,
        "label": VERDICT_WORDS[claim.verdict],
        "text": one_line(claim.text),
        "reason": one_line(claim.reason),
        "passage": printable(claim.passage or ""),
        "source": source,
        "disagreements": disagreements,
    }


def _source(url: str, receipt: str | None, documents: dict[str, DocumentInfo]) -> dict[str, Any]:
    if url.startswith(OWN_DOCUMENT_SCHEME):
        return {"title": own_document_name(url), "url": None, "details": ["your document"]}
    known = documents.get(url) or DocumentInfo(url=url, state="failed")
    details = [
        receipt and urlsplit(receipt).hostname,
        known.kind if known.kind != "unknown" else "unclassified site",
        known.published.isoformat() if known.published else "undated",
    ]
    return {"title": one_line(known.title or url), "url": receipt, "details": list(filter(None, details))}
