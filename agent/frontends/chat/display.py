"""Turns, notes and results as Chainlit's messages. A message sent again under its id replaces the first."""

import re
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from agent.export.reading import footer, reading_text
from agent.research.modes import MODES
from agent.schema.activities import SectionState
from agent.schema.events import Progress
from agent.schema.result import ModeName, Result
from agent.store.chats import Turn
from tools.text.plaintext import counted, escape_markdown, one_line

Payload = dict[str, Any]

# Not read from Chainlit, since answers are drawn in worker processes, which do not load it.
_ASSISTANT = "Groundwire"
_DETAIL_CHARS = 200
_SLOW_SECONDS = 45
_SLOW = (
    "This is slow. You can wait, or press Stop and ask again, perhaps with another provider from the gear."
)
# Code, an escaped character and a link's target are passed over; the group is a colon inside a word.
_DIRECTIVE = re.compile(r"(`+).*?\1|\\.|\]\((?:\\.|[^\s)])*\)|(:)(?=[^\s/*])", re.DOTALL)


def question(mode: ModeName, typed: str, files: Sequence[str], message_id: str) -> Payload:
    text = "\n".join([*(f"Attached: {name}" for name in files), typed]).strip()
    return _message(message_id, "user_message", "You", text) | {"command": MODES[mode].label}


def asked(turn: Turn) -> Payload:
    made = question(turn.mode, turn.typed, turn.files, f"{turn.run_id}-question")
    return made | {"command": "Briefing"} if turn.is_briefing else made


def notes(run_id: str, taken: Sequence[Progress], *, ended: bool, has_text: bool = False) -> Payload:
    """One step that is headed by the latest note while the run works, and folds away for the answer."""
    lines = []
    for note in taken:
        # Sections have a board of their own below, which would slide away under a growing list.
        if not ended and (note.section or isinstance(note.activity, SectionState)):
            continue
        lines += [f"- {_literal(note.text)}", *(f"  - {_literal(detail)}" for detail in note.details)]
    latest = one_line(taken[-1].text)[:_DETAIL_CHARS] if taken else "Starting"
    name = f"Research notes: {counted(len(taken), 'step')}" if ended else latest
    made = _message(f"{run_id}-notes", "tool", name, "\n".join(lines))
    is_folded = ended or has_text
    state = {"end": made["start"] if is_folded else None, "defaultOpen": not is_folded, "autoCollapse": True}
    return made | state | {"metadata": {"icon": "notebook-pen"}}


def waiting(step: Payload, seconds: float) -> Payload:
    """The notes of a run that has said nothing for that long."""
    output = step["output"] + f"\n\n{_SLOW}" * (seconds >= _SLOW_SECONDS)
    return step | {"name": f"{step['name']} · {seconds:.0f} s", "output": output}


def failure(result: Result) -> Payload:
    warnings = [f"**Warning:** {escape_markdown(warning)}" for warning in result.warnings]
    parts = [*warnings, reading_text(result), f"*{escape_markdown(footer(result))}*"]
    return notice("\n\n".join(parts), f"{result.id}-answer")


def taken(turn: Turn) -> Payload:
    return aside(turn.said, f"{turn.run_id}-taken")


def aside(text: str, message_id: str) -> Payload:
    """A remark about a question or an answer."""
    return notice(escape_markdown(text), message_id) | {"type": "system_message"}


def element(name: str, message: Payload, props: Payload) -> Payload:
    """`name` is that of a file in `public/elements`."""
    made = {"id": f"{message['id']}-{name}", "type": "custom", "name": name, "display": "inline"}
    return made | {"forId": message["id"], "props": props}


def offer(message: Payload, label: str, **sent: str) -> Payload:
    """A button that hands `sent` to `Conversation.act`."""
    return element("Offer", message, {"label": label, "sent": sent})


def gone(run_id: str) -> Payload:
    return notice("This answer is no longer stored. Ask again to research it afresh.", f"{run_id}-answer")


def notice(markdown: str, message_id: str | None = None) -> Payload:
    # Chainlit takes the ":30" of "10:30" for a directive and drops it, and draws U+200B as its cursor.
    literal = _DIRECTIVE.sub(lambda found: "\\:" if found[2] else found[0], markdown.replace("\u200b", ""))
    return _message(message_id or str(uuid.uuid4()), "assistant_message", _ASSISTANT, literal)


def _message(message_id: str, kind: str, name: str, output: str) -> Payload:
    now = datetime.now(UTC).isoformat().replace("+00:00", "Z")
    return {"id": message_id, "type": kind, "name": name, "output": output, "createdAt": now, "start": now}


def _literal(text: str) -> str:
    """As code, where an address that the model made up does not become a link."""
    return "` {} `".format(one_line(text)[:_DETAIL_CHARS].replace("`", "'"))
