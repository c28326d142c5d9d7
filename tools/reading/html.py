"""A web page's main text, with its tables and lists."""

import re
from itertools import islice
from typing import Any
from urllib.parse import urljoin

import lxml.html
from lxml import etree

from tools.errors import ToolError
from tools.reading.main_text import is_hidden, main_text
from tools.reading.metadata import Metadata
from tools.reading.parsed import Parsed, clean, located, markdown_link, one_line, raised
from tools.reading.structured import structured_article
from tools.reading.walls import NEEDS_SCRIPTS, refuse_if_challenge, refuse_if_wall

_MAX_TAGS = 400_000
_MAX_LINKS = 3_000
_MAX_HIDDEN_CHARS = 2_000
# With less text than this, a page may be a shell that scripts fill.
_THIN_CHARS = 300

_PARSER = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
# The usual look-up is Python code that runs whenever an element is touched, only to add helpers for forms.
_PARSER.set_element_class_lookup(etree.ElementDefaultClassLookup(element=lxml.html.HtmlElement))
_NEVER_TEXT = ("style", "svg", "template", "iframe", "select", "textarea", "object", "canvas", "rt")
_PRICE = re.compile(r"[$€£₹¥]\s*\d|\d\s*€")
_STRUCK_STYLE = re.compile(r"text-decoration(?:-line)?\s*:[^;]*line-through", re.IGNORECASE)
_STRUCK_CLASS = re.compile(
    r"line-through|strike-?(?:through|out)|strike|struck|(?:old|was)[-_]*price|price[-_]*(?:old|was)",
    re.IGNORECASE,
)


def read_html(markup: str, url: str, keep_links: bool, is_community: bool) -> Parsed:
    if markup.count("<") > _MAX_TAGS:
        raise ToolError("too_large", f"The page has more than {_MAX_TAGS:,} tags.")
    # Browsers read on past a stray closing tag; libxml2 does not.
    markup = re.sub(r"(?i)</(?:html|body)\s*>", "", markup.replace("\x00", ""))
    root = etree.fromstring(markup.encode(errors="replace"), _PARSER) if markup.strip() else None
    if root is None:
        return Parsed("")
    if any("depth" in error.message.lower() for error in _PARSER.error_log.filter_from_fatals()):
        raise ToolError("too_large", "The page's tags are nested too deeply to read.")
    _close_head(root)
    refuse_if_challenge(root)
    about = Metadata(root, url)
    stored, onward = structured_article(root), root.xpath("string(//meta[@http-equiv='refresh']/@content)")
    has_scripts = root.find(".//script") is not None or root.find(".//noscript") is not None
    _drop_struck(root)
    _simplify(root)
    base = root.xpath("string(//base/@href)")
    in_text = filter(_is_in_text, islice(_links(root), _MAX_LINKS))
    labelled = [(one_line(link.text_content()), link.get("href")) for link in in_text]
    links = _number_links(root, url, base) if keep_links else []
    _keep_from_loss(root)
    everything = "\n".join(islice(filter(str.strip, root.itertext()), 40))
    text = main_text(root, is_article=about.is_article and not is_community, with_comments=is_community)
    if len(text) < min(_THIN_CHARS, len(stored)):
        text = stored
    if not text.strip("# ") and "=" in onward:
        raise ToolError("unreadable", f"It only redirects to {one_line(onward.partition('=')[2])[:200]}.")
    # A page that is all banner has no main text, and the banner says why.
    refuse_if_wall(one_line(about.title), text or everything)
    if has_scripts and text.lstrip("# ") in ("", about.title) and len(text.split()) < 5:
        raise ToolError("unreadable", NEEDS_SCRIPTS)
    text = clean(_restore_links(text, links) if keep_links else text)
    shown = ((label, _target(url, base, href)) for label, href in labelled if label and label in text)
    return Parsed(
        text,
        about.title,
        about.published(text),
        about.publisher,
        links=located(text, ((label, target) for label, target in shown if target)),
        awaits_scripts=has_scripts and len(text) < _THIN_CHARS,
        paper=about.paper,
    )


def _close_head(root: Any) -> None:
    """The body tag is optional. Without it, libxml2 leaves tags that are new in HTML5 in the head."""
    if stray := root.xpath(
        "head/*[self::article or self::main or self::section or self::header or self::figure]"
    ):
        body = root.find("body")
        (etree.SubElement(root, "body") if body is None else body)[:0] = stray


