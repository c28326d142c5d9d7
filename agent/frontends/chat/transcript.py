"""A stored chat, drawn again from its runs."""

from collections.abc import Sequence

from agent.effects import compute
from agent.events import Progress
from agent.frontends.chat import display
from agent.result import UNFINISHED
from agent.runs.service import Runs
from agent.store.chats import Turn


async def transcript(
    runs: Runs, owner: str, turns: Sequence[Turn]
) -> tuple[dict[str, list[display.Payload]], list[str]]:
    """Chainlit's steps and elements, and the ids of the runs that have yet to end."""
    steps, elements, unfinished = [], [], []
    for turn in turns:
        steps.append(display.question(turn.mode, turn.typed, turn.files, f"{turn.run_id}-question"))
        result = await runs.get(turn.run_id, owner)
        if result is None:
            steps.append(display.gone(turn.run_id))
        elif result.status in UNFINISHED:
            unfinished.append(turn.run_id)
        else:
            if notes := [e async for _, e in runs.events(turn.run_id, owner) if isinstance(e, Progress)]:
                steps.append(display.notes(turn.run_id, notes, ended=True))
            answer, evidence = await compute(display.answer, result)
            steps.append(answer)
            elements.append(evidence)
    return {"steps": steps, "elements": elements}, unfinished
