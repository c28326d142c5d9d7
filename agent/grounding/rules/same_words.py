"""A source that says the claim in the claim's own words: with the same values, or with another."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from agent.grounding.cases import Excerpt, Problem
from agent.grounding.rules.assertion import Assertion
from agent.grounding.rules.coverage import share
from agent.grounding.sources.source import Sentence, Source
from agent.grounding.values.dates import DateMention
from agent.grounding.values.figures import Figure
from agent.grounding.values.names import names
from agent.grounding.values.rounding import same_kind, says
from agent.grounding.values.wording import Token, Wording
from tools.text.negation import NEGATION
from tools.text.words import fold, terms

_CANDIDATES = 4
_FEWEST_WORDS = 3
_WORTH_COMPARING = 0.6
# What turns the words beside it into something that the source does not itself assert.
_QUALIFIER = regex.compile(
    r"""(?ix)\b(?:sa(?:id|ys?|ying)|told|tells|accord|claim|alleg|report|accus|suggest|argu|believ|think|thought
    |wr(?:ote|ites?)|stat(?:ed|es)|add(?:ed|s)\b|insist|estimat|expect|predict|forecast|rumou?r|suppos|den[iy]|disput
    |may\b|might|could|would|should|if\b|unless|whether|until|except|provided|assum|only\b|or\b|false|untrue|wrong
    |myth|hoax|incorrect|retract|likely|perhaps|possibl|probabl|कहा|अनुसार|मुताबिक|दावा|आरोप|अगर|यदि)"""
)
_FREE_START = regex.compile(
    r"(?i)(?:^\W*+(?:(?:and|but|yet|however|meanwhile|also|still|so|\d{1,2}\.)\W++)?|; )$"
)
_FREE_END = regex.compile(
    r"""(?ix)\W*+$|,\ (?:and|which|while|whereas)[ ]
    |\ and\ (?:(?:is|was|are|were|has|have|had|it|its|the)\ |\p{L}+\ [$€£₹]?\d)"""
)
_DISOWNED = regex.compile(
    r"(?i)\W*+(?:but |however, )?(?:this|that|it)(?: \w+)?(?: is| was|['’]s) "
    r"(?:\w+ )?(?:false|untrue|wrong|not true|a myth|a hoax)"
)
_INTRODUCED = regex.compile(r"(?i)(?::|\b(?:myth|claim|false|rumou?r)s?)\W*+$")
_LISTS_FALSEHOODS = regex.compile(r"(?i)\b(?:myth|misconception|rumou?r|hoax|false|allegation)")
# Signs that change the sense of the same words: "p < 0.05", "A+", "Police, said the mayor, lied".
_SIGN = regex.compile(r"[\p{Sm}\p{Sc}#‰,(/](?<!\|)")
_OPEN_QUOTE = regex.compile(r"""(?r)(?<!\S)"\w[^"]*+$""")
_PRONOUNS = frozenset(("it", "its", "he", "his", "she", "her", "they", "their"))


class Match(NamedTuple):
    passage: Excerpt
    # None if the values are the same too.
    conflict: Problem | None = None
    # The source's value, where that is what differs.
    rival: str = ""


def same_words(assertion: Assertion, source: Source) -> Match | None:
    """Agreement anywhere in the source counts for more than a conflict elsewhere in it."""
    matches = [match for run in _runs(assertion, source) if (match := _compared(assertion, run))]
    return min(matches, key=lambda match: match.conflict is not None, default=None)


def _runs(assertion: Assertion, source: Source) -> Iterator[list[tuple[Token, Sentence]]]:
    """The source's stretches that have the claim's words in the claim's order, a "not" apart."""
    wanted = [token.word for token in _affirmed(assertion.tokens)]
    if len(assertion.words) < _FEWEST_WORDS and assertion.question:
        # Finding a word or two on a page does not show that they answer the question.
        return
    for sentence in source.search(assertion.terms, _CANDIDATES):
        if sentence.table_header or share(assertion.content, sentence.terms_around) < _WORTH_COMPARING:
            continue
        held = [(token, each) for each in sentence.neighbours(2) for token in _affirmed(each.tokens)]
        said = [token.word for token, _ in held]
        for start in range(len(said) - len(wanted) + 1):
            if wanted and said[start] == wanted[0] and said[start : start + len(wanted)] == wanted:
                yield held[start : start + len(wanted)]


def _affirmed(tokens: Sequence[Token]) -> list[Token]:
    return [token for token in tokens if token.word not in ("not", "never")]


