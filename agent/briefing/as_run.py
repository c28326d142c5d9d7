"""A briefing as one run of its reader's, with evidence, downloads and follow-ups like any answer."""

import uuid
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime

from agent.annotations.fields import as_fields, text_of
from agent.annotations.text import CheckedText, joined
from agent.briefing.layout import claim_markdown, lead_text, title_of
from agent.briefing.shapes import STOP_REASON, Briefing, TopicReport
from agent.llm.providers import NO_PROVIDER
from agent.research.modes import MODES
from agent.schema.evidence import Evidence
from agent.schema.result import Claim, DocumentInfo, Result, TextField, Usage
from agent.store.earlier_results import with_annotations
from agent.store.runs import Record
from tools.text.plaintext import escape_markdown


def as_run(briefing: Briefing, stored: Mapping[str, Evidence]) -> Record:
    """`stored` holds the evidence of those topics whose runs are still kept, by the run's id."""
    topics = [topic for topic in briefing.topics if not topic.has_failed]
    results = [topic.result for topic in topics]
    texts: dict[TextField, CheckedText] = {"report": _lead(briefing)}
    if topics:
        texts["research_report"] = joined(map(_in_full, topics), "\n\n")
    documents: dict[str, DocumentInfo] = {}
    for info in (info for result in results for info in result.documents):
        if info.url not in documents or info.state == "cited":
            documents[info.url] = info
    pages = {(held.url, held.sha256): held for each in stored.values() for held in each.documents}
    result = Result(
        id=str(uuid.uuid4()),
        mode="ask",
        question=title_of(briefing),
        provider=results[0].provider if results else NO_PROVIDER,
        model=results[0].model if results else None,
        status="answered",
        stop_reason=STOP_REASON,
        sources=list(dict.fromkeys(url for result in results for url in result.sources)),
        documents=list(documents.values()),
        usage=Usage(cost_usd=briefing.cost_usd, seconds=sum(result.usage.seconds for result in results)),
        created_at=datetime.now(UTC),
        warnings=[
            *briefing.warnings,
            *(f"{each.title}: {text}" for each in topics for text in each.result.warnings),
        ],
    )
    evidence = Evidence(
        # A follow-up carries the last pages, so those that are cited go last.
        documents=sorted(pages.values(), key=lambda held: held.url in result.sources),
        calculations=[each for evidence in stored.values() for each in evidence.calculations],
        failures={url: why for evidence in stored.values() for url, why in evidence.failures.items()},
    )
    return Record(result=result.model_copy(update=as_fields(texts, with_answer=False)), evidence=evidence)


def _lead(briefing: Briefing) -> CheckedText:
    """What changed. Each piece of news is a claim here too, with the evidence that it has in its topic."""
    text, position = lead_text(briefing), 0
    placed: list[Claim] = []
    for changes in filter(None, (topic.changes for topic in briefing.topics)):
        for claim in (*changes.new, *(change.new for change in changes.changed)):
            written = claim_markdown(claim)
            if (start := text.find(written, position)) >= 0:
                position = start + len(written)
                # The lead names the sources that differ in its own words.
                unset: dict[str, object] = {"fault": None, "added": None, "disagreements": []}
                placed.append(claim.model_copy(update={"start": start, "end": position, **unset}))
    return CheckedText(text, tuple(placed))


def _in_full(topic: TopicReport) -> CheckedText:
    result = with_annotations(topic.result)
    checked = text_of(result, "research_report" if result.research_report else "report")
    if MODES[result.mode].is_framed and checked.text.startswith("# "):
        # The report's own title gives way to the topic's.
        checked = checked[checked.text.find("\n") :].stripped()
    return joined([f"## {escape_markdown(topic.title)}", replace(checked, revisions=())], "\n\n")
