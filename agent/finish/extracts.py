"""An answer that code assembles when no model does: the best passages, quoted and linked."""

from agent.effects import compute
from agent.finish.absence import nothing_found, unseen_designations
from agent.finish.answer import Answer
from agent.finish.links import source_link
from agent.plaintext import escape_markdown, one_line
from agent.result import Claim
from agent.run import Run
from agent.toolbox import retrieve
from tools.passages import Passage, best_passages
from tools.reprints import is_reprint
from tools.types import Document

ADD_A_MODEL = "For a written answer, set a model key such as `DEEPSEEK_API_KEY` in `.env`."

_PAGES = 5
_EXTRACTS = 5
_EXTRACTS_A_SOURCE = 2
_QUERY_CHARS = 380


async def gather(run: Run) -> None:
    """Search and read as far as code can, doing only what has not been done."""
    if not run.searches:
        await retrieve.search(run, [_query(run)])
    hits = [document for document in run.evidence.documents if document.is_snippet]
    if not any(run.evidence.page(hit.url) for hit in hits):
        await retrieve.read(run, [hit.url for hit in hits][:_PAGES])


async def extracts(run: Run, why: str) -> Answer:
    passages = await compute(_choose, run.evidence.documents, _query(run))
    if not passages:
        return nothing_found(run)
    quotes = [f"> {escape_markdown(passage.text)} ({source_link(passage.document)})" for passage in passages]
    claims = [
        Claim(
            text=one_line(passage.text),
            verdict="supported",
            source_url=passage.document.url,
            passage=passage.text,
            page=passage.document.page_at(passage.start),
            reason="Quoted from the source.",
            score=1.0,
            from_snippet=passage.document.is_snippet,
            independent_sources=1,
        )
        for passage in passages
    ]
    report = "\n\n".join([f"**Extracts from the sources, not a written answer.** {why}", *quotes])
    return Answer(
        "answered", "no_model", report, claims, list(dict.fromkeys(p.document.url for p in passages))
    )


def _query(run: Run) -> str:
    earlier = [exchange.question for exchange in run.job.history[-1:]]
    return " ".join([run.subject, *earlier])[:_QUERY_CHARS]


def _choose(documents: list[Document], query: str) -> list[Passage]:
    if unseen_designations(query, documents):
        return []
    chosen: list[Passage] = []
    for passage in best_passages(documents, query, 8 * _EXTRACTS):
        from_source = sum(other.document.url == passage.document.url for other in chosen)
        if from_source < _EXTRACTS_A_SOURCE and not any(_repeats(passage, other) for other in chosen):
            chosen.append(passage)
    return chosen[:_EXTRACTS]


def _repeats(passage: Passage, other: Passage) -> bool:
    shorter, longer = sorted((one_line(passage.text), one_line(other.text)), key=len)
    return shorter.strip(". …") in longer or is_reprint(shorter, longer)