def _compared(assertion: Assertion, run: list[tuple[Token, Sentence]]) -> Match | None:
    (opening, first), (closing, last) = run[0], run[-1]
    passage = Excerpt(first.source.number, first.start, last.excerpt.end)
    before, after = first.unmarked[: opening.start], last.unmarked[closing.end :]
    if (
        first.is_piece
        or last.is_piece
        or not _stands_alone(before, after)
        or _is_held_at_a_distance(first, last)
    ):
        return None
    if _means_someone_else(assertion, first):
        return None
    theirs = [
        token
        for each in first.source.between(*passage[1:])
        for token in each.tokens
        if first.start + opening.start <= each.start + token.start <= last.start + closing.start
    ]
    pairs = zip(_affirmed(assertion.tokens), (token for token, _ in run), strict=True)
    changed = [
        (ours.value, other.value)
        for ours, other in pairs
        if ours.value and other.value and not _is_equal(ours.value, other.value)
    ]
    if [token.word for token in theirs] != [token.word for token in assertion.tokens]:
        is_flipped = abs(len(theirs) - len(assertion.tokens)) == 1 and not changed
        return (
            Match(passage, Problem("the source says the opposite", passage=passage)) if is_flipped else None
        )
    if not changed:
        spanned = " ".join(each.prose for each in first.source.between(*passage[1:]))
        said = spanned[len(before.rstrip("<>≤≥~(+")) : len(spanned) - len(after.lstrip("+#)"))]
        return Match(passage) if _signs(said) == _signs(assertion.prose) else None
    for ours, other in changed:
        if _disagree(ours, other):
            return Match(
                passage,
                Problem(f"the source says {other.text}, not {ours.text}", ours.text, passage),
                other.text,
            )
    return None


def _signs(prose: str) -> list[str]:
    return list(_SIGN.findall(fold(prose)))


def _stands_alone(before: str, after: str) -> bool:
    """Whether the words are a whole clause, and the rest of their sentence leaves them standing."""
    rest = f"{before} {after}"
    is_clause = _FREE_START.search(before) and _FREE_END.match(after)
    return bool(is_clause) and "?" not in after and not (_QUALIFIER.search(rest) or NEGATION.search(rest))


def _is_held_at_a_distance(first: Sentence, last: Sentence) -> bool:
    """Someone else's speech, an item under "Myth:", or a statement that the next one calls false."""
    text, sentences = first.source.document.text, first.source.sentences
    line = text[max(first.start - 2000, text.rfind("\n", 0, first.start) + 1) : first.start]
    if line.count("“") > line.count("”") or _OPEN_QUOTE.search(line):
        return True
    if first.heading and _LISTS_FALSEHOODS.search(first.heading.text):
        return True
    is_introduced = first.index > 0 and _INTRODUCED.search(sentences[first.index - 1].text[-20:])
    return bool(is_introduced) or any(
        _DISOWNED.match(each.text) for each in sentences[last.index + 1 : last.index + 2]
    )


def _means_someone_else(assertion: Assertion, sentence: Sentence) -> bool:
    """ "It opened in 1994" is the same statement only if "it" is the same thing."""
    heading = frozenset(terms(assertion.statement.heading))
    if heading in sentence.source.headings and not heading <= _topic(sentence):
        return True
    if not assertion.words or assertion.words[0] not in _PRONOUNS:
        return False
    subjects = names(Wording(assertion.statement.before, assertion.language).prose)[:1]
    return any(not sentence.terms_around.issuperset(terms(name.text)) for name in subjects)


def _topic(sentence: Sentence) -> frozenset[str]:
    return sentence.terms.union(
        sentence.source.title.terms, sentence.heading.terms if sentence.heading else ()
    )


def _is_equal(ours: Figure | DateMention, theirs: Figure | DateMention) -> bool:
    if isinstance(ours, Figure) and isinstance(theirs, Figure):
        # Version 3.1 is not version 3.10.
        is_version = not ours.unit.measures and ours.scale == 1 and 0 < ours.decimals != theirs.decimals > 0
        # Nor are 5 Mb 5 MB.
        is_recased = ours.unit.measures in ("data", "power") and ours.text.lower() == theirs.text.lower()
        is_same = math.isclose(ours.value, theirs.value) and ours.unit == theirs.unit
        return ours.text == theirs.text or (is_same and not is_version and not is_recased)
    if isinstance(ours, DateMention) and isinstance(theirs, DateMention):
        return ours.text == theirs.text or (ours.year, ours.month, ours.day) == (
            theirs.year,
            theirs.month,
            theirs.day,
        )
    return False


def _disagree(ours: Figure | DateMention, theirs: Figure | DateMention) -> bool:
    """A rounder figure or a vaguer date is neither the same nor a conflict."""
    if isinstance(ours, Figure) and isinstance(theirs, Figure):
        return same_kind(ours, theirs) and not says(ours, theirs) and not says(theirs, ours)
    if isinstance(ours, DateMention) and isinstance(theirs, DateMention):
        parts = zip((ours.year, ours.month, ours.day), (theirs.year, theirs.month, theirs.day), strict=True)
        return not (ours.is_ambiguous or theirs.is_ambiguous) and any(
            one and other and one != other for one, other in parts
        )
    return False
