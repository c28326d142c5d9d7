"""Each name must be in a source, in some form, with no other name in its place."""

import regex

from agent.grounding.common_words import ORDINARY, SAME_NAMES
from agent.grounding.inquiry import Inquiry, Problem
from agent.grounding.language import consonants, is_latin
from agent.grounding.names import Name
from agent.grounding.slots import Slot, displaces
from agent.grounding.sources import Sentence, Source
from tools.words import stem, words

_ENDING = regex.compile(r"(?<=....)(?:ians?|ans?|ese|ish|ic|ia|[aeiony])$")
_ENDINGS = ("", "a", "e", "o", "y", "i", "ia", "an", "ian", "ese", "ish", "ic")
_SAME_SUBJECT = 0.5


def check_names(inquiry: Inquiry) -> None:
    assertion = inquiry.assertion
    for name in assertion.names:
        if rival := _rival(inquiry, name):
            reason = f"the source says {rival[0].text}, not {name.text}"
            inquiry.problems.append(Problem("contradicted", reason, rival[1]))
            continue
        missing = min((_missing(source, name) for source in inquiry.sources), key=len, default=name.parts)
        if not missing or not _can_be_ruled_on(inquiry, name):
            continue
        telling = [part for part in name.parts if stem(part) not in ORDINARY]
        is_coined = any(not part.isalpha() for part in missing)
        if name.is_sure and (is_coined or (telling and set(telling) <= set(missing))):
            inquiry.problems.append(Problem("unsupported", f"{name.text} is not named in the sources"))
        else:
            inquiry.doubts.append(name.text)


def mentions(source: Source, name: Name) -> bool:
    return len(_missing(source, name)) < len(name.parts)


def _can_be_ruled_on(inquiry: Inquiry, name: Name) -> bool:
    """Translation respells names (Londres, लंदन), but leaves codes and a Hindi text's Latin names alone."""
    if inquiry.readable or not inquiry.sources or not all(map(str.isalpha, name.parts)):
        return True
    in_latin = name.text.isascii() and all(is_latin(source.language) for source in inquiry.sources)
    return in_latin and not is_latin(inquiry.assertion.language)


def _missing(source: Source, name: Name) -> tuple[str, ...]:
    missing = tuple(part for part in name.parts if not _has_part(source, part))
    if not missing:
        return ()
    if any(
        f" {other} " in source.wording for other in SAME_NAMES.get(" ".join(name.parts), ()) if other != "us"
    ):
        return ()
    if name.is_acronym and name.parts[0].removesuffix("s" * name.text.endswith("s")) in source.initials:
        return ()
    initials = "".join(part[0] for part in name.parts).upper()
    if len(initials) > 1 and f" {initials.lower()} " in source.wording and initials in source.document.text:
        return ()
    return missing


def _has_part(source: Source, part: str) -> bool:
    if stem(part) in source.vocabulary or f" {part} " in source.wording:
        return True
    if not part.isalpha() or len(part) <= 4:
        # "GPT-4", "GPT 4" and "GPT4" are one name, and so are "US" and "U.S.".
        return any(f" {spelling} " in source.wording for spelling in _spacings(part)) or _sounds(source, part)
    root = _ENDING.sub("", part)
    if any(stem(root + ending) in source.vocabulary for ending in _ENDINGS):
        return True
    joined = any(f" {part[:cut]} {part[cut:]} " in source.wording for cut in range(2, min(len(part), 20) - 1))
    return joined or part in source.document.url.lower() or _sounds(source, part)


def _spacings(part: str) -> list[str]:
    pieces = regex.findall(r"\d|\D+", part)[:6] if not part.isalpha() else list(part)
    spellings = pieces[:1]
    for piece in pieces[1:]:
        spellings = [start + gap + piece for start in spellings for gap in ("", " ")]
    return spellings


def _sounds(source: Source, part: str) -> bool:
    return source.language == "DEVANAGARI" and part.isalpha() and consonants(part) in source.sounds


def _rival(inquiry: Inquiry, name: Name) -> tuple[Name, Sentence] | None:
    """The name that the source has where the claim has this one."""
    text = inquiry.assertion.text
    slot = Slot(text, name)
    sentences = [each for each in inquiry.closest[:4] if each.source in inquiry.readable]
    candidates = [(other, each) for each in sentences for other in each.names]
    own = max(
        (slot.likeness(each.text, other) for other, each in candidates if _is_same(name, other)), default=0
    )
    claimed = set(inquiry.assertion.words)
    for other, sentence in candidates:
        if _is_same(name, other) or inquiry.share(sentence.own_terms) < _SAME_SUBJECT:
            continue
        if set(words(other.text)) <= claimed or not (
            name.is_sure or other.is_sure or _is_name(other, sentence)
        ):
            continue
        missing = _missing(sentence.source, name)
        if missing and _is_namesake(name, other):
            return other, sentence
        # A name that the page does have may be a fair stand-in, so its place must agree further.
        margin = 0 if missing else 2
        if displaces(slot.likeness(sentence.text, other) - margin, own) and (
            missing or name.is_sure or _is_name(name, sentence)
        ):
            return other, sentence
    return None


def _is_name(name: Name, sentence: Sentence) -> bool:
    """Whether a word that opens a sentence is one that the page never writes in lower case."""
    return f" {name.text.lower()}" not in sentence.source.document.text


def _is_namesake(name: Name, other: Name) -> bool:
    """Two people of one surname, or one first name."""
    return (
        len(name.parts) == len(other.parts) == 2
        and sum(map(str.__eq__, name.parts, other.parts)) == 1
        and not any(stem(part) in ORDINARY for part in (*name.parts, *other.parts))
        and name.parts[0][:2] + name.parts[1][:2] != other.parts[0][:2] + other.parts[1][:2]
    )


def _is_same(one: Name, other: Name) -> bool:
    short, full = sorted((one.parts, other.parts), key=len)
    if "".join(short) in ("".join(full), "".join(part[0] for part in full)):
        return True
    if " ".join(short) in SAME_NAMES.get(" ".join(full), ()):
        return True
    return {_root(part) for part in short} <= {_root(part) for part in full}


def _root(part: str) -> str:
    return stem(_ENDING.sub("", part))
