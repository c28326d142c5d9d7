"""The list of sources at the end of a report."""

from collections.abc import Iterable

from agent.schema.evidence import Evidence
from tools.scholar.labels import byline
from tools.text.links import source_link
from tools.text.plaintext import escape_markdown


def references(evidence: Evidence, urls: Iterable[str]) -> str:
    lines = []
    for source in (held for url in urls for held in evidence.at(url)[:1]):
        about = escape_markdown(byline(source.paper)) or str(source.published or "")
        lines.append(", ".join(filter(None, (f"- {source_link(source)}", about))))
    return "\n".join(lines)
