"""What a page says about itself. A date is only taken from a place that calls it one."""

import re
from collections.abc import Iterator
from typing import Any

from tools.dates import date_in_url, parse_date

_DATE_NAMES = """article:published_time og:article:published_time og:published_time datepublished
    citation_publication_date citation_date citation_online_date dc.date.issued dcterms.issued
    parsely-pub-date sailthru.date pubdate publishdate publish-date publish_date publication_date
    article.published dcterms.created dc.date dcterms.date date""".split()  # noqa: SIM905
_JSON_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]{8,40})"')
_DATE_CLASS = re.compile(
    r"publish|(?:post|entry|article|story)[-_]*(?:date|time)|byline|dateline|^date$", re.I
)
_ELSEWHERE = "ancestor::aside | ancestor::nav | ancestor::li | ancestor::td | ancestor::a[not(@rel)]"
_IN_PROSE = "ancestor::p[string-length(normalize-space()) > 100]"
_LABELLED_DATE = re.compile(r"^(?:first )?(?:published|posted)(?: on)?:? (.{8,40})", re.I | re.M)


class Metadata:
    def __init__(self, root: Any, url: str) -> None:
        meta: dict[str, str] = {}
        for tag in root.iter("meta"):
            name = tag.get("property") or tag.get("name") or tag.get("itemprop") or ""
            meta.setdefault(name.lower(), tag.get("content", "").strip())
        heading = root.find(".//h1")
        self.title: str = (
            meta.get("og:title")
            or meta.get("citation_title")
            or (root.findtext("head/title") or "").strip()
            or ("" if heading is None else heading.text_content())
        )
        self.publisher: str = meta.get("og:site_name") or meta.get("citation_journal_title") or ""
        self._date = next(filter(None, map(parse_date, _date_labels(root, meta))), None) or date_in_url(url)
        self.is_article = self._date is not None or "article" in meta.get("og:type", "")

    def published(self, text: str) -> str | None:
        label = _LABELLED_DATE.search(text[:600])
        found = self._date or (parse_date(label[1]) if label else None)
        return found.isoformat() if found else None


def _date_labels(root: Any, meta: dict[str, str]) -> Iterator[str]:
    yield from (meta[name] for name in _DATE_NAMES if name in meta)
    for script in root.iterfind(".//script[@type='application/ld+json']"):
        yield from _JSON_DATE.findall(script.text or "")
    for element in root.xpath("//*[@itemprop='datePublished']"):
        yield element.get("datetime") or element.get("content") or element.text_content()
    # Several dates in the body belong to a list of other pages, unless the first is inside the article.
    times = [time for time in root.iter("time") if not time.xpath(f"{_ELSEWHERE} | {_IN_PROSE}")]
    if times and (len(times) <= 2 or len(root.findall(".//article")) == 1):
        yield times[0].get("datetime") or times[0].text_content()
    named = [name.getparent() for name in root.xpath("//body//@class") if _DATE_CLASS.search(name)]
    for element in [element for element in named if not element.xpath(_ELSEWHERE)][:3]:
        if len(label := " ".join(element.text_content().split())) < 100:
            yield label
