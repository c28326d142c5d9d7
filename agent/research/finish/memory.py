"""What was found of a text's claims while it was being written, so that none is paid for twice."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from agent.grounding.cases import Case, Examination
from agent.grounding.claims.statement import Wording


class Repair(NamedTuple):
    # None leaves the claim as it is, and an empty text drops it.
    text: str | None
    # The new words, as they were judged.
    cases: Sequence[Case] = ()


@dataclass
class Memory:
    cases: dict[Wording, Case] = field(default_factory=dict)
    repairs: dict[Wording, Repair] = field(default_factory=dict)
    _claimed: set[Wording] = field(default_factory=set)

    def keep(self, cases: Iterable[Case]) -> None:
        self.cases |= {case.statement.wording: case for case in cases}

    def unknown(self, examination: Examination) -> list[int]:
        """The cases that do not hold what is remembered of them."""
        return [
            number
            for number, case in enumerate(examination.cases)
            if (known := self.cases.get(case.statement.wording)) is None
            or replace(known, statement=case.statement) != case
        ]

    def unclaimed(self, examination: Examination) -> list[int]:
        """The cases that have not been judged, and are not with the judge at this moment."""
        taken = self._claimed | self.cases.keys()
        return [
            number for number, case in enumerate(examination.cases) if case.statement.wording not in taken
        ]

    @contextmanager
    def claiming(self, examination: Examination, numbers: Iterable[int]) -> Iterator[None]:
        claimed = {examination.cases[number].statement.wording for number in numbers}
        self._claimed |= claimed
        try:
            yield
        finally:
            self._claimed -= claimed
