"""An answer that code assembles when no model does: the best passages, quoted and linked."""

import re

from agent.annotations.text import CheckedText, joined
from agent.llm.endpoint import configured_providers
from agent.llm.providers import NO_PROVIDER
from agent.research.context import Run
from agent.research.finish.absence import nothing_found, unseen_designations
from agent.research.finish.answer import Answer
from agent.research.tool_calls import retrieve
from agent.research.untrusted import over
from agent.schema.result import Claim
from agent.schema.result import Passage as Quoted
from tools.text.links import source_link
from tools.text.passages import Passage, best_passages
from tools.text.plaintext import escape_markdown, one_line
from tools.text.reprints import is_reprint
from tools.text.tables import cells_of, tables_of
from tools.text.words import terms
from tools.types import Document
from tools.urls import canonical

_CHOOSE_A_MODEL = "For a written answer, choose a model provider."
ADD_A_MODEL = "For a written answer, set a model key such as `DEEPSEEK_API_KEY` in `.env`."

_PAGES = 5
_EXTRACTS = 5
_EXTRACTS_A_SOURCE = 2
_QUERY_CHARS = 380
# A passage that scores less than this share of the best one only has a word in common with the question.
_LEAST_OF_BEST = 0.35
_POINTS_BACK = re.compile(
    r"^(?:and|also|but|what about|how about)\b|\b(?:it|its|they|them|their|he|him|his|she|her|those|these)\b"
    r"|\b(?:this|that|there)\W*$|(?:^| )(?:यह|वह|इस|उस|इन|उन)(?:क[ाीेो]|में|से|े)?(?= |$)",
    re.IGNORECASE,
)


def how_to_get_a_model(run: Run) -> str:
    return _CHOOSE_A_MODEL if set(configured_providers(run.settings)) - {NO_PROVIDER} else ADD_A_MODEL


async def gather(run: Run) -> None:
    """Search and read as far as code can, doing only what has not been done."""
    hits = [document for document in run.evidence.documents if document.is_snippet]
    if not run.searches:
        # Not the hits that a follow-up carries from its last question.
        hits = [hit for outcome in await retrieve.search(run, [_query(run)]) for hit in outcome.documents]
        await retrieve.read(run, [hit.url for hit in hits][:_PAGES])
    elif not any(run.evidence.page(hit.url) for hit in hits):
        await retrieve.read(run, [hit.url for hit in hits][:_PAGES])


async def extracts(run: Run, why: str) -> Answer:
    passages = await over(run.evidence.documents, _choose, run.evidence.documents, _query(run))
    if not passages:
        return nothing_found(run)
    label = f"**Extracts from the sources, not a written answer.** {why}"
    return Answer("answered", "no_model", joined([label, *map(_quoted, passages)], "\n\n"))


def _quoted(passage: Passage) -> CheckedText:
    document = passage.document
    page, place = document.page_at(passage.start), document.place_at(passage.start)
    where = f", {escape_markdown(place)}" if place else ""
    line = f"{escape_markdown(_with_column_names(passage))} ({source_link(document)}{where})"
    claim = Claim(
        end=len(line),
        text=one_line(passage.text),
        verdict="supported",
        source_url=document.url,
        passage=passage.text,
        page=page,
        place=place,
        evidence=[Quoted(source_url=document.url, passage=passage.text, page=page, place=place)],
        reason="Quoted from the source.",
        score=1.0,
        from_snippet=document.is_snippet,
        independent_sources=1,
    )
    return joined(["> ", CheckedText(line, (claim,), (document.url,))])


def _with_column_names(passage: Passage) -> str:
    """A table's row means nothing without them."""
    text = passage.document.text
    for table in tables_of(text) if passage.text.startswith("|") else ():
        if table.rows < passage.start < table.end:
            names = cells_of(text[table.start : table.rows].partition("\n")[0])
            cells = zip(names, cells_of(passage.text), strict=False)
            row = "; ".join(f"{name}: {cell}" if name else cell for name, cell in cells if cell)
            return " — ".join(filter(None, (one_line(text[table.caption : table.start]), row)))
    return passage.text


def _query(run: Run) -> str:
    """The last question is added only if this one leans on it."""
    is_dependent = _POINTS_BACK.search(run.subject) or len(terms(run.subject)) < 2
    earlier = [exchange.question for exchange in run.job.history[-1:] if is_dependent]
    return " ".join([run.subject, *earlier])[:_QUERY_CHARS]


def _choose(documents: list[Document], query: str) -> list[Passage]:
    if unseen_designations(query, documents):
        return []
    # A snippet is cut off anywhere, so it is quoted only if its page was not read.
    read = {canonical(url) for page in documents if not page.is_snippet for url in (page.url, *page.aliases)}
    documents = [each for each in documents if not (each.is_snippet and canonical(each.url) in read)]
    chosen: list[Passage] = []
    passages = best_passages(documents, query, 8 * _EXTRACTS)
    for passage in passages:
        if passage.score < _LEAST_OF_BEST * passages[0].score:
            break
        from_source = sum(other.document.url == passage.document.url for other in chosen)
        if from_source < _EXTRACTS_A_SOURCE and not any(_repeats(passage, other) for other in chosen):
            chosen.append(passage)
    return chosen[:_EXTRACTS]


def _repeats(passage: Passage, other: Passage) -> bool:
    shorter, longer = sorted((one_line(passage.text), one_line(other.text)), key=len)
    return shorter.strip(". …") in longer or is_reprint(shorter, longer)
