"""An article in JATS, the journals' XML, as a web page that the HTML reader can read."""

from html import escape
from typing import Any

_TAGS = {
    **{tag: tag for tag in ("p", "table", "thead", "tbody", "tr", "th", "td", "sup", "sub")},
    **{"title": "h2", "list": "ul", "list-item": "li", "label": "p", "break": "br"},
    **dict.fromkeys(
        ("sec", "abstract", "table-wrap", "table-wrap-foot", "fig", "caption", "boxed-text"), "div"
    ),
}
_SKIPPED = ("tex-math", "object-id", "ref-list", "graphic")
_SPANS = ("colspan", "rowspan")
_DATE = ("year", "month", "day")


def as_html(xml: bytes) -> bytes:
    from lxml import etree

    root = etree.fromstring(
        xml, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    )
    # These paths leave out each `sub-article`, which holds a peer review and not the paper's findings.
    parts = root.xpath("front/article-meta/abstract | body | floats-group")
    if root.find("body") is None:
        raise ValueError("no full text")
    about = root.find("front/article-meta")
    title = about.xpath("string(title-group/article-title)")
    meta = [
        ("title", title),
        ("doi", about.xpath("string(article-id[@pub-id-type='doi'])")),
        ("journal_title", root.xpath("string(front/journal-meta//journal-title)")),
        (
            "publication_date",
            "/".join(about.xpath(f"string(pub-date[1]/{unit})") for unit in _DATE).strip("/"),
        ),
        *(
            ("author", f"{name.findtext('surname', '')}, {name.findtext('given-names', '')}".strip(", "))
            for name in about.xpath("contrib-group/contrib[not(@contrib-type='editor')]/name")
        ),
    ]
    head = "".join(
        f'<meta name="citation_{name}" content="{escape(value)}">' for name, value in meta if value
    )
    body = f"<article><h1>{escape(title)}</h1>{''.join(map(_html, parts))}</article>"
    return f"<html><head>{head}</head><body>{body}</body></html>".encode()


def _html(element: Any) -> str:
    if not isinstance(element.tag, str) or element.tag in _SKIPPED:
        return ""
    inner = escape(element.text or "") + "".join(_html(child) + escape(child.tail or "") for child in element)
    if element.tag == "xref" and element.get("ref-type") == "bibr" and inner.isdecimal():
        # A reference's number must not join the figure before it.
        return inner if (element.tail or "").startswith("]") else f"[{inner}]"
    tag = _TAGS.get(element.tag)
    spans = "".join(f' {name}="{escape(element.get(name))}"' for name in _SPANS if element.get(name))
    return f"<{tag}{spans}>{inner}</{tag}>" if tag else inner
