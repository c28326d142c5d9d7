"""A web page's main text, with its tables and lists."""

import re
from typing import Any
from urllib.parse import urljoin

import lxml.html
import trafilatura
from lxml import etree

from tools.errors import ToolError
from tools.reading.metadata import Metadata
from tools.reading.parsed import Parsed, clean, markdown_link, one_line
from tools.reading.render import render
from tools.reading.tables import flatten_tables
from tools.reading.walls import refuse_if_wall

# trafilatura's time grows faster than the page: a few megabytes take it past any deadline.
_MAX_ELEMENTS = 12_000
_MAX_TAGS = 600_000
# Below this it has given up, and returns the page's words in one heap, menus included.
_MIN_MAIN_CHARS = 400

_PARSER = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
_NEVER_TEXT = ("style", "svg", "template", "iframe", "select", "textarea", "object", "canvas", "rt")
_FURNITURE_TAGS = frozenset(
    ["head", "title", "script", "noscript", "nav", "aside", "footer", "button", "dialog"]
)
_FURNITURE_NAME = re.compile(
    r"(?:^|[\s_-])(?:nav|navbar|navbox|navigation|menu|sidebar|footer|contentinfo|complementary|cookies?|consent"
    r"|breadcrumbs?|related|comments?|share|newsletter|advert|ads?|reflist)(?:$|[\s_-])",
    re.IGNORECASE,
)
_HIDDEN_STYLE = re.compile(r"display:\s*none|visibility:\s*hidden", re.IGNORECASE)
_RAISED = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")


def read_html(markup: str, url: str, keep_links: bool) -> Parsed:
    if markup.count("<") > _MAX_TAGS:
        raise ToolError("too_large", f"The page has more than {_MAX_TAGS:,} tags.")
    # Browsers read on past a stray closing tag; libxml2 does not.
    markup = re.sub(r"(?i)</(?:html|body)\s*>", "", markup.replace("\x00", ""))
    root = etree.fromstring(markup.encode(errors="replace"), _PARSER) if markup.strip() else None
    if root is None:
        return Parsed("")
    if any("depth" in error.message.lower() for error in _PARSER.error_log.filter_from_fatals()):
        raise ToolError("too_large", "The page's tags are nested too deeply to read.")
    about = Metadata(root, url)
    has_scripts = root.find(".//script") is not None or root.find(".//noscript") is not None
    _simplify(root)
    links = _number_links(root, url) if keep_links else []
    text = _main_text(root)
    refuse_if_wall(one_line(about.title), text, has_scripts)
    text = _restore_links(text, links) if keep_links else text
    return Parsed(clean(text), about.title, about.published(text), about.publisher)


def _main_text(root: Any) -> str:
    tables = [text for element, text in flatten_tables(root) if not _is_inside_furniture(element)]
    text = ""
    if root.xpath("count(//*)") <= _MAX_ELEMENTS:
        found: Any = trafilatura.bare_extraction(root, fast=True, include_comments=False)
        text = render(found.body) if found else ""
    if len(text) < _MIN_MAIN_CHARS:
        return _whole_page(root)
    # Prices and specifications often stand outside what looks like the article.
    lost = [table for table in tables if table.rpartition("\n")[2] not in text and re.search(r"\d", table)]
    return "\n\n".join([text, *lost])


def _whole_page(root: Any) -> str:
    for element in [element for element in root.iter() if _is_furniture(element)]:
        element.drop_tree()
    return render(root)


def _is_furniture(element: Any) -> bool:
    if element.tag in _FURNITURE_TAGS:
        return True
    if not element.attrib or element.tag in ("html", "body", "main", "article"):
        return False
    names = " ".join(element.get(name, "") for name in ("class", "id", "role"))
    # A wrapper such as "has-sidebar" holds the content too.
    return _is_hidden(element) or bool(
        _FURNITURE_NAME.search(names) and next(element.iter("main", "article", "h1"), None) is None
    )


def _is_inside_furniture(element: Any) -> bool:
    return any(map(_is_furniture, [element, *element.iterancestors()]))


def _is_hidden(element: Any) -> bool:
    return element.get("hidden") is not None or bool(_HIDDEN_STYLE.search(element.get("style", "")))


def _simplify(root: Any) -> None:
    etree.strip_elements(root, *_NEVER_TEXT, with_tail=False)
    for script in list(root.iter("script")):
        # trafilatura can find an article's text in its structured data.
        if script.get("type") != "application/ld+json":
            script.drop_tree()
    for element in root.xpath("//table//*[@style or @hidden] | //table[@style or @hidden] | //span[@style]"):
        if _is_hidden(element):
            element.drop_tree()
    for raised in list(root.iter("sup")):
        label = raised.text_content().strip()
        if re.fullmatch(r"\[[^\]]{1,20}\]", label):
            raised.drop_tree()
        elif re.fullmatch(r"[-−+]?[0-9]{1,3}", label):
            # Otherwise 10 to the 6th, or 10 with footnote 6, would read as 106.
            raised.clear(keep_tail=True)
            raised.text = label.translate(_RAISED)
    for formula in list(root.iter("math")):
        source = formula.get("alttext") or formula.text_content()
        formula.clear(keep_tail=True)
        formula.tag, formula.text = "span", clean(source)
    # trafilatura drops these with their text, even from the middle of a sentence.
    etree.strip_tags(root, "time", "nobr", "ins", "data", "bdi", "wbr", "ruby")


def _number_links(root: Any, url: str) -> list[str]:
    """Write each link's number around its label, where it passes through extraction as text."""
    targets: list[str] = []
    base = root.xpath("string(//base/@href)")
    for link in root.xpath("//a[@href][not(starts-with(@href, '#'))]"):
        try:
            target = urljoin(urljoin(url, base), link.get("href").strip())
        except ValueError:
            continue
        label = link.text_content()
        if target.startswith(("http://", "https://")) and label.strip():
            link.clear(keep_tail=True)
            link.text = (
                f"{' ' * label[0].isspace()}⟦{len(targets)}⟬{one_line(label)}⟧{' ' * label[-1].isspace()}"
            )
            targets.append(target)
    return targets


def _restore_links(text: str, targets: list[str]) -> str:
    def link(found: re.Match[str]) -> str:
        return markdown_link(found[2], targets[int(found[1])]) if int(found[1]) < len(targets) else found[0]

    return re.sub(r"⟦([0-9]{1,7})⟬([^⟦⟧]*)⟧", link, text)
