"""Claims and their sources, packed into as few prompts as the model's context and the budget allow."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal, NamedTuple

import prompts
from agent.grounding.cases import Case, Examination, Excerpt
from agent.grounding.judges import reading
from agent.grounding.rules.assertion import Assertion
from agent.grounding.sources.library import Library, sources_of
from agent.grounding.sources.source import Sentence, Source
from agent.grounding.verdict import decide
from agent.schema.evidence import ORIGINAL_URL
from tools.text.words import terms

Purpose = Literal["first_look", "second_look", "repair"]

WHOLE_CHARS = 16_000
# A longer source goes in whole too, once enough claims cite it that their paragraphs would add up to it.
_CHARS_A_CLAIM = 2500
# The most of one source that a claim gets: the first of these that the budget covers.
_ALLOWANCES = (48_000, WHOLE_CHARS, 8000, 4000, 2000, 1000)
_OTHER_SOURCES = 3
_OTHER_CHARS = 2500
_HEADER_BYTES = 350
_CLOSING_TAG = re.compile(r"<(?=\s*/?\s*source)", re.IGNORECASE)


class Room(NamedTuple):
    """In bytes of UTF-8, which is how tokens are estimated."""

    each_prompt: int
    all_prompts: int
    claims_a_prompt: int


@dataclass(frozen=True)
class Brief:
    # The cases' places in the examination. In the prompt they are numbered from 1.
    numbers: tuple[int, ...]
    shown: tuple[Excerpt, ...]
    text: str


def briefs(
    examination: Examination, numbers: Sequence[int], room: Room, purpose: Purpose
) -> tuple[Examination, list[Brief]]:
    """Also notes on each case what is read for it, or that a second look would have nothing new to read."""
    planner = _Planner(examination, numbers, room, purpose)
    for allowance in _ALLOWANCES:
        wanted = planner.wanted(allowance)
        batches = planner.batches(wanted)
        if sum(planner.bytes_of(batch, wanted) for batch in batches) <= room.all_prompts:
            break
    changed = {number: replace(examination.cases[number], is_exhausted=True) for number in numbers}
    for number, excerpts in wanted.items():
        seen = tuple(reading.merged([*examination.cases[number].seen, *excerpts]))
        changed[number] = replace(examination.cases[number], seen=seen)
    return examination.with_cases(changed), [planner.brief(batch, wanted) for batch in batches]


class _Planner:
    def __init__(
        self, examination: Examination, numbers: Sequence[int], room: Room, purpose: Purpose
    ) -> None:
        self._examination, self._room, self._purpose = examination, room, purpose
        self._cases = {number: examination.cases[number] for number in numbers}
        self._sources = sources_of(examination.documents)
        self._library = Library(each for each in self._sources if each.number not in examination.excluded)
        self._citations = Counter(source for case in self._cases.values() for source in case.signals.sources)
        self._ranked: dict[tuple[int, int], list[Sentence]] = {}
        self._density: dict[int, float] = {}
        self._line_bytes = {number: len(self._line(number, 99, []).encode()) + 60 for number in numbers}

    def wanted(self, allowance: int) -> dict[int, list[Excerpt]]:
        found = {number: self._excerpts(number, allowance) for number in self._cases}
        return {
            number: excerpts for number, excerpts in found.items() if self._is_worth_asking(number, excerpts)
        }

    def batches(self, wanted: Mapping[int, list[Excerpt]]) -> list[list[int]]:
        """Claims that share sources go together, so that each source is sent as seldom as can be."""
        batches: list[list[int]] = []
        for number in sorted(wanted, key=lambda number: sorted(self._cases[number].signals.sources)):
            grown = [*batches[-1], number] if batches else []
            if (
                0 < len(grown) <= self._room.claims_a_prompt
                and self.bytes_of(grown, wanted) <= self._room.each_prompt
            ):
                batches[-1] = grown
            else:
                batches.append([number])
        return [sorted(batch) for batch in batches]

    def bytes_of(self, batch: Sequence[int], wanted: Mapping[int, list[Excerpt]]) -> int:
        shown = reading.merged(excerpt for number in batch for excerpt in wanted[number])
        text = sum((each.end - each.start) * self._bytes_a_char(each.document) + 20 for each in shown)
        headers = _HEADER_BYTES * len({each.document for each in shown})
        return int(text) + headers + sum(self._line_bytes[number] for number in batch)

    def brief(self, batch: Sequence[int], wanted: Mapping[int, list[Excerpt]]) -> Brief:
        shown = reading.merged(excerpt for number in batch for excerpt in wanted[number])
        by_document = {
            document: list(excerpts) for document, excerpts in groupby(shown, lambda each: each.document)
        }
        names = {document: f"S{place}" for place, document in enumerate(by_document, 1)}
        parts = [self._source(names[document], excerpts) for document, excerpts in by_document.items()]
        if question := self._examination.setting.question:
            parts.append(prompts.render("judge_notes.question", question=question[:500]))
        lines = (
            self._line(
                number,
                place,
                [names[document] for document in sorted({each.document for each in wanted[number]})],
            )
            for place, number in enumerate(batch, 1)
        )
        template = "judge_notes.sentences" if self._purpose == "repair" else "judge_notes.claims"
        return Brief(
            tuple(batch),
            tuple(shown),
            "\n\n".join([*parts, prompts.render(template, lines="\n".join(lines))]),
        )

    def _excerpts(self, number: int, allowance: int) -> list[Excerpt]:
        case = self._cases[number]
        own = _without_repeats([self._sources[source] for source in case.signals.sources])
        others = self._others(number)
        free = self._room.each_prompt - self._line_bytes[number] - _HEADER_BYTES * len(own + others)
        found: list[Excerpt] = []
        # The shortest first, so that what they leave passes to the longer.
        waiting = sorted([*own, *others], key=lambda source: len(source.document.text))
        for place, source in enumerate(waiting):
            density, citations = self._bytes_a_char(source.number), self._citations[source.number]
            chars = min(allowance, int(0.9 * free / (len(waiting) - place) / density))
            seen = [each for each in case.seen if each.document == source.number]
            fits_whole = _OTHER_CHARS if source in others else max(WHOLE_CHARS, _CHARS_A_CLAIM * citations)
            if self._purpose == "repair" and seen and reading.size(seen) <= chars:
                excerpts = seen
            elif len(source.document.text) <= min(chars, fits_whole):
                excerpts = [reading.whole(source)]
            else:
                share = 4 if citations > 1 and self._purpose == "first_look" else 2
                usual = _OTHER_CHARS if source in others else WHOLE_CHARS // share
                excerpts = reading.excerpts(source, self._best(number, source), min(chars, usual))
            free -= int(reading.size(excerpts) * density)
            found += excerpts
        return found

    def _others(self, number: int) -> list[Source]:
        """The other sources to search before a claim is called unsupported, or to correct it from."""
        case = self._cases[number]
        is_lacking = case.signals.miscited or (case.ruling and case.ruling.finding == "unsupported")
        if self._purpose == "first_look" or case.is_confined or not is_lacking:
            return []
        wanted = self._assertion(number).terms | self._search_terms(case)
        found = self._library.search(wanted, len(case.signals.sources) + _OTHER_SOURCES)
        return [
            source
            for source in found
            if source.number not in case.signals.sources
            and any(
                len(wanted & each.terms_around) >= min(3, len(wanted)) for each in source.search(wanted, 2)
            )
        ][:_OTHER_SOURCES]

    def _is_worth_asking(self, number: int, excerpts: Sequence[Excerpt]) -> bool:
        case = self._cases[number]
        is_flag = case.ruling is not None and case.ruling.finding in ("unsupported", "contradicted")
        if self._purpose == "second_look" and is_flag:
            return not all(reading.is_within(each, case.seen) for each in excerpts)
        return True

    def _best(self, number: int, source: Source) -> list[Sentence]:
        if (number, source.number) not in self._ranked:
            case, extra = self._cases[number], self._search_terms(self._cases[number])
            quoted = [
                each
                for excerpt in (case.ruling.evidence if case.ruling else ())
                if excerpt.document == source.number
                for each in source.between(*excerpt[1:])
            ]
            found = [
                *quoted,
                *source.search(extra, 3),
                *reading.ranked(self._assertion(number), source, extra),
            ]
            self._ranked[number, source.number] = list(dict.fromkeys(found))
        return self._ranked[number, source.number]

    def _assertion(self, number: int) -> Assertion:
        case = self._cases[number]
        return Assertion(case.statement, case.signals.language, self._examination.setting.question)

    @staticmethod
    def _search_terms(case: Case) -> frozenset[str]:
        return frozenset(terms(case.ruling.search if case.ruling else ""))

    def _bytes_a_char(self, document: int) -> float:
        if document not in self._density:
            text = self._examination.documents[document].text
            self._density[document] = len(text.encode(errors="replace")) / max(1, len(text))
        return self._density[document]

    def _source(self, name: str, excerpts: Sequence[Excerpt]) -> str:
        document = self._examination.documents[excerpts[0].document]
        is_whole = reading.size(excerpts) == len(document.text)
        about = {
            "id": name,
            "url": "" if any(case.is_confined for case in self._cases.values()) else document.url,
            "title": document.title[:150],
            "publisher": document.publisher[:60],
            "published": str(document.published or ""),
            "is": prompts.render("judge_notes.original") if document.url == ORIGINAL_URL else "",
            "shown": "search snippet" if document.is_snippet else "whole" if is_whole else "excerpts",
        }
        places = (None if is_whole else document.place_at(each.start) for each in excerpts)
        body = "\n[…]\n".join(
            f"[{place}] " * bool(place) + self._examination.quoted(each)
            for place, each in zip(places, excerpts, strict=True)
        )
        inside = _CLOSING_TAG.sub("‹", f"{_json(about)}\n{body}")
        return f"<source>\n{inside}\n</source>"

    def _line(self, number: int, place: int, sources: list[str]) -> str:
        case = self._cases[number]
        statement, signals = case.statement, case.signals
        context = {"sources": sources, "heading": statement.heading[:150], "before": statement.before[-300:]}
        if self._purpose == "repair":
            written = self._examination.text[statement.start : statement.end]
            columns = " | ".join(header for header, _ in statement.cells)
            problem = decide(case, self._examination).reason
            return _json(
                {"id": place, "sentence": written, "columns": columns, "problem": problem, **context}
            )
        doubts = [each.reason for each in (*signals.unknown, *signals.doubts)]
        doubts += [prompts.render("judge_notes.conflict")] if signals.conflict else []
        found = {
            "not_found": [each.words for each in (*signals.absent, *signals.miscited)][:8],
            "calculated": [each.text for each in signals.workings][:8],
            "doubts": doubts[:4],
        }
        return _json({"id": place, "claim": statement.text, **context, **found, "note": _note(case)})


def _without_repeats(sources: list[Source]) -> list[Source]:
    """A search snippet adds nothing to the page that it was cut from, unless the page has since changed."""
    pages = {each.document.url: each for each in sources if not each.document.is_snippet}

    def is_repeat(source: Source) -> bool:
        page = pages.get(source.document.url, source)
        return page is not source and bool(page.letters.find(source.document.text))

    return [each for each in sources if not (each.document.is_snippet and is_repeat(each))]


def _note(case: Case) -> str:
    if case.ruling is None:
        return ""
    if case.ruling.finding == "unproven":
        return prompts.render("judge_notes.unproven", why=case.ruling.reason)
    return prompts.render(
        "judge_notes.look_further" if case.ruling.finding == "contradicted" else "judge_notes.look_again"
    )


def _json(fields: Mapping[str, object]) -> str:
    return json.dumps({name: value for name, value in fields.items() if value}, ensure_ascii=False)
