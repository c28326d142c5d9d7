"""What `public/desk/` shows of a result. All of it is plain text, but for the addresses of web pages."""

from collections import Counter
from functools import cache
from importlib.util import find_spec
from urllib.parse import urlsplit

from agent.annotations.clean import wording
from agent.annotations.fields import distinct, text_of
from agent.briefing.shapes import is_briefing
from agent.export.formats import FORMATS, TABLE_FORMATS
from agent.export.reading import CHECKED_BY, VERDICT_WORDS, footer, plain_words, repairs
from agent.export.receipts import own_document_name, passage_url
from agent.export.shared import share_notice
from agent.export.views import open_flags_warning
from agent.frontends.chat.desk_text import Drawing, Json, with_raised_footnotes
from agent.frontends.chat.tables import add_to_tables
from agent.schema.evidence import ORIGINAL_URL
from agent.schema.result import CONFIRMED, Claim, DocumentInfo, Passage, Result
from agent.store.earlier_results import with_annotations
from tools.scholar.labels import byline
from tools.text.plaintext import counted, one_line, printable
from tools.types import OWN_DOCUMENT_SCHEME
from tools.urls import canonical

_FORMAT_NAMES = {"md": "Markdown", "docx": "Word", "json": "JSON bundle", "bib": "BibTeX"}
_TALLY_WORDS = {
    "flagged": "flagged",
    "doubted": "not confirmed",
    "unchecked": "unchecked",
    "confirmed": "supported",
    "dismissed": "dismissed",
}


def desk_view(result: Result) -> Json:
    result, drawing = with_annotations(result), Drawing()
    documents = {canonical(document.url): document for document in result.documents}
    blocks = _blocks(result, drawing)
    add_to_tables(blocks, result)
    claims = [_claim(claim, result, documents, drawing) for claim in result.claims]
    counts = Counter(map(state_of, distinct(result.claims)))
    return {
        "id": result.id,
        "version": result.version,
        "tally": [
            {"state": state, "text": f"{counts[state]} {word}"}
            for state, word in _TALLY_WORDS.items()
            if counts[state]
        ],
        "warnings": list(map(one_line, result.warnings)),
        "blocks": blocks,
        "claims": claims,
        "sources": [
            {"number": number, **_source(documents[key].url if key in documents else key, documents)}
            for key, number in drawing.numbers.items()
        ],
        "changes": _changes(result),
        "revisions": [
            {
                "claim": each.claim_id,
                "by": each.by,
                "before": _as_read(each.before),
                "after": _as_read(each.after),
                "reason": one_line(each.reason),
            }
            for each in result.revisions
        ],
        "downloads": [
            {
                "label": _FORMAT_NAMES.get(name, name.upper()),
                "format": name,
                "url": f"/download/{result.id}.{name}",
            }
            for name in _formats()
            # A bundle answers for every sentence, and a briefing has lines of its own among its topics'.
            if not (name == "json" and is_briefing(result))
            if result.sources or name not in ("bib", "ris")
        ],
        "open_flags": open_flags_warning(result),
        "share_notice": share_notice(result),
        "footer": footer(result),
    }


def passages_of(claim: Claim) -> list[Passage]:
    """What a claim rests on, or else the page that it cites; then the sources that disagree."""
    own = claim.evidence
    if claim.source_url and not own:
        own = [Passage(source_url=claim.source_url, passage=claim.passage or "", page=claim.page)]
    return [
        *own,
        *(Passage(source_url=each.source_url, passage=each.passage) for each in claim.disagreements),
    ]


def _blocks(result: Result, drawing: Drawing) -> list[Json]:
    def part(title: str) -> list[Json]:
        return [{"tag": "hr"}, {"tag": "h2", "pieces": [{"text": title}]}]

    article = drawing.blocks(text_of(result, "hindi_article"))
    report = drawing.blocks(text_of(result, "report"))
    if len(article) > 1 and article[0]["tag"] == "p":
        article[0]["tag"] = "h1"
    if article:
        return [*article, *part("Research findings"), *report]
    if result.research_report and result.research_report != result.report:
        return [*report, *part("Full report"), *drawing.blocks(text_of(result, "research_report"))]
    return report


def state_of(claim: Claim) -> str:
    if claim.dismissed:
        return "dismissed"
    if claim.is_flagged:
        return "flagged"
    if claim.verdict in CONFIRMED:
        return "confirmed"
    return "doubted" if claim.verdict == "weak" else claim.verdict


def _claim(claim: Claim, result: Result, documents: dict[str, DocumentInfo], drawing: Drawing) -> Json:
    passages = passages_of(claim)
    figures = [None] * (len(passages) - len(claim.disagreements)) + [
        one_line(each.figure) for each in claim.disagreements
    ]
    backing = (
        counted(claim.independent_sources, "independent source") if claim.independent_sources > 1 else ""
    )
    return {
        "id": claim.id,
        "state": state_of(claim),
        "verdict": claim.verdict,
        "label": VERDICT_WORDS[claim.verdict],
        "text": one_line(claim.text),
        "fault": plain_words(text_of(result, claim.field).text[slice(*claim.fault)]) if claim.fault else None,
        "wording": wording(result, claim),
        "reason": one_line(claim.reason),
        "suggestion": _as_read(claim.suggestion) if claim.suggestion else None,
        # Unlike `text` it has its citations, as the suggestion has, so that they do not show as a change.
        "replaces": _as_read(wording(result, claim)) if claim.suggestion else None,
        "dismissed": claim.dismissed,
        "decision": claim.decision,
        "notes": " ".join(
            [*claim.notes, backing and f"{backing} say this.", CHECKED_BY[claim.checked_by]]
        ).strip(),
        "passages": [
            _source(each.source_url, documents)
            | {
                "number": drawing.number_of(each.source_url),
                "url": passage_url(each.source_url, each.passage, each.page, is_snippet=claim.from_snippet),
                "passage": printable(each.passage),
                "page": each.page,
                "place": each.place or (each.page and f"page {each.page}"),
                "is_snippet": claim.from_snippet and not number,
                "other_figure": figure,
            }
            for number, (each, figure) in enumerate(zip(passages, figures, strict=True))
        ],
    }


def _as_read(markdown: str) -> str:
    return with_raised_footnotes(plain_words(markdown))


def _source(url: str, documents: dict[str, DocumentInfo]) -> Json:
    if url.startswith(OWN_DOCUMENT_SCHEME):
        name = "The original article" if url == ORIGINAL_URL else own_document_name(url)
        return {"title": name, "url": None, "details": ["your document"], "is_retracted": False}
    known, address = documents.get(canonical(url)), passage_url(url, None)
    details = [
        address and urlsplit(address).hostname,
        known and known.kind != "unknown" and known.kind,
        byline(known),
        known and known.is_preprint and "preprint",
        known and known.archived_on and f"archived copy of {known.archived_on}",
        (known.published.isoformat() if known.published else "undated")
        if known and known.state != "failed"
        else "not read",
    ]
    return {
        "title": one_line((known and known.title) or url),
        "url": address,
        "details": list(filter(None, details)),
        "is_retracted": bool(known and known.retracted),
    }


def _changes(result: Result) -> str:
    edits = sum(each.by == "editor" for each in result.revisions)
    return " ".join([repairs(result), f"You made {counted(edits, 'change')}." * bool(edits)]).strip()


@cache
def _formats() -> list[str]:
    return [name for name in FORMATS if name not in TABLE_FORMATS and (name != "pdf" or find_spec("typst"))]
