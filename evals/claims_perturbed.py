"""Changes one fact in real sentences: `python -m evals.claims_perturbed --data DIR [--seed N]`.

The sentences are found and edited with patterns of this file's own, not with the checker's parsers, so that
what those cannot read still counts against them.
"""

import argparse
import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from agent.grounding.rows import ClaimRow
from agent.schema.result import CONFIRMED, FLAGGED, Verdict
from evals.checking import by_rules, pages

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_MONTH = "|".join(_MONTHS)
_SENTENCE = re.compile(r"(?:(?<=[a-z]{3}\. )|^)[A-Z][^\n]{50,300}?[a-z\d)]{3}\.(?= [A-Z]|$)", re.MULTILINE)
_NUMBER = re.compile(r"(?<![\w.,\[-])\d{1,3}(?:,\d{3})*(?:\.\d+)?(?![\w\]]|[.,]\d)(?![^\[]*\])")
_YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d\b")
_DATE = re.compile(rf"\b({_MONTH}) (\d\d?), (\d{{4}})|\b(\d\d?) ({_MONTH}) (\d{{4}})")
_NAME = re.compile(rf"(?<=[a-z,] )(?!{_MONTH})[A-Z][a-z]{{2,}}(?: [A-Z][a-z]{{2,}})*\b")
_FIRST_NAME = re.compile(r"^[A-Z][a-z]{3,}(?: [A-Z][a-z]{2,})*(?= (?:is|was|has|had|said)\b)")
_RESPELLINGS: list[tuple[str, Callable[[re.Match[str]], str]]] = [
    (r"(?<![\d.,])(\d+(?:\.\d{1,3})?) million", lambda found: f"{round(float(found[1]) * 1e6):,}"),
    (r"(?<![\d.,])(\d+(?:\.\d)?) million", lambda found: f"{round(float(found[1]) * 10)} lakh"),
    (r"(?<![\d.,])(\d+(?:\.\d)?) billion", lambda found: f"{round(float(found[1]) * 100)} crore"),
    (r"(?<![\d.,])(\d{1,3}),(\d{3})(?![\d,])", lambda found: found[1] + found[2]),
    (r"(?<![\d.,])(\d{1,3}),000(?![\d,])", lambda found: f"{found[1]} thousand"),
    (r"(?<=\d)%", lambda found: " per cent"),
    (r"(?<=\d) percent\b", lambda found: "%"),
    (r"(?<= )\$([\d,.]*\d(?: [mb]illion)?)(?= )", lambda found: f"{found[1]} dollars"),
    (rf"({_MONTH}) (\d\d?), (\d{{4}})", lambda found: f"{found[2]} {found[1][:3]} {found[3]}"),
    (
        rf"(\d\d?) ({_MONTH}) (\d{{4}})",
        lambda found: f"{found[3]}-{_MONTHS.index(found[2]) + 1:02}-{found[1]:0>2}",
    ),
    (
        r"(?<= )(three|four|five|six)(?= [a-z]+s\b)",
        lambda found: str(["three", "four", "five", "six"].index(found[1]) + 3),
    ),
]
_PER_KIND = 400


class _Material(NamedTuple):
    page: str
    other_page: str
    random: Random
    # Words that the data writes more often in lower case, such as "This" and "President": no names.
    ordinary: frozenset[str]


# Gives the edited sentence, if it can be edited that way.
_Edit = Callable[[str, _Material], str | None]


def _swap(pattern: re.Pattern[str], choices: Callable[[str, _Material], list[str]]) -> _Edit:
    def edit(sentence: str, material: _Material) -> str | None:
        def counts(text: str) -> bool:
            return not material.ordinary.issuperset(text.split())

        if not (places := [found for found in pattern.finditer(sentence) if counts(found[0])]):
            return None
        old = material.random.choice(places)
        new = [
            each
            for each in choices(old[0], material)
            if each not in sentence and old[0] not in each and counts(each)
        ]
        return sentence[: old.start()] + material.random.choice(new) + sentence[old.end() :] if new else None

    return edit


def _other_numbers(old: str, material: _Material) -> list[str]:
    value, decimals = float(old.replace(",", "")), len(old.partition(".")[2])
    return [f"{new:,.{decimals}f}" for new in (value + 1, value * 1.3 + 1, value * 2 + 1, value * 10 + 10)]


def _other_dates(old: str, material: _Material) -> list[str]:
    months = [re.sub(_MONTH, month, old) for month in _MONTHS[::4]]
    return months + [re.sub(r"\b\d\d?\b", str(day), old) for day in (4, 17, 26)]


def _respell(sentence: str, material: _Material) -> str | None:
    new = [re.sub(pattern, spell, sentence, count=1) for pattern, spell in _RESPELLINGS]
    new = [each for each in new if each != sentence]
    return material.random.choice(new) if new else None


_CHANGES: dict[str, _Edit] = {
    "figure": _swap(_NUMBER, _other_numbers),
    "figure, for another on the page": _swap(_NUMBER, lambda old, material: _NUMBER.findall(material.page)),
    "year": _swap(_YEAR, lambda old, material: [str(int(old) + away) for away in (-10, -1, 1, 3)]),
    "day or month": _swap(_DATE, _other_dates),
    "name": _swap(_NAME, lambda old, material: _NAME.findall(material.other_page)),
    "name, for another on the page": _swap(_NAME, lambda old, material: _NAME.findall(material.page)),
    "name that opens the sentence": _swap(
        _FIRST_NAME, lambda old, material: _NAME.findall(material.other_page)
    ),
}
_HARMLESS: dict[str, _Edit] = {
    "unchanged": lambda sentence, material: sentence if re.search(r"\d", sentence) else None,
    "respelled": _respell,
}


def _rows(
    pairs: Sequence[tuple[list[str], str]], edit: _Edit, seed: int, ordinary: frozenset[str]
) -> list[ClaimRow]:
    """Up to three edited sentences for each page."""
    rows: list[ClaimRow] = []
    random = Random(seed)
    for sentences, page in random.sample(pairs, len(pairs)):
        material = _Material(page, random.choice(pairs)[1], random, ordinary)
        edits = [edit(each, material) for each in random.sample(sentences, min(len(sentences), 8))]
        rows += [ClaimRow(id=len(rows), claim=each, evidence=[page]) for each in edits if each][:3]
        if len(rows) >= _PER_KIND:
            break
    return rows[:_PER_KIND]


def main(data: Path, seed: int) -> None:
    texts = [page.text for page in pages(data).values() if 600 < len(page.text) < 40_000]
    counts = Counter(re.findall(r"[A-Za-z]+", " ".join(texts)))
    ordinary = frozenset(
        word for word in counts if counts[word.lower()] > counts[word] / 4 and word.istitle()
    )
    verbatim = [(_SENTENCE.findall(text), text) for text in texts]
    for title, pairs, edits in (
        ("A page's sentence, changed", verbatim, _CHANGES),
        ("A page's sentence, harmless", verbatim, _HARMLESS),
    ):
        everything = []
        for kind, edit in edits.items():
            said = by_rules(_rows(pairs, edit, seed, ordinary))
            everything += [each.verdict for each in said]
            _show(f"  {kind}", [each.verdict for each in said])
        _show(title, everything)


def _show(title: str, verdicts: list[Verdict]) -> None:
    flagged, passed = (
        sum(map(group.__contains__, verdicts)) / len(verdicts) for group in (FLAGGED, CONFIRMED)
    )
    print(f"{title}: {len(verdicts)} sentences, {flagged:.1%} flagged, {passed:.1%} passed")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the evaluation data's folder")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    main(arguments.data, arguments.seed)
