"""Words beside an attachment or a link: a guess at which is the article or draft, and how to say so."""

import re
from dataclasses import dataclass

from agent.research.mode import Input
from tools.text.links import find_links, is_one_address

_NOTE_CHARS = 300
_ASKS = re.compile(
    r"(?i)\b(?:please|pls|can you|could you|attach(?:ed|ment)|(?:my|this|the) (?:draft|article|file|link))\b"
    r"|^\W*(?:fact-?\s?)?(?:check|verify|review|look|focus|research)\b|कृपया|जाँच(?:ें|ो)|जांच(?:ें|ो)"
)
_ENDS_A_STATEMENT = re.compile(r"[.!।。][\"”’')\]]*$")


@dataclass(frozen=True)
class Taken:
    """The text to work on is the words, or else the link, or else the first attachment."""

    words: str = ""
    link: str | None = None
    # Words that are about the text.
    note: str = ""
    # A link that is not the text, and is read as a source.
    source: str | None = None
    # What was decided, and the label of the button that decides otherwise. Empty if nothing was in doubt.
    said: str = ""
    otherwise: str = ""


def taken(takes: Input, typed: str, files: list[str], *, swapped: bool) -> Taken:
    noun = takes.noun
    as_link, as_words = f"Use the linked page as the {noun}", f"Use my words as the {noun}"
    if is_one_address(typed):
        if not files:
            return Taken(link=typed)
        if swapped:
            return Taken(
                source=typed, said=_said(noun, files[0], "the linked page", "a source"), otherwise=as_link
            )
        said = _said(noun, "the linked page", _listed(files), "sources" if files[1:] else "a source")
        return Taken(link=typed, said=said, otherwise=f"Use {files[0]} as the {noun}")
    if files and not typed:
        said = _said(noun, files[0], _listed(files[1:]), "sources" if files[2:] else "a source")
        return Taken(said=said, otherwise=f"Use {files[1]} as the {noun}") if files[1:] else Taken()
    if files:
        if _is_note(takes, typed) != swapped:
            return Taken(
                note=typed, said=_said(noun, files[0], "your words", "a note about it"), otherwise=as_words
            )
        said = _said(noun, "your words", _listed(files), "sources" if files[1:] else "a source")
        return Taken(words=typed, said=said, otherwise=f"Use {files[0]} as the {noun}")
    links = [link for link in find_links(typed, {}) if is_one_address(link.url)]
    rest = f"{typed[: links[0].start]}{typed[links[0].end :]}".strip() if len(links) == 1 else typed
    # A long text, or one with several links, plainly cites them.
    if len(links) != 1 or len(rest) > _NOTE_CHARS:
        return Taken(words=typed)
    if _is_note(takes, rest) != swapped:
        said = _said(noun, "the linked page", "your words", "a note about it")
        return Taken(link=links[0].url, note=rest, said=said, otherwise=as_words)
    return Taken(words=typed, said=_said(noun, "your words", "the link", "a source"), otherwise=as_link)


def _is_note(takes: Input, words: str) -> bool:
    if len(words) > _NOTE_CHARS:
        return False
    if _ASKS.search(words):
        return True
    # One sentence can be a whole draft, to be checked against the attachment, but hardly a whole article.
    return "\n" not in words and not (takes.is_under_check and _ENDS_A_STATEMENT.search(words))


def _said(noun: str, text: str, other: str, role: str) -> str:
    return f"I took {text} as the {noun}, and {other} as {role}."


def _listed(names: list[str]) -> str:
    return ", ".join(names)
