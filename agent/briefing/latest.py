"""The server's briefings, for those allowed to read them."""

import asyncio
import logging
from contextlib import suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from agent.briefing.as_run import as_run
from agent.briefing.plan import file_key, read_plan
from agent.briefing.shapes import Briefing
from agent.offload import compute
from agent.research.services import Services
from agent.settings import ConfigError
from agent.store.briefings import BriefingStore
from agent.store.database import Damaged, StorageError
from agent.store.runs import Record

_log = logging.getLogger("groundwire.briefing")


async def editions(services: Services, viewer: str | None, *, public: bool) -> dict[str, str]:
    """The ids of those that this viewer (a login name, or None) may see, by their dates, newest first."""
    path = services.settings.briefing_file
    if path is None:
        return {}
    zone = ZoneInfo("UTC")
    try:
        # Read each time, so that taking a name off the list takes effect at once.
        plan = await asyncio.to_thread(read_plan, path)
        zone, may_read = ZoneInfo(plan.timezone), not {"*", viewer}.isdisjoint(plan.readers)
    except ConfigError as error:
        _log.warning("The briefing's file cannot be read. %s", error)
        may_read = False
    if public and not may_read:
        return {}
    try:
        listed = await BriefingStore(services.database).listed(await asyncio.to_thread(file_key, path))
    except StorageError as error:
        _log.warning("The briefings cannot be shown. %s", error)
        return {}
    found: dict[str, str] = {}
    for briefing_id, created_at in listed:
        made = datetime.fromtimestamp(created_at, UTC).astimezone(zone)
        date = f"{made.day} {made:%b %Y, %H:%M}"
        found.setdefault(f"{date}:{made:%S}" if date in found else date, briefing_id)
    return found


async def edition_as_run(services: Services, briefing_id: str) -> Record | None:
    stored = await BriefingStore(services.database).get(briefing_id)
    if stored is None:
        return None
    briefing = await compute(Briefing.model_validate_json, stored)
    evidence = {}
    for topic in briefing.topics:
        with suppress(Damaged):
            if record := await services.store.record(topic.result.id, None):
                evidence[record.result.id] = record.evidence
    return await compute(as_run, briefing, evidence)
