"""The server's newest briefing, for those allowed to read it."""

import asyncio
import logging

from agent.briefing.layout import to_text
from agent.briefing.plan import file_key, read_plan
from agent.briefing.shapes import Briefing
from agent.effects import compute
from agent.services import Services
from agent.settings import ConfigError
from agent.store.briefings import BriefingStore
from agent.store.database import StorageError

_log = logging.getLogger("groundwire.briefing")


async def latest_briefing(services: Services, viewer: str | None, *, public: bool) -> str | None:
    """Safe Markdown, or None if there is none that this viewer (a login name, or None) may see."""
    path = services.settings.briefing_file
    if path is None:
        return None
    try:
        # Read each time, so that taking a name off the list takes effect at once.
        if public and {"*", viewer}.isdisjoint((await asyncio.to_thread(read_plan, path)).readers):
            return None
        stored = await BriefingStore(services.database).latest(await asyncio.to_thread(file_key, path))
    except (ConfigError, StorageError) as error:
        _log.warning("The latest briefing cannot be shown. %s", error)
        return None
    return await compute(lambda: to_text(Briefing.model_validate_json(stored))) if stored else None
