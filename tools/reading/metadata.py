"""What a page says about itself. A date is only taken from a place that calls it one."""

import re
from collections.abc import Iterator
from typing import Any

from tools.reading.parsed import one_line
from tools.scholar.dois import ARXIV_PREFIX, doi_of
from tools.text.dates import date_in_url, parse_date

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
_DOI_NAMES = ("citation_doi", "prism.doi", "bepress_citation_doi", "dc.identifier", "dc.identifier.doi")
_AUTHOR_NAMES = ("citation_author", "dc.creator")
_MAX_AUTHORS = 50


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
        self.paper = _paper(root, meta)
        self.is_article = self._date is not None or "article" in meta.get("og:type", "")

    def published(self, text: str) -> str | None:
        label = _LABELLED_DATE.search(text[:600])
        found = self._date or (parse_date(label[1]) if label else None)
        return found.isoformat() if found else None


def _paper(root: Any, meta: dict[str, str]) -> dict[str, Any] | None:
    """The fields of a Paper, from the tags that journals write for scholarly search engines."""

    def values(name: str) -> list[str]:
        tags = (tag for tag in root.iter("meta") if tag.get("name", "").lower() == name)
        return [one_line(tag.get("content", ""))[:500] for tag in tags] if name in meta else []

    arxiv = meta.get("citation_arxiv_id")
    doi = next(filter(None, (doi_of(value) for name in _DOI_NAMES for value in values(name))), None)
    doi = doi or (doi_of(f"{ARXIV_PREFIX}arxiv.{arxiv}") if arxiv else None)
    if not doi and not meta.get("citation_title"):
        return None
    authors = next(filter(None, map(values, _AUTHOR_NAMES)), None) or ";".join(
        values("citation_authors")
    ).split(";")
    year = re.search(r"\b[12]\d{3}\b", " ".join(meta[name] for name in _DATE_NAMES if name in meta))
    return {
        "doi": doi,
        "title": next(iter(values("citation_title") or values("dc.title")), ""),
        "authors": [name.strip() for name in authors if name.strip()][:_MAX_AUTHORS],
        "year": int(year[0]) if year else None,
        "venue": next(iter(values("citation_journal_title") or values("citation_conference_title")), ""),
        "is_preprint": (doi or "").startswith(ARXIV_PREFIX),
    }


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