def _drop_struck(root: Any) -> None:
    """What is struck out is not current. Of a style sheet, only rules for one plain class are followed."""
    classes = {
        selector.strip().partition(".")[2]
        for style in root.iter("style")
        if "line-through" in (style.text or "")
        for selectors, _, rule in (block.rpartition("{") for block in style.text.split("}"))
        if _STRUCK_STYLE.search(rule)
        for selector in selectors.split(",")
        if re.fullmatch(r"\s*\w*\.[\w-]+\s*", selector)
    }
    # Most pages have no such class, and then their many elements with a class need no look.
    used = set(" ".join(root.xpath("//body//@class", smart_strings=False)).split())
    named = set(filter(_STRUCK_CLASS.fullmatch, used))
    styled = "@style or @class" if named or classes & used else "@style"
    for element in root.xpath(f"//del | //s | //strike | //body//*[{styled}]"):
        names = element.get("class", "").split()
        is_styled = _STRUCK_STYLE.search(element.get("style", "")) or classes.intersection(names)
        is_named = named.intersection(names) and len(element.text_content()) < 40
        if element.tag in ("del", "s", "strike") or is_styled or is_named:
            # Emptied and not dropped, so that a table keeps its columns.
            element.clear(keep_tail=True)
            element.tag = element.tag if element.tag in ("td", "th", "tr", "li") else "span"


def _simplify(root: Any) -> None:
    etree.strip_elements(root, *_NEVER_TEXT, with_tail=False)
    for script in list(root.iter("script")):
        # trafilatura can find an article's text in its structured data.
        if script.get("type") != "application/ld+json":
            script.drop_tree()
    for element in root.xpath("//body//*[@style or @hidden]"):
        if is_hidden(element) and not _awaits_a_script(element):
            element.drop_tree()
    for mark in list(root.iter("sup")):
        label = one_line(mark.text_content())
        if re.fullmatch(r"\[[^\]]{1,20}\]", label):
            mark.drop_tree()
        elif 0 < len(label) < 20 and mark.getparent() is not None:
            # One that links to a note is no power, whatever it follows.
            is_link = mark.find(".//a") is not None or mark.getparent().tag == "a"
            label = raised("" if is_link else _text_before(mark), label)
            mark.clear(keep_tail=True)
            mark.tag, mark.text = "span", label
    for formula in list(root.iter("math")):
        source = formula.get("alttext") or formula.text_content()
        formula.clear(keep_tail=True)
        formula.tag, formula.text = "span", clean(source)


def _text_before(element: Any) -> str:
    previous = element.getprevious()
    if previous is None:
        return element.getparent().text or ""
    return str(previous.tail or previous.text_content())


def _awaits_a_script(hidden: Any) -> bool:
    """A long hidden text, or one with its own heading, is likely to be a slide, a tab or the whole page."""
    return len(hidden.text_content()) > _MAX_HIDDEN_CHARS or next(hidden.iter("h2", "h3"), None) is not None


def _keep_from_loss(root: Any) -> None:
    """Recast what trafilatura would drop, even from the middle of a sentence, as plain markup."""
    etree.strip_tags(root, "time", "nobr", "ins", "data", "bdi", "wbr", "ruby")
    for fallback in list(root.iter("noscript")):
        # Some forums put the whole thread here, for readers that run no scripts.
        if len(fallback.text_content().split()) > 80:
            fallback.tag = "div"
    for inline in root.xpath("//p//label"):
        inline.tag = "span"
    for definition in root.xpath("//dd[not(p | div | ul | ol | dl)]"):
        term = definition.getprevious()
        if term is not None and term.tag == "dt" and (label := term.text_content().strip().rstrip(":")):
            definition.text = f"{label}: {definition.text or ''}"
            term.drop_tree()
    for box in root.xpath("//div[not(*[not(self::span or self::b or self::strong or self::small)])]"):
        if _PRICE.search(box.text_content()) or box.getparent().tag == "details":
            box.tag = "p"


def _links(root: Any) -> list[Any]:
    return list(root.xpath("//a[@href][not(starts-with(@href, '#'))]"))


def _target(url: str, base: str, href: str) -> str | None:
    try:
        target = urljoin(urljoin(url, base), href.strip())
    except ValueError:
        return None
    return target if target.startswith(("http://", "https://")) else None


def _is_in_text(link: Any) -> bool:
    """Among words of a paragraph, an item or a cell, or else a file to open. A menu's links stand alone."""
    holder = next(link.iterancestors("p", "li", "td", "dd", "figcaption", "blockquote"), None)
    if holder is None or next(link.iterancestors("nav", "footer"), None) is not None:
        return False
    has_neighbours = bool((link.tail or "").strip() or _text_before(link).strip())
    return (
        has_neighbours or holder.tag != "li" or link.get("href").lower().endswith((".pdf", ".xlsx", ".csv"))
    )


def _number_links(root: Any, url: str, base: str) -> list[str]:
    """Write each link's number around its label, where it passes through extraction as text."""
    targets: list[str] = []
    for link in _links(root):
        label, target = link.text_content(), _target(url, base, link.get("href"))
        if not (target and label.strip()):
            continue
        link.clear(keep_tail=True)
        link.text = f"{' ' * label[0].isspace()}⟦{len(targets)}⟬{one_line(label)}⟧{' ' * label[-1].isspace()}"
        targets.append(target)
    return targets


def _restore_links(text: str, targets: list[str]) -> str:
    def link(found: re.Match[str]) -> str:
        return markdown_link(found[2], targets[int(found[1])]) if int(found[1]) < len(targets) else found[0]

    return re.sub(r"⟦([0-9]{1,7})⟬([^⟦⟧]*)⟧", link, text)
