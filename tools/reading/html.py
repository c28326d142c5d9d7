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
from tools.reading.parsed import Parsed, clean, markdown_link, one_line
from tools.reading.walls import NEEDS_SCRIPTS, refuse_if_wall

_MAX_TAGS = 400_000
_MAX_HIDDEN_CHARS = 2_000

_PARSER = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
_NEVER_TEXT = ("style", "svg", "template", "iframe", "select", "textarea", "object", "canvas", "rt")
_PRICE = re.compile(r"[$€£₹¥]\s*\d|\d\s*€")
_RAISED = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")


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
    about = Metadata(root, url)
    has_scripts = root.find(".//script") is not None or root.find(".//noscript") is not None
    _simplify(root)
    links = _number_links(root, url) if keep_links else []
    _keep_from_loss(root)
    everything = "\n".join(islice(filter(str.strip, root.itertext()), 40))
    text = main_text(root, is_article=about.is_article and not is_community, with_comments=is_community)
    # A page that is all banner has no main text, and the banner says why.
    refuse_if_wall(one_line(about.title), text or everything)
    if has_scripts and text.lstrip("# ") in ("", about.title) and len(text.split()) < 5:
        raise ToolError("unreadable", NEEDS_SCRIPTS)
    text = _restore_links(text, links) if keep_links else text
    return Parsed(clean(text), about.title, about.published(text), about.publisher)


def _simplify(root: Any) -> None:
    etree.strip_elements(root, *_NEVER_TEXT, with_tail=False)
    for script in list(root.iter("script")):
        # trafilatura can find an article's text in its structured data.
        if script.get("type") != "application/ld+json":
            script.drop_tree()
    for element in root.xpath("//body//*[@style or @hidden]"):
        if is_hidden(element) and not _awaits_a_script(element):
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
    for box in list(root.iter("div")):
        is_leaf = all(child.tag in ("span", "b", "strong", "small") for child in box)
        if is_leaf and (_PRICE.search(box.text_content()) or box.getparent().tag == "details"):
            box.tag = "p"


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
