"""Turns, notes and results as Chainlit's messages. A message sent again under its id replaces the first."""

import re
import uuid
from collections.abc import Sequence
from typing import Any

from chainlit.config import config
from chainlit.utils import utc_now

from agent.events import Progress, counted
from agent.export.reading import reading_text, tally
from agent.frontends.chat.evidence import evidence_view
from agent.modes import MODES
from agent.plaintext import escape_markdown, one_line
from agent.result import ModeName, Result

Payload = dict[str, Any]

_DETAIL_CHARS = 200
# Code, an escaped character and a link's target are passed over; the group is a colon inside a word.
_DIRECTIVE = re.compile(r"(`+).*?\1|\\.|\]\((?:\\.|[^\s)])*\)|(:)(?=[^\s/*])", re.DOTALL)


def question(mode: ModeName, typed: str, files: Sequence[str], message_id: str) -> Payload:
    text = "\n".join([*(f"Attached: {name}" for name in files), typed]).strip()
    return _message(message_id, "user_message", "You", text) | {"command": MODES[mode].label}


def notes(run_id: str, taken: Sequence[Progress], *, ended: bool) -> Payload:
    """One step that is headed by the latest note while the run works, and folds away when it ends."""
    lines = []
    for note in taken:
        lines += [f"- {_literal(note.text)}", *(f"  - {_literal(detail)}" for detail in note.details)]
    latest = one_line(taken[-1].text)[:_DETAIL_CHARS] if taken else "Starting"
    name = f"Research notes: {counted(len(taken), 'step')}" if ended else latest
    made = _message(f"{run_id}-notes", "tool", name, "\n".join(lines))
    state = {"end": made["start"] if ended else None, "defaultOpen": not ended, "autoCollapse": True}
    return made | state | {"metadata": {"icon": "notebook-pen"}}


def answer(result: Result) -> tuple[Payload, Payload]:
    """The message, and the element beneath it that holds the evidence and the downloads."""
    text = reading_text(result)
    above = [f"**{tally(result.claims)}**"] if result.claims else []
    above += [f"**Warning:** {escape_markdown(warning)}" for warning in result.warnings]
    message = notice("\n\n".join([*above, text]), f"{result.id}-answer")
    element = {"id": f"{result.id}-evidence", "type": "custom", "name": "Evidence", "display": "inline"}
    return message, element | {"forId": message["id"], "props": evidence_view(result, text)}


def gone(run_id: str) -> Payload:
    return notice("This answer is no longer stored. Ask again to research it afresh.", f"{run_id}-answer")


def notice(markdown: str, message_id: str | None = None) -> Payload:
    # Chainlit takes the ":30" of "10:30" for a directive and drops it, and draws U+200B as its cursor.
    literal = _DIRECTIVE.sub(lambda found: "\\:" if found[2] else found[0], markdown.replace("\u200b", ""))
    return _message(message_id or str(uuid.uuid4()), "assistant_message", config.ui.name, literal)


def _message(message_id: str, kind: str, name: str, output: str) -> Payload:
    now = utc_now()
    return {"id": message_id, "type": kind, "name": name, "output": output, "createdAt": now, "start": now}


def _literal(text: str) -> str:
    """As code, where an address that the model made up does not become a link."""
    return "` {} `".format(one_line(text)[:_DETAIL_CHARS].replace("`", "'"))
