"""A rough guess at a text's language: enough to know when comparing words means nothing."""

import unicodedata
from collections import Counter
from itertools import groupby

import regex

from tools.words import fold

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_SAMPLE_CHARS = 2000
_FUNCTION_WORDS = {
    language: frozenset(listed.split())
    for language, listed in {
        "en": """the of and to in is was that for with are by it from has have on as at an its were a this
            he she they not but or than will per no do""",
        "es": """el la los las de del que y en es por con una un para se su sus fue al tiene a más son está
            hay no unos años millones""",
        "fr": """le la les des de du et est en une un dans pour que qui sur au aux par avec été a à il elle
            ils ont sont sa ses ce cette pas d l qu ans on environ milliard milliards""",
        "de": """der die das und ist von mit den im ein eine für auf wurde nicht zu dem hat in es er sie
            sind bei um am an aus rund etwa nach wird wurden hatte""",
        "pt": """o os as de do da dos das que e em é um uma para com não foi no na tem a são ele ela mais
            anos milhões bilhão bilhões""",
        "it": """il lo la gli le di del della che e è un una per con non nel sono ha in a l dell più anni
            stato milioni miliardi""",
        "nl": "de het een en van is op met voor zijn niet werd dat heeft in er ongeveer miljoen miljard",
        "id": "yang dan di dengan untuk dari ini itu pada adalah tidak ke",
    }.items()
}
_SAME_WRITING = {"HIRAGANA": "CJK", "KATAKANA": "CJK", "KATAKANA-HIRAGANA": "CJK"}
_CONSONANTS = str.maketrans("कखगघचछजझटठडढणतथदधनंँपफबभमरृलशषसcqfzx", "kkggkkjjttddnttddnnnppbbmrrlssskkpjk")


def language_of(text: str, likely: str = "en") -> str:
    """A code such as "en" for Latin script, else the script's name in capitals. `likely` settles a tie."""
    found = _WORD.findall(text[:_SAMPLE_CHARS])
    if not text.isascii():
        # Capitalised Latin words are left out: names keep their script in a Hindi sentence.
        scripts = Counter(_script(word) for word in found if not (word.isascii() and word[0].isupper()))
        latin = scripts.pop("LATIN", 0)
        if scripts and 2 * scripts.total() >= latin:
            return scripts.most_common(1)[0][0]
    lower = [word for word in found[1:] if word.islower()] + [word.lower() for word in found[:1]]
    counts = {code: sum(map(known.__contains__, lower)) for code, known in _FUNCTION_WORDS.items()}
    likely = likely if likely in counts else "en"
    best = max(counts, key=lambda code: (counts[code], code == likely))
    if best == "en" or counts[best] <= counts["en"]:
        return likely if counts[likely] == counts[best] else "en"
    # One "de" or "La" may be part of a name, unless accents bear it out or it leads an ordinary word.
    leads = len(found) > 2 and lower[-1] in _FUNCTION_WORDS[best] and found[1].islower()
    is_accented = any(not word.isascii() for word in (found if lower[-1] in _FUNCTION_WORDS[best] else lower))
    return best if counts[best] >= 2 or leads or is_accented else likely


def is_latin(language: str) -> bool:
    return language.islower()


def has_decimal_comma(language: str) -> bool:
    return language in ("CYRILLIC", "GREEK") or (is_latin(language) and language != "en")


def consonants(word: str) -> str:
    """What a name keeps between Latin script and Devanagari: "Modi" and "मोदी" both give "md"."""
    kept = regex.sub(r"[^bdgjklmnprst]", "", fold(word).translate(_CONSONANTS))
    return "".join(letter for letter, _ in groupby(kept.replace("j", "g")))


def _script(word: str) -> str:
    name = unicodedata.name(word[0], "LATIN").partition(" ")[0]
    return _SAME_WRITING.get(name, name)
