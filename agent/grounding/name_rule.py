"""Each name must be in a source, in some form, with no other name in its place."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex

from agent.grounding.common_words import ORDINARY
from agent.grounding.inquiry import Inquiry, Problem
from agent.grounding.language import is_latin
from agent.grounding.name_forms import is_same, missing_parts
from agent.grounding.names import Name
from agent.grounding.slots import displaces, slot_of
from agent.grounding.sources import Sentence
from tools.words import STOP_WORDS, fold, stem, terms

_SAME_SUBJECT = 0.5
# What can part two names whose order does not matter.
_JOINS = regex.compile(
    r"(?:[\s,&/()'’.-]|\p{Lu}\w*+|(?:and|or|of|the|with|vs|versus|married|met|played|faced|borders|joined)\b)*+"
)
_PRONOUN = regex.compile(r"(?:He|She|It|They|His|Her|Its|Their|The \p{Ll}+)\b")
_COUNTS_AS_NOUN = regex.compile(r"(?ri)\b(?:an?|your|their|its|his|her|each|per) $")
_REPORT = regex.compile(r" (?:report|study|survey|poll|analysis|article|official|spokes|statement)")
_LINK = regex.compile(r" (?:(?!and |or |with |near )\p{Ll}+ ){1,4}")
# "Snowfall was 40 cm" and "Uptake dropped 5%" tell of a quantity.
_MEASURES = regex.compile(
    r" (?:(?:is|was) (?:\w+ )?\W?\d|reached|averaged|totall?ed|peaked"
    r"|\w+ed (?:by |to |from )?\W?\d+(?:\.\d+)?%)"
)
_JOINING = frozenset(("of", "and", "the", "for"))
_VERB = regex.compile(r" (is|was|has|had|will|\w+ed|\w+s)\b")
_REFERS_BACK = regex.compile(
    r"^(?:The \p{Ll}|It\b|Its\b)|\b(?i:he|she|his|her|they|their|the (?:film|series|company))\b"
)


def check_names(inquiry: Inquiry) -> None:
    text, names = inquiry.assertion.text, inquiry.assertion.names
    may_refer_back = _lacks_its_subject(inquiry)
    _check_roles(inquiry)
    for name in names:
        if rival := _rival(inquiry, name):
            reason = f"the source says {rival[0].text}, not {name.text}"
            inquiry.problems.append(Problem("contradicted", reason, rival[1]))
            continue
        missing = min(
            (missing_parts(source, name) for source in inquiry.sources), key=len, default=name.parts
        )
        if not missing or not _can_be_ruled_on(inquiry, name):
            continue
        is_absent = bool(name.telling and set(name.telling) <= set(missing)) or not all(
            map(str.isalpha, missing)
        )
        is_absent = is_absent or _is_only_echoed(inquiry, name, missing)
        if not is_absent or _is_abbreviation(inquiry, name) or (may_refer_back and name is names[0]):
            inquiry.doubts.append(name.text)
        elif not name.is_taken_as_known and (name.is_sure or _usurps(inquiry, name)):
            inquiry.problems.append(Problem("unsupported", f"{name.text} is not named in the sources"))
        else:
            inquiry.doubts.append(name.text)
            inquiry.is_unproven |= name.is_sure or bool(_VERB.match(text, name.end))


def _is_only_echoed(inquiry: Inquiry, name: Name, missing: Sequence[str]) -> bool:
    """A page that speaks of robots does not thereby name Acme Robotics."""
    first, *rest = name.text.split()
    if not rest or fold(first) not in missing or not all(map(str.istitle, rest)):
        return False
    texts = [f"{each.document.title} {each.document.text}" for each in inquiry.readable]
    return len(texts) == len(inquiry.sources) and not any(word[:4] in text for word in rest for text in texts)


def _check_roles(inquiry: Inquiry) -> None:
    """Who did it to whom: the source may have the same words with other names around them."""
    text, names = inquiry.assertion.text, inquiry.assertion.names
    closest = inquiry.on_subject(_SAME_SUBJECT)[:3]
    for one, between, other in _linked(text, names):
        alike = [
            (a, b, each)
            for each in closest
            for a, link, b in _linked(each.text, each.names)
            if link == between
        ]
        turned = [(a, b, each) for a, b, each in alike if is_same(a, other) and is_same(b, one)]
        if turned and not any(is_same(a, one) for a, _, _ in alike):
            a, b, sentence = turned[0]
            reason = f"the source says “{sentence.text[a.start : b.end]}”"
            inquiry.problems.append(Problem("contradicted", reason, sentence))
    if (
        names
        and names[0].start == 0
        and (verb := _VERB.match(text, names[0].end))
        and verb[1] not in STOP_WORDS
    ):
        doers = [
            name
            for each in inquiry.closest
            for name in each.names
            if each.text.startswith(f" {verb[1]} ", name.end) and name.is_sure
        ]
        is_beside = any(
            verb[1] in each.words and names[0].parts[-1] in each.words for each in inquiry.closest
        )
        inquiry.is_unproven |= (
            bool(doers) and not is_beside and not any(is_same(names[0], each) for each in doers)
        )


def _linked(text: str, names: list[Name]) -> Iterator[tuple[Name, str, Name]]:
    """Neighbouring names with the few words between them, where their order matters."""
    for one, other in pairwise(names):
        between = text[one.end : other.start]
        if _LINK.fullmatch(between) and terms(between) and not _are_listed_together(text, one, other):
            yield one, between, other


def _is_abbreviation(inquiry: Inquiry, name: Name) -> bool:
    """A common noun ("an MRI", "ETFs"), or the writer's own for words that are spelled out nearby."""
    if not name.is_acronym:
        return False
    text = inquiry.assertion.text
    if text[name.start - 1 : name.end + 1] == f"({name.text})" or name.text.endswith("s"):
        return True
    if _COUNTS_AS_NOUN.search(text, 0, name.start) and not _REPORT.match(text, name.end):
        return True
    short = name.text.removesuffix("s").lower()
    spelled = (
        "".join(word[0] for word in each.words if word not in _JOINING)
        for each in inquiry.closest[:3] + inquiry.anchors
    )
    return len(short) > 2 and any(short in initials for initials in spelled)


