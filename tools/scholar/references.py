"""The references in a draft that give a DOI, and whether each names the paper that its DOI does."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import regex

from tools.scholar.dois import mentions
from tools.text.words import terms, words
from tools.types import Paper

# More than a draft of the longest allowed length can list in full.
_MAX_REFERENCES = 600
_MAX_ENTRY_CHARS = 1_500
_LEAST_TITLE_WORDS = 3
_NUMBER = re.compile(r"[\s>*-]*(?:\[\^?(\d{1,3})\]:?|(\d{1,3})[.)])?\s*")
# "Smith, J.", "Smith JA," "Smith, Jane," or "J. Smith": how a reference opens and a sentence does not.
_AUTHORS = regex.compile(
    r"(?:\p{Ll}{2,3} ){0,2}\p{Lu}[\p{L}'’-]+(?: \p{Lu}[\p{L}'’-]+)?"
    r"(?:,? (?:\p{Lu}[ .-]{0,2}){1,3}(?:[.,;(]|et al|and |&)|, \p{Lu}\p{Ll}+(?: \p{Lu})?[.,]"
    r"| et al\.?,? ?\(?\d{4}\)?\.)"
    r"|(?:\p{Lu}\.[ -]?){1,3}\p{Lu}\p{Ll}"
)
_FIRST_NAME = regex.compile(r"\p{Lu}[\p{L}'’-]+")
_LIST_HEADING = re.compile(r"(?im)^[#* ]*(?:references|bibliography|works cited|sources|notes)[*: ]*$")
_YEAR = re.compile(r"\b(?:19|20)\d\d[a-z]?\b")
_ADDRESS = re.compile(r"(?<!\S)\S*?(?:https?://|doi\.org|10\.\d{4,9}/)\S*|\bdoi\b:?", re.IGNORECASE)
_PART_END = re.compile(r"[.?!](?:\s|$)|[\"“”()\[\];]")
_NOT_A_TITLE = re.compile(r"(?i)\s*(?:accessed|retrieved|available|published|epub|in:? |vol\b|pp?\b)")


@dataclass(frozen=True)
class Reference:
    doi: str
    # The entry's words. Empty if the DOI stands in running prose, or shares its entry with another.
    entry: str = ""
    # What the text cites it by, as in [3].
    number: str | None = None

    def is_cited_by_name_in(self, sentence: str) -> bool:
        """As in "(Smith et al., 2019)"."""
        name, year = self._name_and_year
        if not (name and year and year in sentence and name in sentence):
            return False
        return re.search(rf"\b{re.escape(name)}\b[^;\d]{{0,40}}{year}\b", sentence) is not None

    @cached_property
    def _name_and_year(self) -> tuple[str, str]:
        name, year = _FIRST_NAME.search(self.entry), _YEAR.search(self.entry)
        return (name[0], year[0]) if name and year else ("", "")


def references(draft: str) -> Iterator[Reference]:
    heading = _LIST_HEADING.search(draft)
    for mention in islice(mentions(draft), _MAX_REFERENCES):
        start = _entry_start(draft, mention.start)
        line = draft[start : start + _MAX_ENTRY_CHARS]
        line = line[: mention.start - start] + line[mention.start - start :].partition("\n")[0]
        marker = _NUMBER.match(line)
        assert marker
        entry = line[marker.end() :]
        is_listed = heading is not None and heading.end() <= start
        is_entry = (is_listed or _AUTHORS.match(entry.lstrip("*_["))) and _YEAR.search(
            _ADDRESS.sub("", entry)
        )
        is_alone = all(each.doi == mention.doi for each in mentions(entry))
        yield Reference(
            mention.doi,
            entry if is_entry and is_alone else "",
            marker[1] or (marker[2] if is_entry or is_listed else None),
        )


def names_another_title(reference: Reference, paper: Paper) -> bool:
    """Some styles give no title at all, so a title must be there, and be plainly another."""
    text = _ADDRESS.sub(" ", reference.entry)
    # Registries give a subtitle that references often leave out, and a retracted paper gains a prefix.
    parts = [set(terms(part)) for part in [paper.title, *paper.title.split(": ")]]
    given = set(terms(text))
    if not parts[0] or any(
        len(part & given) > max(len(part) / 2, min(1, len(parts[0]) - 1)) for part in parts
    ):
        return False
    return any(_is_title(part, paper) for part in _PART_END.split(text))


def _entry_start(draft: str, position: int) -> int:
    """The start of the line, or of an earlier one if the entry was wrapped."""
    start = candidate = draft.rfind("\n", 0, position) + 1
    while position - candidate < _MAX_ENTRY_CHARS // 2:
        marker = _NUMBER.match(draft, candidate)
        assert marker
        if marker[1] or marker[2] or _AUTHORS.match(draft, marker.end()):
            return candidate
        earlier = draft.rfind("\n", 0, max(0, candidate - 1)) + 1
        above = draft[earlier:candidate]
        if not above.strip() or any(mentions(above)) or draft[candidate] in "-*":
            break
        candidate = earlier
    return start


def _is_title(part: str, paper: Paper) -> bool:
    found = [word for word in regex.findall(r"\p{L}+", part) if len(word) > 2]
    known = words(" ".join([paper.venue, *paper.authors]))
    # A journal's name is often cut short, word by word.
    new = [word for word in found if not any(name.startswith(word.casefold()) for name in known)]
    is_names = part.count(",") >= len(found) / 3 and all(word[0].isupper() or word == "and" for word in found)
    return len(new) >= _LEAST_TITLE_WORDS and not is_names and not _NOT_A_TITLE.match(part)
