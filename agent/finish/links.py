"""Links in text that code writes or reads."""

import re
from urllib.parse import quote

from markdown_it import MarkdownIt

from agent.evidence import ORIGINAL_URL
from agent.plaintext import escape_markdown
from tools.types import Document
from tools.urls import site

_BARE = re.compile(r"https?://(?:[^\s<>()\[\]\"“”।]|\([^\s()]*\))+")
_ORIGINAL = rf"\[[^\[\]]*\]\({ORIGINAL_URL}\)"
_ORIGINAL_CITED = re.compile(rf" ?\({_ORIGINAL}\)|(?<=\)), {_ORIGINAL}|(?<=\(){_ORIGINAL}, ")
_MARKDOWN = MarkdownIt()


def source_link(document: Document) -> str:
    # An address inside a title would read as a second link.
    label = escape_markdown(_BARE.sub("", document.title)[:120]) or escape_markdown(site(document.url))
    return f"[{label}]({quote(document.url, safe='''%/:?#@!$&'*+,;=~''')})"


def without_original(markdown: str) -> str:
    """A new article replaces the original, so it does not cite it."""
    return _ORIGINAL_CITED.sub("", markdown)


def links_in(markdown: str) -> list[str]:
    """The web addresses that a text links to or spells out, in order."""
    found = []
    for block in _MARKDOWN.parse(markdown):
        for token in block.children or ():
            if token.type == "link_open":
                found += [href for href in [str(token.attrs["href"])] if _BARE.match(href)]
            elif token.type == "text":
                found += [url.rstrip(".,;:!?'’") for url in _BARE.findall(token.content)]
    return list(dict.fromkeys(found))
