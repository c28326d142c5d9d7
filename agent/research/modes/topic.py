"""Mode topic: a report in fixed sections, whatever shape the model gave it."""

import re

from agent.annotations.edits import Edit
from agent.annotations.text import CheckedText, joined
from agent.research.budget import Limits
from agent.research.context import Run
from agent.research.finish.answer import Answer
from agent.research.finish.live.text import Layout, LiveText
from agent.research.finish.passes import finishing_pass
from agent.research.finish.references import references
from agent.research.finish.tags import Tagged
from agent.research.finish.written import CUT_OFF, research_and_finish
from agent.research.mode import QUESTION, Mode
from agent.schema.activities import Writing
from tools.text.plaintext import escape_markdown

_SOURCE_CHARS = 30_000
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
_HEADING = re.compile(r"(?m)^ {0,3}(?:(#{1,6}) +(.{1,200})|\*\*([^*\n]{1,80})\*\*:?)[^\S\n]*$")
_EMPTY = "I could not find anything on this in the sources."


async def _work(run: Run) -> Answer:
    answer = await research_and_finish(run, _finish, layout=None)
    if answer.status in ("answered", "partial"):
        # Extracts are one list. Empty sections around it would say that nothing was found.
        is_written = any(heading[2] == _SUMMARY for heading in _HEADING.finditer(answer.report.text))
        sections = _arranged(answer.report) if is_written else joined([f"## {_FINDINGS}\n\n", answer.report])
        answer.report = _framed(run, sections, answer.sources)
    return answer


async def _finish(run: Run, tagged: Tagged, _: LiveText) -> Answer:
    await run.tell(Writing(what="the report"))
    layout = Layout(
        before_check=lambda text: _arranged(CheckedText(text), is_whole=False).text,
        after_check=lambda sections: joined([_title(run), sections], "\n\n"),
    )
    live = LiveText(run, layout)
    written = await finishing_pass(run, tagged.text, live, source_chars=_SOURCE_CHARS)
    sections = _arranged(CheckedText(written.text or tagged.text))
    answer = Answer.of(await live.checked(sections.text))
    if written.cut_off:
        answer.mark_partial("cut_off", "Cut off", CUT_OFF)
    elif not written.text:
        answer.mark_partial(
            written.stop_reason, "Research notes, not a finished report", written.why_unfinished
        )
    return answer


def _arranged(written: CheckedText, *, is_whole: bool = True) -> CheckedText:
    """The four written sections, in order and under their fixed headings."""
    bodies: dict[str, list[CheckedText]] = {name: [] for name in _SECTIONS}
    opening: list[CheckedText] = []
    current, position = opening, 0
    for heading in _HEADING.finditer(written.text):
        current.append(written[position : heading.start()])
        position = heading.end() + 1
        words = re.sub(r"^[\d.) ]+", "", (heading[2] or heading[3]).strip("*#: "))
        section = next(
            (name for name, form in _SECTIONS.items() if re.fullmatch(form, words, re.IGNORECASE)), None
        )
        line = written[heading.start() : position]
        if section:
            current = bodies[section]
        elif _MODEL_OWN_LIST.fullmatch(words):
            current = []
        elif heading[1] not in ("#", "##"):
            current.append(line)
        elif heading[1] == "##" or current is not opening:
            current.append(line.edited([Edit(0, heading.end(1) - heading.start(), "###")]))
    current.append(written[position:])
    bodies[_SUMMARY if any(bodies.values()) else _FINDINGS][:0] = [*opening, CheckedText("\n")]
    texts = {name: joined(pieces).stripped() for name, pieces in bodies.items()}
    shown = {name: body if body.text else _EMPTY for name, body in texts.items() if body.text or is_whole}
    return joined((joined([f"## {name}\n\n", body]) for name, body in shown.items()), "\n\n")


def _title(run: Run) -> str:
    return f"# {escape_markdown(run.subject)}: Research Report"


def _framed(run: Run, sections: CheckedText, sources: list[str]) -> CheckedText:
    listing = references(run.evidence, sources)
    ending = f"## Sources & Further Reading\n\n{listing or _EMPTY}\n\n*Report date: {run.today}*"
    return joined([_title(run), sections, ending], "\n\n")


MODE = Mode(
    name="topic",
    label="Topic report",
    about="Name a topic and get a report in five sections",
    icon="book-open",
    starters={"Sodium-ion batteries": "Sodium-ion batteries", "Deep-sea mining": "Deep-sea mining"},
    input=QUESTION,
    limits=Limits(turns=10, tool_calls=30, tokens=200_000, cost_usd=0.50, seconds=300),
    prompt="topic",
    work=_work,
    finishing_pass="pass_sections",
    seeks_community=True,
    is_framed=True,
)
