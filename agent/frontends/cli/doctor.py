"""`groundwire doctor`: try each part, and say what is wrong."""

from functools import partial
from typing import TYPE_CHECKING

from typer import Exit

from agent.frontends.cli import console
from agent.plaintext import one_line

if TYPE_CHECKING:
    from agent.services import Services

_MODEL_SECONDS = 30
_Finding = tuple[str, bool, str]


def doctor() -> None:
    """Try the model, search, reading and storage, and say what is wrong."""
    findings = console.with_services(_examine)
    for part, healthy, text in findings:
        print(f"{'ok  ' if healthy else 'FAIL'}  {part:8} {one_line(text)}")
    raise Exit(0 if all(healthy for _, healthy, _ in findings) else console.FAILED)


async def _examine(services: "Services") -> list[_Finding]:
    import asyncio

    searches = [_search(services, name) for name in services.settings.search]
    routes = "Guarded by a key." if services.settings.api_keys else "Off until GROUNDWIRE_API_KEY is set."
    found = await asyncio.gather(_model(services), *searches, _reading(services), _storage(services))
    return [*found, ("routes", True, routes)]


async def _model(services: "Services") -> _Finding:
    from agent.finish.extracts import ADD_A_MODEL
    from agent.llm.endpoint import endpoint_for
    from agent.llm.messages import Message, ModelFailure

    endpoint = endpoint_for(services.settings)
    if endpoint is None:
        return "model", True, f"None is configured, so answers are extracts. {ADD_A_MODEL}"
    seconds = _MODEL_SECONDS * (10 if endpoint.is_local else 1)
    reply = await services.models.complete(endpoint, [Message(role="user", text="Say OK.")], (), 16, seconds)
    if isinstance(reply, ModelFailure):
        return "model", False, services.settings.redact(reply.message)
    price = (
        ""
        if endpoint.price
        else " Its price is unknown: set LLM_PRICE_INPUT and LLM_PRICE_OUTPUT to cap dollars."
    )
    return "model", True, f"{endpoint.provider.name} answers as {endpoint.model}.{price}"


async def _search(services: "Services", name: str) -> _Finding:
    from dataclasses import replace

    from tools.types import Failure, SourceFilter
    from tools.web import Web

    async with Web(replace(services.settings.web, search=(name,))) as web:
        found = await web.search("weather forecast", SourceFilter())
    if isinstance(found, Failure):
        return "search", False, f"{name}: {found.message}"
    return "search", True, f"{name} answers, with {len(found.hits)} results for a trial query."


async def _reading(services: "Services") -> _Finding:
    from tools.types import Failure

    page = await services.web.read_file(
        "trial.html", b"<html><body><p>The reader reads this page.</p></body></html>"
    )
    return (
        ("reading", False, page.message)
        if isinstance(page, Failure)
        else ("reading", True, "Pages are parsed.")
    )


async def _storage(services: "Services") -> _Finding:
    from agent.store.database import StorageError
    from agent.store.pruning import prune

    settings = services.settings
    try:
        await services.database.write(partial(prune, keep_days=settings.keep_days))
    except StorageError as error:
        return "storage", False, str(error)
    return (
        "storage",
        True,
        "PostgreSQL is writable." if settings.database_url else f"SQLite in {settings.data_dir} is writable.",
    )
