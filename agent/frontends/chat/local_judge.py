"""Offering the local judge for a draft that no judge has read."""

from collections.abc import Sequence

from agent.annotations.clean import without_added_links
from agent.annotations.fields import text_of
from agent.frontends.chat.inputs import Reading
from agent.frontends.server.state import Server
from agent.research.modes import MODES
from agent.review.service import Reviews
from agent.schema.request import Options, Request
from agent.schema.result import USEFUL, Result
from agent.settings import has_nli_extra
from agent.store.chats import Turn

OFFER = "Check again with the local judge (downloads about 370 MB, once)"
WHY = (
    "No model judged this draft, so only a source's own words could be confirmed. "
    "A small judge that runs on this computer can also confirm English paraphrases."
)


def can_offer(server: Server) -> bool:
    """A public server's processor and disk are not a visitor's to spend."""
    return not server.public and server.settings.judge != "nli" and has_nli_extra()


def is_offered(server: Server, result: Result, turns: Sequence[Turn]) -> bool:
    had_no_judge = result.model is None or server.settings.judge == "none"
    return (
        MODES[result.mode].input.is_under_check
        and result.status in USEFUL
        and had_no_judge
        and any(claim.verdict in ("weak", "unsupported") for claim in result.claims)
        and not any(turn.wants_local_judge for turn in turns)
        and can_offer(server)
    )


async def same_draft(server: Server, result: Result, owner: str, options: Options) -> Reading:
    """The draft as it now stands. Its sources come from the run that the new one follows."""
    kept = await Reviews(server.runs).kept_draft(result.id, owner)
    fields = {"mode": result.mode, "text": without_added_links(text_of(result, "report")).text}
    return Reading(Request.model_validate(options.model_dump() | fields), uploads=(kept,) if kept else ())
