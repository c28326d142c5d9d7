"""Text into comparable words, for any script."""

import re
import threading
import unicodedata
from functools import lru_cache

import regex
import Stemmer

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_HAS_UNSPACED = regex.compile(f"[{_UNSPACED}]")
_UNSPACED_RUN = regex.compile(f"([{_UNSPACED}ー]+)")
# Marks belong to the word: the standard `\w` would split Hindi at every vowel sign.
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*")
# The same for most text, several times faster.
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_INVISIBLE = regex.compile(r"[\p{Cf}\u093c]")
_LATIN_ACCENT = regex.compile(r"[\u0300-\u036f]")
_OTHER_DIGIT = regex.compile(r"(?![0-9])\p{Nd}")
_DEVANAGARI = regex.compile(r"\p{Devanagari}")

STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be been being both but by can could did do does
    each for from had has have he her here him his how i if in into is it its me more most my no nor not of
    on or other our out over s she should so some such t than that the their them then there these they this
    those to too up us very was we were what when where which while who whom whose why will with would
    you your
    और इस इन उस उन एक कब कर करना का कि किया किस की के को कौन क्या गई गए गया जो तक तो था थी थे ने पर भी
    में यह या ये लिए वह वे से ही हुआ हुई हुए है हैं हो""".split()  # noqa: SIM905
)

# Stemmer objects are not thread-safe.
_stemmers = threading.local()


def fold(text: str) -> str:
    """Drop the differences that are not meaning: case, accents, invisible marks, the digits' script."""
    if text.isascii():
        return text.lower()
    text = _LATIN_ACCENT.sub("", _INVISIBLE.sub("", unicodedata.normalize("NFKD", text)))
    text = _OTHER_DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0], 0)), text)
    return unicodedata.normalize("NFC", text).casefold()


def words(text: str) -> list[str]:
    """Folded words in order. Scripts written without spaces give overlapping pairs of characters."""
    text = fold(text)
    if text.isascii():
        return _ASCII_WORD.findall(text)
    if not _HAS_UNSPACED.search(text):
        return list(_WORD.findall(text))
    found: list[str] = []
    for position, run in enumerate(_UNSPACED_RUN.split(text)):
        if position % 2:
            found += [run[start : start + 2] for start in range(max(1, len(run) - 1))]
        else:
            found += _WORD.findall(run)
    return found


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    language = "hindi" if _DEVANAGARI.match(word) else "english"
    if not hasattr(_stemmers, language):
        setattr(_stemmers, language, Stemmer.Stemmer(language, 0))
    return str(getattr(_stemmers, language).stemWord(word))


def terms(text: str) -> list[str]:
    """The stems of the words that carry content."""
    return [stem(word) for word in words(text) if word not in STOP_WORDS]
