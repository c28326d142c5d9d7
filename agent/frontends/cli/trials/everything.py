"""All the trials, side by side."""

import asyncio
import logging
from collections.abc import Awaitable
from dataclasses import replace
from functools import partial

from agent.frontends.cli.trials.finding import Finding
from agent.frontends.cli.trials.models import try_models
from agent.frontends.cli.trials.pages import try_pages
from agent.frontends.cli.trials.papers import try_papers
from agent.frontends.cli.trials.search import try_search
from agent.research.services import Services
from agent.store.database import StorageError
from agent.store.pruning import prune
from tools.fetch.network import service_session
from tools.text.plaintext import one_line

_log = logging.getLogger("groundwire.doctor")


async def try_everything(services: Services) -> list[Finding]:
    settings = services.settings
    async with service_session(settings.web) as http:
        trials = {
            "model": try_models(services),
            "search": try_search(settings.web, http),
            "fetch": try_pages(services),
            "scholar": try_papers(settings.web, http),
            "storage": _try_storage(services),
        }
        groups = await asyncio.gather(*map(_contained, trials, trials.values()))
    routes = (
        Finding("routes", "/api", "ok", "Guarded by a key.")
        if settings.api_keys
        else Finding("routes", "/api", "off", "Off until GROUNDWIRE_API_KEY is set.")
    )
    found = [*(finding for group in groups for finding in group), routes]
    return [replace(finding, detail=one_line(settings.redact(finding.detail))) for finding in found]


async def _contained(part: str, trial: Awaitable[list[Finding]]) -> list[Finding]:
    """A bug in one trial must not cost the report that would be sent about it."""
    try:
        return await trial
    except Exception as error:
        _log.warning("the trial of %s crashed", part, exc_info=True)
        detail = f"The trial itself failed ({type(error).__name__})."
        return [Finding(part, "doctor", "fail", detail, "Report this; the log has the details.")]


async def _try_storage(services: Services) -> list[Finding]:
    settings = services.settings
    name, setting = ("PostgreSQL", "DATABASE_URL") if settings.database_url else ("SQLite", "DATA_DIR")
    try:
        await services.database.write(partial(prune, keep_days=settings.keep_days))
    except StorageError as error:
        return [
            Finding("storage", name, "fail", str(error), f"Check GROUNDWIRE_{setting}, and the free space.")
        ]
    where = "It" if settings.database_url else str(settings.data_dir)
    return [Finding("storage", name, "ok", f"{where} is writable.")]
