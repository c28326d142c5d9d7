"""What one statement asserts: its figures, dates, names and quotations, and the words around them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import regex

from agent.grounding.claims.statement import Statement
from agent.grounding.values.figures import Figure
from agent.grounding.values.names import Name, acts_as_name, names
from agent.grounding.values.number_words import HEDGES, MONEY, SHORT_MEASURES, Unit
from agent.grounding.values.quotations import quotations
from agent.grounding.values.readings import scale_in, scaled
from agent.grounding.values.wording import Wording
from tools.text.words import terms, words

_LABEL = regex.compile(r"[^:.,]{1,60}:(?= )")
_GLOSS = regex.compile(r"\([^()]*\)")
# Numbers that order the text, and say nothing of the world.
_SIGNPOST = regex.compile(
    r"""(?ix)\b(?:step|option|table|(?-i:Point|Part|Figure))\ \d\d?\b(?![.,]\d)
    |\b(?:pp?\.|pages?)\ \d+(?:[-–]\d+)?\b|(?<!\w)\(\d\)
    |\b(?:\d|two|three|four|five)\ (?:\w+\ )?(?:reasons|takeaways|things|ways|caveats)\b
    |\b95%\ (?:CI|confidence|credible)|\b24/7|(?<![\w.,])\d0s\b|(?<=world\ war\ )\d"""
)
# Number words that count nothing new: "the two sides", "the second half", "doubled down", "Third, ...".
_FIGURE_OF_SPEECH = regex.compile(
    r"""(?ix)\b(?:the|these|those|all)\ (?:two|three|four)\b|\blast\ (?:four|eight)\b(?!\ \w+s\b)
    |\b(?:first|second|other|latter|each)[ -]half\b|\bhalf(?:-|\ (?:time|year)\b)|(?<=and\ a\ )half
    |\b(?:half|a\ quarter\ of)\ a\ century|\bdoubl\w+\ down|\b(?:double|triple)\b
    |\b(?:second|third|fourth|fifth)(?:,|[ -](?:part(?:y|ies)|hand)\b)"""
)
# Words that join or attribute, and that no source needs to contain.
GLUE = frozenset(
    terms(
        """according however additionally furthermore moreover overall meanwhile therefore thus hence finally
        including while although said says stated reported noted source sources passage article per yes"""
    )
) | frozenset(terms(" ".join(hedge for hedge in HEDGES if " " not in hedge)))


class Assertion(Wording):
    def __init__(self, statement: Statement, language: str, question: str = "") -> None:
        super().__init__(statement.text, language)
        self.statement, self.question = statement, question[:500]

    @cached_property
    def content(self) -> frozenset[str]:
        """The words that say what it is about. An answer such as "1969" is about whatever was asked."""
        return frozenset(terms(self.prose)) - GLUE or frozenset(terms(self.question))

    @cached_property
    def figures(self) -> list[Figure]:
        """In another language the word after a figure may be a unit that is not in our tables."""
        found = list(self._in_table_units(super().figures)) if self.statement.cells else super().figures
        return found if self.language == "en" else [replace(figure, noun="") for figure in found]

    @cached_property
    def firm_figures(self) -> list[Figure]:
        """Those that a source has to give, with the years of its dates."""
        firm = [each for each in self._outside(_SIGNPOST, self.figures) if _is_firm(each)]
        years = (
            Figure(str(each.year), each.start, each.end, each.year, Unit(), "year")
            for each in self.dates
            if each.year
        )
        return [*firm, *years]

    @cached_property
    def soft_figures(self) -> list[Figure]:
        """Those that a writer may have counted or worked out: "three goals", "doubled", "the fifth rise"."""
        soft = [each for each in self.figures if not _is_firm(each) and each.value not in (0, 1)]
        return self._outside(_FIGURE_OF_SPEECH, self._outside(_SIGNPOST, soft))

    @cached_property
    def quotations(self) -> list[str]:
        return quotations(self.text)

    @cached_property
    def values(self) -> set[tuple[object, str]]:
        """Its figures, dates and quotations, each with the thing that it counts, if any."""
        figures = self.amounts if self.statement.is_heading else [*self.firm_figures, *self.soft_figures]
        return {
            *((each.value, "" if each.unit.measures or each.is_time else each.noun) for each in figures),
            *(
                ((each.month, each.day), "")
                for each in self.dates
                if each.day or not self.statement.is_heading
            ),
            *(
                (each.value, each.kind)
                for each in self.labels
                if each.is_roman and not self.statement.is_heading
            ),
            *((tuple(words(each)), "") for each in self.quotations),
        }

    def _in_table_units(self, found: list[Figure]) -> Iterator[Figure]:
        """A bare 4.6 under "Revenue ($bn)" claims 4.6 billion."""
        cells, start, scales = self.statement.cells, 0, dict[int, float | None]()
        usual = scale_in(f"{self.statement.before} {' '.join(cells[0])}")
        for header, cell in cells[1:]:
            start = self.text.find(cell, max(start, self.text.find(f"; {header}", start)) + len(header))
            scale = None if "%" in header else scale_in(header) or usual
            scales |= dict.fromkeys(range(start, start + len(cell)), scale)
        for figure in found:
            scale, is_plain = scales.get(figure.start), figure.unit.measures in ("", *MONEY)
            yield (
                scaled(figure, scale)
                if scale and is_plain and figure.scale == 1 and not figure.is_time
                else figure
            )

    def _outside(self, pattern: "regex.Pattern[str]", found: list[Figure]) -> list[Figure]:
        covered = {place for each in pattern.finditer(self.text) for place in range(*each.span())}
        return [figure for figure in found if figure.start not in covered]

    @cached_property
    def amounts(self) -> list[Figure]:
        return [figure for figure in self.firm_figures if not figure.is_time]

    @cached_property
    def names(self) -> list[Name]:
        """Only where a capital letter really marks one."""
        statement = self.statement
        is_title_case = statement.is_heading and not any(
            len(word) > 4 and word.islower() for word in self.text.split()
        )
        if self.language == "de" or is_title_case:
            return []
        # A translation gives the English of a term in brackets.
        prose = (
            self.prose if self.language == "en" else _GLOSS.sub(lambda gloss: " " * len(gloss[0]), self.prose)
        )
        label = None if statement.cells else _LABEL.match(self.text)
        after = max(statement.lead_in, label.end() if label else 0)
        headers = frozenset(terms(" ".join(header for header, _ in statement.cells)))
        units = {figure.noun for figure in self.figures if figure.noun in SHORT_MEASURES}
        return [
            name
            for name in names(prose)
            if name.end > after
            and not name.is_taken_as_known
            and not (headers | units).issuperset(terms(name.text))
            and (
                name.is_sure or acts_as_name(name, self.text) or self.language == "hi" or len(self.words) == 1
            )
        ]


def _is_firm(figure: Figure) -> bool:
    """Writers count "two reasons" and "a third film", and say "half" and "twice", for themselves."""
    if figure.form == "ordinal":
        return figure.value > 10
    if figure.form != "fraction" and any(map(str.isdecimal, figure.text)):
        return True
    is_round_speech = figure.form == "fraction" or figure.unit.measures == "times"
    return not is_round_speech and (figure.value > 10 or (bool(figure.unit.measures) and figure.value > 1))
