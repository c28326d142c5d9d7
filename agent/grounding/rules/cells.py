"""A claim that names a table's row and column, held against the cell where they cross."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import regex

from agent.grounding.cases import Problem
from agent.grounding.rules.assertion import Assertion
from agent.grounding.rules.same_words import Match
from agent.grounding.sources.source import Sentence, Source
from agent.grounding.values.figures import Figure, figures
from agent.grounding.values.number_words import SCALES, UNITS
from agent.grounding.values.readings import scale_in, scaled, unit_in
from agent.grounding.values.rounding import says
from agent.grounding.values.wording import Wording
from tools.text.negation import NEGATION
from tools.text.words import stem, terms, words

_ROWS = 12
_UNIT_WORDS = frozenset(stem(word) for word in (*UNITS, *SCALES, "m", "k", "000", "000s"))
_NEGATIVE = regex.compile(r"[$€£₹]?\([^()]*\d[^()]*\)%?")
# These carry meaning that no header gives, though they are too common to be terms.
_COMPARES = regex.compile(r"(?i)\b(?:more|most|than|over|up|will|would|could|should|if|by|after|all)\b")


class _Question(NamedTuple):
    """One figure of a claim, with the words that say which cell it comes from."""

    figure: Figure
    labels: frozenset[str]


def in_table(assertion: Assertion, source: Source) -> Match | None:
    questions = list(_questions(assertion))
    answers = [_answer(question, source) for question in questions]
    if conflict := next((each for each in answers if each and each.conflict), None):
        return conflict
    filled = sum(bool(words(cell)) for _, cell in assertion.statement.cells[1:])
    is_whole = len(questions) == filled if assertion.statement.cells else True
    is_plain = not NEGATION.search(assertion.text) and not _COMPARES.search(assertion.prose)
    return answers[0] if answers and all(answers) and is_whole and is_plain else None


def _questions(assertion: Assertion) -> Iterator[_Question]:
    if cells := assertion.statement.cells:
        for header, cell in cells[1:]:
            wording = Wording(cell, assertion.language)
            if len(wording.figures) == 1 and not words(wording.prose):
                figure, scale = wording.figures[0], scale_in(header)
                figure = scaled(figure, scale) if scale and figure.scale == 1 else figure
                figure = (
                    figure if figure.unit.measures else replace(figure, unit=unit_in(header) or figure.unit)
                )
                yield _Question(figure, _label(f"{cells[0][1]} {header}"))
    elif len(assertion.amounts) == 1 and not NEGATION.search(assertion.text):
        # With two amounts, the words would not say which belongs to which cell.
        figure = assertion.amounts[0]
        yield _Question(figure, _label(f"{assertion.text[: figure.start]} {assertion.text[figure.end :]}"))


def _answer(question: _Question, source: Source) -> Match | None:
    crossings = [
        (row, column)
        for row in source.search(question.labels, _ROWS)
        if row.table_header and _label(row.cells[0]) and _label(row.cells[0]) <= question.labels
        for column, header in enumerate(row.table_header.cells[: len(row.cells)])
        if column
        and _label(header)
        and _label(header) <= question.labels
        and _explains(row, column, question)
    ]
    # Several rows of one label are told apart by something that the claim leaves out.
    if len({row.cells[column] for row, column in crossings}) != 1:
        return None
    row, column = crossings[0]
    if (stated := _cell_value(row, column)) is None:
        return None
    claimed = question.figure
    if says(claimed, stated):
        # The words of a unit are no part of a label, so the table itself has to give the claim's.
        has_unit = claimed.unit.measures in ("", stated.unit.measures, stated.table_unit.measures) or any(
            UNITS.get(word) == claimed.unit for each in row.with_surroundings for word in each.words
        )
        return Match(row.excerpt) if has_unit and (claimed.value < 0) == (stated.value < 0) else None
    is_comparable = claimed.unit.measures in (stated.unit.measures, "") or not stated.unit.measures
    # The bare number may be meant in the table's own unit, or without its sign.
    bare = replace(stated, value=abs(stated.value) / stated.scale, scale=1)
    if not is_comparable or claimed.hedge or says(claimed, bare) or says(claimed, stated.unsigned):
        return None
    reason = f"the source's table says {row.cells[column]}, not {claimed.text}"
    return Match(row.excerpt, Problem(reason, claimed.text, row.excerpt), row.cells[column])


def _explains(row: Sentence, column: int, question: _Question) -> bool:
    """Whether the table, with its caption and title, has every word of the claim."""
    assert row.table_header
    around = [*row.table_header.caption, row.heading, row.source.title]
    known = {*terms(f"{row.table_header.cells[0]} {row.table_header.cells[column]}"), *terms(row.cells[0])}
    known.update(term for cell in row.cells if not figures(cell) for term in terms(cell))
    # A year must be the cell's own: a caption may name several.
    known.update(
        term
        for each in around
        if each
        for term in each.terms
        if not term.isdecimal() or not any(word.isdecimal() for word in row.table_header.words)
    )
    return question.labels <= known


def _cell_value(row: Sentence, column: int) -> Figure | None:
    found = [each for each in row.figures if row.column_at(each.start) == column]
    if len(found) != 1:
        return None
    figure, scale = row.in_its_unit(found[0])
    figure = (
        scaled(figure, scale) if scale and figure.scale == 1 and figure.unit.measures != "percent" else figure
    )
    return replace(figure, value=-abs(figure.value)) if _NEGATIVE.fullmatch(row.cells[column]) else figure


def _label(text: str) -> frozenset[str]:
    return frozenset(terms(text)) - _UNIT_WORDS
