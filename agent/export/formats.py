"""The download formats. Each writer's libraries are imported only when it is used."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import UTC
from importlib.util import find_spec

from agent.evidence import Evidence
from agent.result import Result

_NAME_WORDS = 8
_NAME_LENGTH = 50


class ExportUnavailable(Exception):
    """The format needs a package that is not installed. The message says how to get it."""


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
}


def export(result: Result, evidence: Evidence, format: str) -> bytes:
    if format not in FORMATS:
        raise ValueError(f"There is no format {format!r}. Choose one of {', '.join(FORMATS)}.")
    if format == "json":
        from agent.export.bundle import write_bundle

        return write_bundle(result, evidence)

    from agent.export.document import compose

    document = compose(result, evidence)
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
