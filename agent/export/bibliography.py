"""A result's sources as BibTeX and RIS, for a reference manager."""

import re
import unicodedata
from collections import Counter
from urllib.parse import quote

from agent.schema.result import DocumentInfo, Result
from tools.text.plaintext import one_line
from tools.types import OWN_DOCUMENT_SCHEME

_TEX = {
    **{char: f"\\{char}" for char in "&%$#_"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    # BibTeX counts a brace even after a backslash.
    **{"{": r"\textbraceleft{}", "}": r"\textbraceright{}"},
}
_ORGANISATION = re.compile(
    r"(?i)\b(?:and|of|for|group|consortium|collaborat\w+|committee|team|investigators)\b"
)


def to_bibtex(result: Result) -> str:
    entries, keys = [], Counter[str]()
    for source in _sources(result):
        key = _key(source)
        keys[key] += 1
        fields = {
            "author": " and ".join(map(_tex_name, source.authors)),
            # The inner braces keep its capitals.
            "title": f"{{{_tex(source.title or source.url)}}}",
            "journal" if _is_article(source) else "howpublished": _tex(source.venue),
            "year": _year(source),
            "doi": _verbatim(source.doi or ""),
            "url": _verbatim(source.url),
            "urldate": source.fetched_at.date().isoformat() if source.fetched_at else "",
            "note": _note(source),
        }
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        name = key if keys[key] == 1 else f"{key}-{keys[key]}"
        entries.append(f"@{'article' if _is_article(source) else 'misc'}{{{name},\n{lines}}}\n")
    return "\n".join(entries)


def to_ris(result: Result) -> str:
    lines = []
    for source in _sources(result):
        tags = [
            ("TY", "JOUR" if _is_article(source) else "UNPB" if source.is_preprint else "ELEC"),
            *(("AU", author) for author in source.authors),
            ("TI", source.title or source.url),
            ("T2", source.venue),
            ("PY", _year(source)),
            ("DO", source.doi or ""),
            ("UR", source.url),
            ("Y2", f"{source.fetched_at:%Y/%m/%d}" if source.fetched_at else ""),
            ("N1", _note(source)),
        ]
        lines += [*(f"{tag}  - {one_line(value)}" for tag, value in tags if value), "ER  - ", ""]
    return "".join(f"{line}\r\n" for line in lines)


def _sources(result: Result) -> list[DocumentInfo]:
    """Those that it cites, a paper once however many of its addresses were. The user's files are left out."""
    cited = [
        info
        for info in result.documents
        if info.state == "cited" and not info.url.startswith(OWN_DOCUMENT_SCHEME)
    ]
    distinct: dict[str, DocumentInfo] = {}
    for info in cited:
        distinct.setdefault(info.doi or info.url, info)
    return list(distinct.values())


def _is_article(source: DocumentInfo) -> bool:
    return bool(source.venue) and not source.is_preprint


def _year(source: DocumentInfo) -> str:
    return str(source.year or (source.published.year if source.published else ""))


def _note(source: DocumentInfo) -> str:
    notes = [
        "Retracted" if source.retracted else "",
        "Preprint" if source.is_preprint else "",
        f"Archived capture of {source.archived_on}" if source.archived_on else "",
    ]
    return ". ".join(filter(None, notes))


def _key(source: DocumentInfo) -> str:
    family = _ascii_words(source.authors[0].partition(",")[0])[-1:] if source.authors else []
    word = [word for word in _ascii_words(source.title) if len(word) > 3][:1]
    return "".join([*family, _year(source), *word] if family else [*(word or ["source"]), _year(source)])


def _ascii_words(text: str) -> list[str]:
    return re.findall(
        "[a-z]+", unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    )


def _tex(text: str) -> str:
    return one_line(text).translate(str.maketrans(_TEX))


def _tex_name(name: str) -> str:
    # Unbraced, BibTeX would split an organisation into people, or into a first and a last name.
    return f"{{{_tex(name)}}}" if _ORGANISATION.search(name) or name.count(",") > 2 else _tex(name)


def _verbatim(address: str) -> str:
    return re.sub(r"[\s{}\\]", lambda found: quote(found[0]), address)
