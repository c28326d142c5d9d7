"""Each name must be in a source, in some form, with no other name in its place."""

import regex

from agent.grounding.common_words import ORDINARY, TAKEN_AS_KNOWN
from agent.grounding.inquiry import Inquiry, Problem
from agent.grounding.language import is_latin
from agent.grounding.name_forms import is_same, missing_parts
from agent.grounding.names import Name
from agent.grounding.slots import displaces, slot_of
from agent.grounding.sources import Sentence
from tools.words import stem

_SAME_SUBJECT = 0.5
# What can part two names whose order does not matter.
_JOINS = regex.compile(
    r"(?:[\s,&/()'’.-]|\p{Lu}\w*+|(?:and|or|of|the|with|vs|versus|married|met|played|faced|borders|joined)\b)*+"
)
_PRONOUN = regex.compile(r"(?:He|She|It|They|His|Her|Its|Their|The \p{Ll}+)\b")
_ACTS = regex.compile(r" (?:is|was|has|had|said|says|will|won|\w+ed)\b")
_REFERS_BACK = regex.compile(
    r"^(?:The \p{Ll}|It\b|Its\b)|\b(?i:he|she|his|her|they|their|the (?:film|series|company))\b"
)


def check_names(inquiry: Inquiry) -> None:
    text = inquiry.assertion.text
    may_refer_back = _lacks_its_subject(inquiry)
    for name in inquiry.assertion.names:
        if rival := _rival(inquiry, name):
            reason = f"the source says {rival[0].text}, not {name.text}"
            inquiry.problems.append(Problem("contradicted", reason, rival[1]))
            continue
        missing = min(
            (missing_parts(source, name) for source in inquiry.sources), key=len, default=name.parts
        )
        if not missing or not _can_be_ruled_on(inquiry, name):
            continue
        telling = [part for part in name.parts if stem(part) not in ORDINARY]
        is_absent = bool(telling and set(telling) <= set(missing)) or not all(map(str.isalpha, missing))
        is_own_abbreviation = name.is_acronym and text[name.start - 1 : name.end + 1] == f"({name.text})"
        if is_absent and name.is_sure and may_refer_back and name is inquiry.assertion.names[0]:
            inquiry.doubts.append(name.text)
        elif is_absent and name.is_sure and " ".join(name.parts) in TAKEN_AS_KNOWN:
            inquiry.doubts.append(name.text)
            inquiry.lacks_a_name = True
        elif is_absent and name.is_sure and not is_own_abbreviation:
            inquiry.problems.append(Problem("unsupported", f"{name.text} is not named in the sources"))
        else:
            inquiry.doubts.append(name.text)
            inquiry.lacks_a_name |= is_absent and not may_refer_back and bool(_ACTS.match(text, name.end))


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
