"""What a judge reads for one claim: a source whole, or whole paragraphs and tables of a long one."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from agent.grounding.cases import Excerpt
from agent.grounding.rules import coverage
from agent.grounding.rules.assertion import Assertion
from agent.grounding.rules.presence import holders
from agent.grounding.sources.source import Sentence, Source

_LEAST_PARAGRAPH = 400
_MOST_PARAGRAPH = 1800
_MOST_ROWS = 300
_RANKED = 14
# Excerpts closer together than this are shown as one.
_GAP = 40


def covering(
    assertion: Assertion, source: Source, most: int, extra: frozenset[str] = frozenset()
) -> list[Sentence]:
    """The fewest sentences that cover the claim's words and figures, best first."""
    wanted = assertion.terms | assertion.content | extra
    held = (holders(figure, source) for figure in assertion.amounts[:12])
    anchors = [max(found, key=lambda each: len(wanted & each.terms_around)) for found in held if found]
    return coverage.passages(wanted, [source], anchors, most)


def ranked(assertion: Assertion, source: Source, extra: frozenset[str] = frozenset()) -> list[Sentence]:
    """Those that cover the claim, then others that share its words."""
    closest = source.search(assertion.terms | assertion.content | extra, _RANKED)
    return list(
        dict.fromkeys([*covering(assertion, source, 4 + len(assertion.amounts[:12]), extra), *closest])
    )


def excerpts(source: Source, best: Sequence[Sentence], chars: int) -> list[Excerpt]:
    """Paragraphs around the best sentences, and the opening, which says what the source is."""
    chosen: list[Excerpt] = []
    for sentence in [*best[:3], *source.sentences[:1], *best[3:]]:
        for option in _surroundings(sentence, chars):
            if size(wider := merged([*chosen, *option])) <= chars:
                chosen = wider
                break
    return chosen


def whole(source: Source) -> Excerpt:
    return Excerpt(source.number, 0, len(source.document.text))


def merged(pieces: Iterable[Excerpt]) -> list[Excerpt]:
    joined: list[Excerpt] = []
    for piece in sorted(pieces):
        if joined and joined[-1].document == piece.document and piece.start <= joined[-1].end + _GAP:
            joined[-1] = joined[-1]._replace(end=max(piece.end, joined[-1].end))
        else:
            joined.append(piece)
    return joined


def size(pieces: Iterable[Excerpt]) -> int:
    return sum(piece.end - piece.start for piece in pieces)


def is_within(piece: Excerpt, others: Iterable[Excerpt]) -> bool:
    return any(
        each.document == piece.document and each.start <= piece.start and piece.end <= each.end
        for each in others
    )


def _surroundings(sentence: Sentence, chars: int) -> Iterator[list[Excerpt]]:
    """From the fullest way to show it to the barest."""
    heading = [sentence.heading.excerpt] if sentence.heading else []
    if header := sentence.table_header or (sentence if sentence.text.startswith("|") else None):
        below = sentence.source.sentences[header.index + 1 : header.index + _MOST_ROWS]
        rows = list(takewhile(lambda each: each.table_header is header, below))
        top = [each.excerpt for each in (*header.caption, header)]
        yield [*heading, *top, *(row.excerpt for row in rows), sentence.excerpt]
        yield [*top, sentence.excerpt]
        yield [header.excerpt, sentence.excerpt]
    else:
        yield [*heading, _paragraph(sentence, min(_MOST_PARAGRAPH, chars // 2))]
        yield [sentence.excerpt]


def _paragraph(sentence: Sentence, most: int) -> Excerpt:
    """A PDF has no paragraphs, only lines, so a very short one takes in its neighbours."""
    sentences, text = sentence.source.sentences, sentence.source.document.text
    first = last = sentence.index

    def joins(index: int, joint: int) -> bool:
        if not 0 <= index < len(sentences):
            return False
        length = sentences[last].excerpt.end - sentences[first].start
        is_apart = "\n" in text[sentences[joint].excerpt.end : sentences[joint + 1].start]
        return length + len(sentences[index].text) <= most and (length < _LEAST_PARAGRAPH or not is_apart)

    while True:
        first -= (before := joins(first - 1, first - 1))
        last += (after := joins(last + 1, last))
        if not (before or after):
            return Excerpt(sentence.source.number, sentences[first].start, sentences[last].excerpt.end)
