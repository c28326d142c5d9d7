"""Names must stand with each other, and with what is said of them. Being on the page is not enough."""

from itertools import pairwise

import regex

from agent.grounding.holders import names_above
from agent.grounding.inquiry import Inquiry
from agent.grounding.name_forms import is_same, missing_parts
from agent.grounding.names import Name
from agent.grounding.slots import slot_of
from agent.grounding.sources import Sentence
from tools.words import terms

# Words within one clause, and not those of a list or a comparison, whose sides do have a page each.
_RELATES = regex.compile(
    r"(?: (?!(?:and|or|but|while|whereas|than|as|like|unlike|versus|vs|compared|against|beats?|exceed\w*) )"
    r"[\p{Ll}\d]+){1,8} "
)
# The share of a claim's words, names apart, that make one sentence its origin.
_SAME_STATEMENT = 0.6
_NEARLY_AS_MUCH = 0.75


def check_company(inquiry: Inquiry) -> None:
    _check_pages(inquiry)
    _check_sentences(inquiry)


def _check_pages(inquiry: Inquiry) -> None:
    """Names that a claim relates must meet on one page: two pages that each have one prove nothing."""
    text = inquiry.assertion.text
    for one, other in pairwise(inquiry.assertion.names):
        if not _RELATES.fullmatch(text, one.end, other.start) or not terms(text[one.end : other.start]):
            continue
        holders = [
            {each for each in inquiry.readable if not missing_parts(each, name)} for name in (one, other)
        ]
        if all(holders) and holders[0].isdisjoint(holders[1]):
            inquiry.hold_back(f"{one.text} with {other.text}")


def _check_sentences(inquiry: Inquiry) -> None:
    """One sentence says it all, but with another name, and the claim's name stands somewhere else."""
    assertion = inquiry.assertion
    topic = set(assertion.terms) - assertion.named
    said = {each: topic & each.own_terms for each in inquiry.closest if each.source in inquiry.readable}
    best = max(said, key=lambda each: len(said[each]), default=None)
    if best is None or len(said[best]) < max(2, _SAME_STATEMENT * len(topic)):
        return
    left_out = [
        other
        for other in best.names
        if (other.is_sure or other == best.subject)
        and not any(is_same(other, each) for each in assertion.names)
    ]
    # A claim may also be put together from two sentences, each with its own name.
    telling = [
        each
        for each, held in said.items()
        if len(held) >= _NEARLY_AS_MUCH * len(said[best]) or held - said[best]
    ]
    for name in assertion.names:
        if not (name.is_sure and name.telling) or name.is_taken_as_known:
            continue
        slot = slot_of(assertion.text, name)
        stands_in = any(name.start == 0 or slot.likeness(best.text, other) for other in left_out)
        if stands_in and not any(_speaks_of(each, name) for each in telling):
            inquiry.hold_back(f"this for {name.text}")


def _speaks_of(sentence: Sentence, name: Name) -> bool:
    source = sentence.source
    if sentence.own_terms.union(terms(f"{source.document.publisher} {source.document.url}")).intersection(
        terms(" ".join(name.telling))
    ):
        return True
    held = [*sentence.names, *names_above(sentence)]
    if sentence.subject not in sentence.names:
        # With no subject of its own, it goes on about the sentence before, or about the page's subject.
        held += [
            *sentence.neighbours(1)[0].names,
            *filter(None, (sentence.subject, source.sentences[0].subject)),
        ]
    return any(is_same(name, each) for each in held)
