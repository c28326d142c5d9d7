"""Logging out, on the server: a login's cookie and its open sockets stop working in every process."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from starlette.datastructures import Headers
from starlette.types import Scope

from agent.frontends.chainlit_adapter import Session, all_sessions, login_seconds, scope_of, send_away
from agent.frontends.chat.identity import asks_for_login, login_id
from agent.frontends.server.state import Server
from agent.store.database import StorageError
from agent.store.logins import end_login, ended_among

_WATCH_SECONDS = 2.0


async def are_logged_in(server: Server, scopes: Sequence[Scope]) -> list[bool]:
    """Raises StorageError if a public server cannot tell."""
    ids = [login_id(Headers(scope=scope), server.settings) for scope in scopes]
    live = set(filter(None, ids))
    try:
        if live:
            live -= await server.runs.services.database.read(partial(ended_among, login_ids=list(live)))
    except StorageError:
        if server.public:
            raise
    return [each in live for each in ids]


async def log_out(server: Server, scope: Scope) -> None:
    """Raises StorageError, since the login then still stands."""
    if ending := login_id(Headers(scope=scope), server.settings):
        expires_at = time.time() + login_seconds()
        await server.runs.services.database.write(partial(end_login, login_id=ending, expires_at=expires_at))


async def close_if_logged_out(server: Server, sessions: Sequence[Session]) -> bool:
    """True if any was closed."""
    if not asks_for_login(server.settings):
        return False
    standing = await are_logged_in(server, [scope_of(session) for session in sessions])
    for session, stands in zip(sessions, standing, strict=True):
        if not stands:
            await send_away(session)
    return not all(standing)


async def watch_logins(server: Server) -> None:
    while asks_for_login(server.settings):
        await asyncio.sleep(_WATCH_SECONDS)
        with suppress(StorageError):
            await close_if_logged_out(server, all_sessions())
