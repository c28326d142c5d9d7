"""The fixed shape of a topic report, whatever shape the model gave it."""

import re
from collections.abc import Sequence
from datetime import date

from agent.finish.links import source_link
from agent.plaintext import escape_markdown
from tools.types import Document

_SUMMARY, _FINDINGS = "Executive Summary", "Key Findings"
_SECTIONS = {
    _SUMMARY: r"(executive )?summary|(कार्यकारी )?सारांश",
    _FINDINGS: r"(key |main )?findings|(मुख्य |प्रमुख )?निष्कर्ष",
    "Current Trends": r"(current |recent )?trends|(वर्तमान )?रुझान",
    "Implications": r"implications|निहितार्थ",
}
_MODEL_OWN_LIST = re.compile(
    r"(sources|references|further reading)( (&|and) further reading)?|स्रोत", re.IGNORECASE
)
_HEADING = re.compile(r" {0,3}(?:(#{1,6}) +(.{1,200})|\*\*([^*]{1,80})\*\*:?)")
_EMPTY = "I could not find anything on this in the sources."


def arrange(written: str) -> str:
    """The four written sections, in order and under their fixed headings."""
    bodies: dict[str, list[str]] = {name: [] for name in _SECTIONS}
    opening: list[str] = []
    current = opening
    for line in written.splitlines():
        heading = _HEADING.fullmatch(line.rstrip())
        words = re.sub(r"^[\d.) ]+", "", (heading[2] or heading[3]).strip("*#: ")) if heading else ""
        section = next(
            (name for name, form in _SECTIONS.items() if re.fullmatch(form, words, re.IGNORECASE)), None
        )
        if section:
            current = bodies[section]
        elif _MODEL_OWN_LIST.fullmatch(words):
            current = []
        elif heading and heading[1] in ("#", "##"):
            is_title = heading[1] == "#" and current is opening
            current += [] if is_title else [f"### {heading[2]}"]
        else:
            current.append(line)
    bodies[_SUMMARY if any(bodies.values()) else _FINDINGS][:0] = [*opening, ""]
    return "\n\n".join(
        f"## {name}\n\n" + ("\n".join(lines).strip() or _EMPTY) for name, lines in bodies.items()
    )


def frame(topic: str, sections: str, sources: Sequence[Document], today: date) -> str:
    listing = "\n".join(
        f"- {source_link(source)}" + (f", {source.published}" if source.published else "")
        for source in sources
    )
    return (
        f"# {escape_markdown(topic)}: Research Report\n\n{sections}\n\n"
        f"## Sources & Further Reading\n\n{listing or _EMPTY}\n\n*Report date: {today}*"
    )
