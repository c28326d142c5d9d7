"""The paragraphs that the reader has been shown of one text."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import Literal

from agent.annotations.paragraphs import extends, paragraphs_of
from agent.annotations.text import CheckedText
from agent.grounding.cases import Examination
from agent.research.context import Run
from agent.research.finish.answer import not_its_own_proof
from agent.schema.events import Paragraph, Withdrawn
from agent.schema.result import Claim, TextField


@dataclass
class Sheet:
    run: Run
    name: TextField
    # What the mode does to its checked text before anyone reads it.
    dress: Callable[[CheckedText], CheckedText]
    # For each paragraph shown, its cases' places in the examination.
    cases: list[list[int]] = field(default_factory=list)
    paragraphs: list[CheckedText] = field(default_factory=list)
    # How many of them have gone to the judge.
    handed: int = 0
    _text: str = ""
    _settled: set[int] = field(default_factory=set)
    _is_withdrawn: bool = False

    def is_continued_by(self, examination: Examination) -> bool:
        return extends(examination.text, self._text)

    async def show(self, examination: Examination, by_rules: CheckedText) -> None:
        """The paragraphs that are new."""
        self._text, first = examination.text, len(self.paragraphs)
        self.paragraphs += paragraphs_of(self.dress(by_rules))[first:]
        events = []
        for place, paragraph in enumerate(self.paragraphs[first:], first):
            self.cases.append([int(claim.id) for claim in paragraph.claims])
            claims = tuple(_before_judging(claim, examination) for claim in paragraph.claims)
            events.append(self._event("text", place, replace(paragraph, claims=claims)))
        await self.run.effects.show(events)

    async def settle(self, examination: Examination, checked: CheckedText, places: Collection[int]) -> None:
        """`checked` is the examined text with its verdicts and repairs."""
        dropped = {revision.before for revision in checked.revisions if not revision.after}
        gone = {
            place
            for place in places
            if self.cases[place]
            and not self.paragraphs[place].text.startswith("|")
            and dropped.issuperset(examination.written(number) for number in self.cases[place])
        }
        left = [place for place in range(self._count_in(examination)) if place not in gone]
        found = paragraphs_of(self.dress(checked))
        # If repair has changed the layout in some other way, the result will have to show it.
        if not self._is_withdrawn and len(found) == len(left):
            final = dict(zip(left, found, strict=True))
            new = sorted(set(places) - self._settled)
            self._settled.update(new)
            await self.run.effects.show(
                [self._event("settled", place, final.get(place, CheckedText(""))) for place in new]
            )

    async def withdraw(self) -> None:
        self._is_withdrawn = True
        if self.paragraphs:
            await self.run.effects.show([Withdrawn(field=self.name)])

    def _count_in(self, examination: Examination) -> int:
        return len(paragraphs_of(self.dress(CheckedText(examination.text))))

    def _event(self, kind: Literal["text", "settled"], place: int, paragraph: CheckedText) -> Paragraph:
        claims = [
            not_its_own_proof(claim, is_finding=self.name != "hindi_article").model_copy(
                update={"id": f"{place + 1}.{number}", "field": self.name}
            )
            for number, claim in enumerate(paragraph.claims, 1)
        ]
        return Paragraph(
            type=kind,
            field=self.name,
            number=place + 1,
            text=paragraph.marked,
            unmarked=paragraph.text,
            claims=tuple(claims),
        )


def _before_judging(claim: Claim, examination: Examination) -> Claim:
    """No verdict is shown yet but code's own on a figure, a date or a quotation."""
    if claim.is_flagged and examination.cases[int(claim.id)].signals.has_faulty_value:
        return claim
    span = claim.model_dump(include={"start", "end", "text"})
    return Claim(**span, verdict="unchecked", reason="it is still being judged")
