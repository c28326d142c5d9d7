"""Whether a hit has anything to do with the query. Lenient: it drops only what plainly has not."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from tools.search.source import Hit, Query
from tools.text.words import STOP_WORDS, terms, words

_OPERATOR = re.compile(r"(?<!\S)(?:-\S+|(?:site|filetype|when|before|after):\S+)")
# Found in queries and in pages on every subject.
_GENERIC = frozenset(terms("best top new news latest today current many much list guide review first year"))
_YEAR = re.compile(r"(?:19|20)\d\d")
_PREFIX_CHARS = 5
# Common words of other languages in the Latin script, none of them an English word.
_NOT_ENGLISH = frozenset(
    words(
        """der das und ist von mit ein eine nicht für zu auf im den le les des du et est une dans pour sur
        qui de la el los las del que en por para una es se il di che della è não uma dos em het een van
        zijn och att är og się nie jest na ve bir için yang dan untuk của và là"""
    )
)


def bears_on(query: Query, hit: Hit) -> bool:
    wanted = _key_terms(query.text)
    if not wanted or shares_a_term(query, hit):
        return True
    # Words cannot be compared across languages, so there the engine is believed.
    return _language(f"{hit.title} {hit.snippet}") != _language(query.text)


def shares_a_term(query: Query, hit: Hit) -> bool:
    path = "" if hit.home else unquote(urlsplit(hit.url).path)
    found = terms(f"{hit.title} {hit.snippet} {hit.publisher} {path}")
    return not _key_terms(query.text).isdisjoint(term[:_PREFIX_CHARS] for term in found)


@lru_cache(maxsize=256)
def _key_terms(query: str) -> frozenset[str]:
    found = terms(_OPERATOR.sub(" ", query))
    key = [term for term in found if term not in _GENERIC and not _YEAR.fullmatch(term)]
    return frozenset(term[:_PREFIX_CHARS] for term in key or found)


def _language(text: str) -> str:
    """The main script, with English (or no sign of anything else) told from other Latin text."""
    scripts = Counter(unicodedata.name(char, "?").split()[0] for char in text[:300] if char.isalpha())
    script = scripts.most_common(1)[0][0] if scripts else "LATIN"
    found = words(text)
    foreign = sum(word in _NOT_ENGLISH for word in found)
    is_foreign = foreign > sum(word in STOP_WORDS for word in found) and foreign >= len(found) / 10
    return "OTHER LATIN" if script == "LATIN" and is_foreign else script
