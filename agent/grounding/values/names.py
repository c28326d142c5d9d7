"""The names in a sentence, found by their capital letters."""

from dataclasses import dataclass

import regex

from agent.grounding.values.name_words import ORDINARY, TAKEN_AS_KNOWN, TITLES
from tools.text.words import STOP_WORDS, fold, stem, words

_LETTER = r"\p{Latin}\p{Cyrillic}\p{Greek}"
_PART = rf"(?:(?:\p{{Lu}}\.){{2,}}|\p{{Ll}}{{0,2}}\p{{Lu}}[{_LETTER}\p{{M}}\d]*(?:[-.]?\d[A-Za-z\d]*){{0,4}})"
_JOINT = r"(?:[ -]|(?<=\b\p{Lu})(?:\. |['’]))"
_RUN = regex.compile(rf"(?<![{_LETTER}\d°]){_PART}(?:{_JOINT}{_PART}){{0,7}}")
_PARTS = regex.compile(_PART)
_OPENS_CLAUSE = regex.compile(r"""(?r)(?:^|[:;|.!?—–•"“‘]|\s['-])[\s("“‘']*$""")
_ORDINARY_ENDING = regex.compile(
    r"...(?:ly|ing|ed|tions?|sions?|ments?|ness|ity|ities|ous|ful|ive|ical|ists|ers)$"
)
# What only a person or a body does, and how one is introduced.
_ACTS = regex.compile(
    r"""(?x)['’]s\ |\ (?:also\ |now\ |later\ |has\ |had\ )?(?:said|says|told|announced|reported|posted|sold
    |sells|delivered|employs|won|founded|launched|acquired|bought|signed|scored|wrote|directed|earned|died
    |married|joined|owns|hired|beat|defeated|paid|funded|built|designed|developed|invented|discovered|plans
    |agreed|denied|sued|resigned|was\ (?:born|founded|elected)|is\ (?:based|headquartered))\b"""
)
# Italy and Boeing only end like ordinary words.
_SEEMS_NAME = regex.compile(
    r"\w+(?:ly (?:is|was|has|had|won)\b|(?:ly|ing)(?:['’]s | (?:said|sold|delivered|reported)))"
)
_COMPASS = regex.compile(r"(?:north|south|east|west)+(?:ern)?|central")
_PERIOD = regex.compile(r"(?:q[1-4]|h[12]|fy\d*)")


@dataclass(frozen=True, slots=True)
class Name:
    text: str
    start: int
    end: int
    # Folded, without titles and initials; "GPT-4" is one part.
    parts: tuple[str, ...]
    # False where any word would have a capital, as at the start of a sentence.
    is_sure: bool

    @property
    def is_acronym(self) -> bool:
        return len(self.parts) == 1 and self.text.rstrip("s").isupper() and self.parts[0].isalpha()

    @property
    def is_taken_as_known(self) -> bool:
        return " ".join(self.parts) in TAKEN_AS_KNOWN or (
            self.parts[-1] in TAKEN_AS_KNOWN and all(map(_COMPASS.fullmatch, self.parts[:-1]))
        )

    @property
    def telling(self) -> list[str]:
        """The parts that set it apart: "Karsund", of "Karsund Bridge"."""
        return [part for part in self.parts if stem(part) not in ORDINARY]


def names(text: str) -> list[Name]:
    found = []
    for run in _RUN.finditer(text):
        opens = _OPENS_CLAUSE.search(text[max(0, run.start() - 6) : run.start()]) is not None
        parts = list(_PARTS.finditer(text, *run.span()))
        if (
            opens
            and _is_ordinary(parts[0][0], alone=len(parts) == 1)
            and not _SEEMS_NAME.match(text, run.start())
        ):
            parts, opens = parts[1:], False
        parts = [part for part in parts if _identifies(part[0])]
        if parts:
            start, end = parts[0].start(), parts[-1].end()
            is_sure = not opens or len(parts) > 1 or not parts[0][0].istitle() or not parts[0][0].isalpha()
            keys = tuple("".join(words(part[0])) for part in parts)
            found.append(Name(text[start:end], start, end, keys, is_sure))
    return found


def acts_as_name(name: Name, text: str) -> bool:
    """A singular with no article that does what people do is a name, though it opens the sentence."""
    is_plural = name.text.endswith("s") and not name.text.endswith(("us", "ss", "is"))
    return not is_plural and _ACTS.match(text, name.end) is not None


def _is_ordinary(word: str, *, alone: bool) -> bool:
    if not word.istitle():
        return False
    word = fold(word)
    return stem(word) in ORDINARY or (
        _ORDINARY_ENDING.search(word) is not None and (alone or word[-2:] == "ly")
    )


def _identifies(word: str) -> bool:
    key = fold(word).replace(".", "")
    is_function_word = key in STOP_WORDS and not word.isupper()
    return len(key) > 1 and key not in TITLES and not is_function_word and not _PERIOD.fullmatch(key)
