"""What one sentence asserts: its figures, dates, names and quotations, and the words around them."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import regex

from agent.grounding.clauses import clause_of, topic_of
from agent.grounding.dates import dates
from agent.grounding.figures import Figure, figures
from agent.grounding.language import has_decimal_comma, is_latin, language_of
from agent.grounding.library import Library
from agent.grounding.names import Name, acts_as_name, names
from agent.grounding.number_words import HEDGES
from agent.grounding.sources import Source, blanked
from tools.words import terms, words

_QUOTATION = regex.compile(r"""“([^“”]+)”|"([^"]+)"|«([^«»]+)»|(?<!\w)‘([^‘’]+)’(?!\w)""")
_LABEL = regex.compile(r"[^:.,]{1,60}:(?= )|(?:\p{L}+ ){2,4}[-–—] ")
_BRACKETED = regex.compile(r"\([^()]*\)")
_SIGNPOST = regex.compile(
    r"(?i)^(?:step|option|point|part) \d+[:.]|\b\d (?:\w+ )?(?:reasons|takeaways|things|ways|caveats)\b"
)
_SHORTEST_QUOTATION = 3
_FRAGMENT_WORDS = 4
_USAGE_SOURCES = 3
# Words that join or attribute, and that no source needs to contain.
_GLUE = frozenset(
    terms(
        """according however additionally furthermore moreover overall meanwhile therefore thus hence finally
        including while although said says stated reported noted source sources passage article per yes"""
    )
) | frozenset(terms(" ".join(hedge for hedge in HEDGES if " " not in hedge)))
_INFERENCE = regex.compile(
    r"""(?ix)\b(?:suggest|impl[yi]|indicat|seem|looks?\ (?:like|set|to\ be)|appears?\ to
    |points?\ to|likely|unlikely|probabl|perhaps
    |arguabl|possibl|plausibl|(?-i:may|might|could|should|would)\b|overall|taken\ together|on\ balance
    |in\ (?:short|sum|conclusion|other\ words|my\ view)|therefore|thus|hence|so\ the|bottom\ line|takeaway
    |lesson|worth|recommend|unclear|remains\ to\ be|depends?\ on|makes?\ (?:it|them|sense)|i\ think
    |(?:this|that|which)\ (?:means|makes|shows|matters)|(?:better|best|safer)\ (?:choice|fit|option|bet)
    |highlights|underscores|reflects|शायद|संभव|संकेत|लगता|चाहिए|कुल\ मिलाकर|इसलिए|सकत[ाीे])"""
)
_REPORTS_SPEECH = regex.compile(r"\b(?<![Tt]hat )(?:said|says|told)\b")
_COMPARISON = regex.compile(
    r"(?i)\b(?:than|versus|vs|compared (?:with|to)|unlike|whereas|twice as|times as)\b"
)


@dataclass(frozen=True)
class Setting:
    """What is known apart from the sources that a claim cites."""

    today: date
    library: Library
    question: str = ""
    # That of the whole text, for sentences too short to tell.
    language: str = "en"