def _usurps(inquiry: Inquiry, name: Name) -> bool:
    """An unknown first word is a name if the source says much the same of another name."""
    text = inquiry.assertion.text
    verb = _VERB.match(text, name.end)
    if not verb or name.start or _MEASURES.match(text, name.end):
        return False
    if name.text.endswith("s") and verb[1] not in ("is", "was", "has"):
        return False
    return any(
        not any(is_same(other, each) for each in inquiry.assertion.names)
        for sentence in inquiry.on_subject(_SAME_SUBJECT)[:1]
        for other in (sentence.subject, *(each for each in sentence.names if each.is_sure))
        if other
    )


def _lacks_its_subject(inquiry: Inquiry) -> bool:
    """An untitled excerpt that opens with "She" or "The film" has left its subject's name behind."""
    if not inquiry.closest or _PRONOUN.match(inquiry.assertion.text):
        return False
    best = inquiry.closest[0]
    if best.index > 0 or best.source.title.text or not (pronoun := _REFERS_BACK.search(best.text)):
        return False
    return inquiry.share(best.terms) >= 0.3 and not any(name.start < pronoun.start() for name in best.names)


def _can_be_ruled_on(inquiry: Inquiry, name: Name) -> bool:
    """Translation respells names (Londres, लंदन), but leaves codes and a Hindi text's Latin names alone."""
    if not inquiry.sources or not all(map(str.isalpha, name.parts)):
        return True
    if is_latin(inquiry.assertion.language) or not name.text.isascii():
        return bool(inquiry.readable)
    return all(is_latin(each.language) or each.language == "DEVANAGARI" for each in inquiry.sources)


def _rival(inquiry: Inquiry, name: Name) -> tuple[Name, Sentence] | None:
    """The name that the source has where the claim has this one."""
    slot = slot_of(inquiry.assertion.text, name)
    candidates = [(other, each) for each in inquiry.on_subject(_SAME_SUBJECT)[:4] for other in each.names]
    own = max(
        (slot.likeness(each.text, other) for other, each in candidates if is_same(name, other)), default=0
    )
    for other, sentence in candidates:
        likeness = slot.likeness(sentence.text, other)
        if not (displaces(likeness, own) or _is_namesake(name, other)) or is_same(name, other):
            continue
        missing = missing_parts(sentence.source, name)
        if not _is_name(other, sentence) or not (missing or _is_name(name, sentence)):
            continue
        twins = [each for each in inquiry.assertion.names if is_same(each, other)]
        if any(_are_listed_together(inquiry.assertion.text, name, twin) for twin in twins):
            continue
        beside = [each for each in sentence.names if is_same(name, each)]
        if any(_are_listed_together(sentence.text, other, each) for each in beside):
            continue
        if twins and beside and not _is_swapped(inquiry, name, twins[0], sentence):
            continue
        if missing and not twins and _is_namesake(name, other):
            return other, sentence
        # A name that the page does have may be a fair stand-in, so its place must agree further.
        if displaces(likeness - (not missing), own):
            return other, sentence
    return None


def _is_swapped(inquiry: Inquiry, name: Name, twin: Name, sentence: Sentence) -> bool:
    """Whether the source also has this name where the claim has the other."""
    slot = slot_of(inquiry.assertion.text, twin)
    return any(slot.likeness(sentence.text, each) >= 2 for each in sentence.names if is_same(each, name))


def _are_listed_together(text: str, one: Name, other: Name) -> bool:
    return _JOINS.fullmatch(text, min(one.end, other.end), max(one.start, other.start)) is not None


def _is_name(name: Name, sentence: Sentence) -> bool:
    """A word that opens a sentence is taken for one if the page never writes it in lower case."""
    return name.is_sure or f" {name.text.lower()} " not in sentence.source.document.text


def _is_namesake(name: Name, other: Name) -> bool:
    """Two people who share a surname or a first name, and are not one person spelled two ways."""
    if not len(name.parts) == len(other.parts) == 2:
        return False
    differing = [
        (ours, theirs) for ours, theirs in zip(name.parts, other.parts, strict=True) if ours != theirs
    ]
    if len(differing) != 1 or differing[0][0][:2] == differing[0][1][:2]:
        return False
    return not any(stem(part) in ORDINARY for part in (*name.parts, *other.parts))
