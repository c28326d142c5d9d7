"""The report that a follow-up builds on."""

import re
from collections.abc import Sequence
from dataclasses import replace

import prompts
from agent.annotations.fields import text_of
from agent.research.context import Run
from agent.research.deep.layout import FIXED_HEADINGS, NOT_FOUND, Chapter, Part, cited_in, split
from tools.text.words import words

_ESCAPE = re.compile(r"\\(?=[^\w\s]|_)")


def earlier_sections(run: Run) -> list[Part]:
    """With the verdicts and the editor's changes that they had."""
    return [
        Part(_ESCAPE.sub("", title), heading, replace(body, sources=cited_in(body, run.evidence)))
        for title, heading, body in _parts(run)
        if title not in FIXED_HEADINGS
    ]


def earlier_section(run: Run, title: str) -> Part | None:
    return next((each for each in earlier_sections(run) if words(each.title) == words(title)), None)


def revision_note(run: Run, chapters: Sequence[Chapter]) -> list[str]:
    """What the model is told if an earlier report is being changed: "Redo the costs" names no subject."""
    if run.earlier is None or all(each.section.action == "write" for each in chapters):
        return []
    title = text_of(run.earlier, "report").text.partition("\n")[0].lstrip("# ")
    return [prompts.render("deep_notes.revises", title=title, question=run.earlier.question)]


def earlier_gaps(run: Run, chapters: Sequence[Chapter]) -> list[str]:
    """A section that is kept has no writer to say again what it left open."""
    bodies = [
        each.body.text for each in _parts(run) if each.title == NOT_FOUND and revision_note(run, chapters)
    ]
    return [line.removeprefix("- ") for body in bodies for line in body.splitlines() if line]


def _parts(run: Run) -> list[Part]:
    if run.earlier is None:
        return []
    report = text_of(run.earlier, "report")
    # The new run has no decision to undo.
    claims = tuple(each.model_copy(update={"decision": None}) for each in report.claims)
    return split(replace(report, claims=claims))[1]