class Assertion:
    def __init__(self, text: str, setting: Setting, *, labels: tuple[str, ...] = ()) -> None:
        """`labels` are a table's headers, where the text is one of its rows."""
        self.text = text
        self.today = setting.today
        self.is_row = bool(labels)
        self.language = language_of(text, setting.language)
        self._library = setting.library
        self.words = words(text)
        self.dates = dates(text)
        undated = blanked(text, self.dates)
        found = figures(undated, decimal_comma=has_decimal_comma(self.language))
        self.figures = [figure for figure in found if not _is_manner_of_speech(figure, text)]
        self._prose = blanked(undated, self.figures)
        self._question = setting.question[:500]
        self._labels = frozenset(terms(" ".join(labels)))
        self.is_fragment = len(self.words) <= _FRAGMENT_WORDS
        # Ordered, so that ties fall the same way in every process.
        own = [term for term in terms(self._prose) if term not in _GLUE]
        # Latin names in a Hindi sentence are the name rule's to find: a Hindi source spells them otherwise.
        own = [term for term in own if is_latin(self.language) or not term.isascii()]
        self.terms = tuple(
            dict.fromkeys(own or (terms(self._question) if self.figures or self.dates else ()))
        )

    @cached_property
    def search_terms(self) -> tuple[str, ...]:
        """An answer such as "1969" is about whatever was asked."""
        asked = terms(self._question) if self.is_fragment else []
        return tuple(dict.fromkeys((*terms(self.text), *asked)))

    @cached_property
    def names(self) -> list[Name]:
        prose = self._prose
        if not is_latin(self.language):
            # Brackets after a translated term hold its English, which is no name.
            prose = _BRACKETED.sub(lambda gloss: "¤" * len(gloss[0]), prose)
        label = _LABEL.match(prose)
        found = [name for name in names(prose) if not self._is_only_a_word(name)]
        return [replace(name, is_sure=self._is_sure(name, label.end() if label else 0)) for name in found]

    def topic(self, figure: Figure) -> frozenset[str]:
        """What it says that the figure measures."""
        own = set(self.terms) - self.named
        return clause_of(self.text, figure).topic & own or topic_of(self.text) & own

    @cached_property
    def named(self) -> frozenset[str]:
        return frozenset(term for name in self.names for term in terms(name.text))

    @cached_property
    def quotations(self) -> list[str]:
        quoted = (next(filter(None, match.groups())) for match in _QUOTATION.finditer(self.text))
        return [text for text in quoted if len(words(text)) >= _SHORTEST_QUOTATION]

    @cached_property
    def is_inference(self) -> bool:
        """What someone is reported to think is a fact about them, and no inference of the writer's."""
        return _INFERENCE.search(_REPORTS_SPEECH.split(self.text, 1)[0]) is not None

    def shares_language_with(self, source: Source) -> bool:
        return self.language == source.language or (self.is_fragment and self.text.isascii())

    def _is_only_a_word(self, name: Name) -> bool:
        """A header or a sentence's first word has a capital anyway, so the sources' own usage decides."""
        is_header = set(terms(name.text)) <= self._labels
        if name.is_sure and not is_header:
            return False
        holding = self._library.search(terms(name.text), _USAGE_SOURCES)
        return any(source.has_as_word(name.text) for source in holding) or (is_header and not holding)

    def _is_sure(self, name: Name, label_end: int) -> bool:
        if set(terms(name.text)) <= self._labels:
            return False
        is_coined = any(letter.isupper() or letter.isdigit() for letter in name.text.split()[0][1:])
        if self.language == "de" or name.end <= label_end:
            # German nouns have capitals, and so do labels such as "Market Outlook:".
            return is_coined and not name.is_acronym
        if name.is_sure or not is_latin(self.language) or len(self.words) == 1:
            return True
        if self.is_row:
            return ";" not in self.text[: name.start]
        was_asked = regex.search(rf"\w {regex.escape(name.text)}\b", self._question) is not None
        is_used = any(
            each.has_as_name(name.text) for each in self._library.search(name.parts, _USAGE_SOURCES)
        )
        compares = _COMPARISON.search(self.text) is not None and len(names(self._prose)) > 1
        return (
            was_asked
            or is_used
            or acts_as_name(name, self.text)
            or (compares and not name.text.endswith("s"))
        )


def is_firm(figure: Figure) -> bool:
    """Whether a source has to give it. Writers count "two reasons" and "a third film" for themselves."""
    if figure.text[0].isdecimal() or figure.form == "digits":
        return True
    if figure.unit.measures == "times":
        return False
    return (
        figure.form != "ordinal"
        and figure.form != "fraction"
        and (figure.value > 10 or bool(figure.unit.measures))
    )


def _is_manner_of_speech(figure: Figure, text: str) -> bool:
    if figure.text.lower() in ("one", "एक", "first", "zero"):
        return figure.noun != "quarter"
    return figure.value <= 10 and any(
        found.start() <= figure.start < found.end() for found in _SIGNPOST.finditer(text)
    )
