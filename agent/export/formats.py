"""The download formats. Each writer's libraries are imported only when it is used."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import UTC
from importlib.util import find_spec
from typing import TYPE_CHECKING

from agent.schema.evidence import Evidence
from agent.schema.result import Result

if TYPE_CHECKING:
    from agent.export.document import Download

_NAME_WORDS = 8
_NAME_LENGTH = 50


class ExportUnavailable(Exception):
    """The format needs a package, or a table, that is not there. The message says what to do."""


@dataclass(frozen=True)
class Format:
    media_type: str
    # Without the dot.
    extension: str


FORMATS: dict[str, Format] = {
    "md": Format("text/markdown; charset=utf-8", "md"),
    "html": Format("text/html; charset=utf-8", "html"),
    "pdf": Format("application/pdf", "pdf"),
    "docx": Format("application/vnd.openxmlformats-officedocument.wordprocessingml.document", "docx"),
    "json": Format("application/json", "json"),
    "bib": Format("application/x-bibtex; charset=utf-8", "bib"),
    "ris": Format("application/x-research-info-systems; charset=utf-8", "ris"),
    "csv": Format("text/csv; charset=utf-8", "csv"),
    "xlsx": Format("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", "xlsx"),
}
TABLE_FORMATS = ("csv", "xlsx")


def export(result: Result, evidence: Evidence, format: str) -> bytes:
    if format not in FORMATS:
        raise ValueError(f"There is no format {format!r}. Choose one of {', '.join(FORMATS)}.")
    if format == "json":
        from agent.export.bundle import write_bundle

        return write_bundle(result, evidence)
    if format in TABLE_FORMATS:
        from agent.export.tables import tables_as

        if (content := tables_as(format, result)) is None:
            raise ExportUnavailable("This answer has no table. Choose another format.")
        return content
    if format in ("bib", "ris"):
        from agent.export.bibliography import to_bibtex, to_ris

        return (to_bibtex if format == "bib" else to_ris)(result).encode()

    from agent.export.document import compose

    return written(compose(result, evidence), format)


def written(document: "Download", format: str) -> bytes:
    if format == "html":
        from agent.export.html import to_html

        return to_html(document).encode()
    if format == "docx":
        from agent.export.docx import to_docx

        return to_docx(document)
    if format == "pdf":
        if find_spec("typst") is None:
            raise ExportUnavailable("PDF export needs Groundwire's pdf extra: run `pip install typst`.")
        from agent.export.pdf import to_pdf

        return to_pdf(document)

    from agent.export.markdown import to_markdown

    return f"{to_markdown(document.blocks)}\n".encode()


def file_name(result: Result, format: str) -> str:
    """Such as `tidal-power-in-wales-20260301-093000.pdf`: only a-z, digits, hyphens and one dot."""
    subject = unicodedata.normalize("NFKD", (result.title or result.question)[:200])
    words = re.findall("[a-z0-9]+", subject.encode("ascii", "ignore").decode().lower())
    name = "-".join(words[:_NAME_WORDS])[:_NAME_LENGTH].rstrip("-") or f"groundwire-{result.mode}"
    return f"{name}-{result.created_at.astimezone(UTC):%Y%m%d-%H%M%S}.{FORMATS[format].extension}"
