"""A quotation must be given to whoever the source says spoke it."""

from collections.abc import Sequence

import regex

from agent.grounding.inquiry import Inquiry, Problem
from agent.grounding.name_forms import is_same
from agent.grounding.names import Name
from agent.grounding.sources import Sentence, Source
from tools.words import terms, words

_SAYS = r"(?:said|says|told|wrote|added|explained|warned|argued|promised|insisted|declared|stated|noted)"
_SPEAKS_AFTER = regex.compile(rf"(?:, [^,“”\"]{{1,80}},)? (?:also |later |has |had )?{_SAYS}\b")
_SPEAKS_BEFORE = regex.compile(rf"(?r)(?:[”\"’],? {_SAYS}|\b[Aa]ccording to) (?:[\p{{L}}.]+ ){{0,3}}$")
# Only a person is written as `"...," said Name,`. A body may fairly be given its spokesperson's words.
_PERSON_BEFORE = regex.compile(rf"(?r)[”\"’],? {_SAYS} (?:\p{{Lu}}[\p{{L}}.]+ )?$")
_PRONOUN_SPEAKS = regex.compile(rf"(?i)\bs?he {_SAYS}\b")
_OPENING_WORDS = 5
_MOST_MENTIONS = 8


def check_speaker(inquiry: Inquiry) -> None:
    assertion = inquiry.assertion
    claimed = _speakers(assertion.text, assertion.names) if assertion.quotations else []
    if not claimed:
        return
    for quotation in assertion.quotations:
        opening = " ".join(words(quotation)[:_OPENING_WORDS])
        holding = [each for each in inquiry.closest if opening in " ".join(each.words)]
        around = [other for each in holding for other in _paragraph(each)]
        if any(is_same(name, other) for name in claimed for each in around for other in each.names):
            continue
        actual = [name for each in around for name in _speakers(each.text, each.names)]
        if not actual and any(_PRONOUN_SPEAKS.search(each.text) for each in around):
            actual = [name for each in around if each.start < holding[0].start for name in each.names[:1]]
        if not actual:
            continue
        if all(_is_quoted_person(name, holding[0].source) for name in claimed):
            reason = f"the source gives these words to {actual[0].text}, not {claimed[0].text}"
            inquiry.problems.append(Problem("contradicted", reason, holding[0]))
        else:
            inquiry.hold_back(f"these words to {claimed[0].text}")


def _speakers(text: str, names: Sequence[Name]) -> list[Name]:
    return [
        name
        for name in names
        if _SPEAKS_AFTER.match(text, name.end) or _SPEAKS_BEFORE.search(text, 0, name.start)
    ]


def _paragraph(sentence: Sentence) -> list[Sentence]:
    """The sentence first, then its neighbours on the same line: a quotation can run over several."""
    text = sentence.source.document.text
    return [sentence] + [
        other
        for other in sentence.neighbours(2)
        if other is not sentence and "\n" not in text[slice(*sorted((other.start, sentence.start)))]
    ]


def _is_quoted_person(name: Name, source: Source) -> bool:
    return any(
        is_same(name, other)
        and _PERSON_BEFORE.search(each.text, 0, other.start)
        and each.text.startswith((",", "."), other.end)
        for each in source.search(terms(name.text), _MOST_MENTIONS)
        for other in each.names
    )
