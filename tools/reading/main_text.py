"""Which of a page's text is its content.

trafilatura is built for articles and is trusted on them. On other pages (prices, documentation, threads)
it leaves out facts, so there it only shows where the content lies, and the page is read more generously.
"""

import re
from typing import Any

import trafilatura

from tools.reading.render import Line, join, lines_of
from tools.reading.tables import flatten_tables

# trafilatura's time grows faster than the page: a few megabytes take it past any deadline.
_MAX_ELEMENTS = 12_000
# Below this it has given up, and returns the page's words in one heap, menus included.
_MIN_MAIN_CHARS = 400
_PROBE_CHARS = 30

_FURNITURE_TAGS = frozenset(["head", "title", "script", "noscript", "nav", "aside", "footer", "dialog"])
_NEVER_FURNITURE = frozenset(["html", "body", "main", "article"])
_FURNITURE_NAME = re.compile(
    r"(?:^|[\s_-])(?:nav|navbar|navbox|navigation|menu|sidebar|footer|contentinfo|complementary|cookies?"
    r"|consent|breadcrumbs?|related|share|newsletter|advert|ads?|reflist|editsection|skip)(?:$|[\s_-])",
    re.IGNORECASE,
)
_COMMENTS_NAME = re.compile(r"(?:^|[\s_-])comments?(?:$|[\s_-])", re.IGNORECASE)
_HIDDEN_STYLE = re.compile(r"display:\s*none|visibility:\s*hidden", re.IGNORECASE)


def main_text(root: Any, *, is_article: bool, with_comments: bool) -> str:
    tables = [text for table, text in flatten_tables(root) if not _is_in_furniture(table, with_comments)]
    found: Any = None
    if root.xpath("count(//*)") <= _MAX_ELEMENTS:
        found = trafilatura.bare_extraction(root, fast=True, include_comments=False)
    main = lines_of(found.body) if found else []
    text = join(main)
    if len(text) < _MIN_MAIN_CHARS:
        return join(_page_lines(root, with_comments))
    if not is_article and (lines := _around(main, _page_lines(root, with_comments))):
        return join(lines)
    # Prices and specifications often stand outside what looks like the article.
    lost = [table for table in tables if table.rpartition("\n")[2] not in text and re.search(r"\d", table)]
    return "\n\n".join([text, *lost])


def is_hidden(element: Any) -> bool:
    has_attribute = element.get("hidden") not in (None, "until-found")
    return has_attribute or bool(_HIDDEN_STYLE.search(element.get("style", "")))


def _around(main: list[Line], page: list[Line]) -> list[Line]:
    """The whole stretch of the page that holds the main text, and whatever else is not mostly links."""
    wanted = "".join(_squeezed(line.text) for line in main)
    places = [number for number, line in enumerate(page) if _is_in(wanted, _squeezed(line.text))]
    # Content under a misleading name has been taken for furniture.
    if sum(len(line.text) for line in page) < 0.8 * len(wanted) or not places:
        return []
    return [
        line
        for number, line in enumerate(page)
        if places[0] <= number <= places[-1] or line.linked_chars < len(line.text) / 2
    ]


def _squeezed(text: str) -> str:
    return text.replace(" ", "")


def _is_in(wanted: str, text: str) -> bool:
    return len(text) >= _PROBE_CHARS and text[:_PROBE_CHARS] in wanted


def _page_lines(root: Any, with_comments: bool) -> list[Line]:
    for element in [element for element in root.iter() if _is_furniture(element, with_comments)]:
        element.drop_tree()
    mains = root.xpath("//main")
    return (lines_of(mains[0]) if len(mains) == 1 and not with_comments else []) or lines_of(root)


def _is_in_furniture(element: Any, with_comments: bool) -> bool:
    return any(_is_furniture(each, with_comments) for each in [element, *element.iterancestors()])


def _is_furniture(element: Any, with_comments: bool) -> bool:
    if element.tag in _FURNITURE_TAGS:
        # Inside the content, an aside is a fact box or a note.
        return element.tag != "aside" or next(element.iterancestors("main", "article"), None) is None
    if element.tag == "button":
        # One that opens a section is that section's heading.
        return element.get("aria-expanded") is None
    if not element.attrib or element.tag in _NEVER_FURNITURE:
        return False
    if is_hidden(element):
        return True
    names = " ".join(element.get(name, "") for name in ("class", "id", "role"))
    is_comments = not with_comments and element.tag != "span" and _COMMENTS_NAME.search(names)
    is_named = bool(is_comments or _FURNITURE_NAME.search(names))
    # A wrapper such as "has-sidebar" holds the content too.
    return is_named and next(element.iter("main", "h1", *([] if is_comments else ["article"])), None) is None
