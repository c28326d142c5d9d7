"""Attaching the chat to the server."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

from fastapi import FastAPI

from agent.frontends.chainlit_adapter import all_sessions, set_callbacks
from agent.frontends.chat.controls import starters
from agent.frontends.chat.handlers import install_handlers
from agent.frontends.chat.history import History
from agent.frontends.chat.identity import install_login
from agent.frontends.chat.logouts import watch_logins
from agent.frontends.chat.page import install_page
from agent.frontends.chat.routes import chat_routes
from agent.frontends.chat.visitors import Visitors
from agent.frontends.server.environment import offer_auth_secret
from agent.frontends.server.state import Server
from agent.store.database import StorageError
from agent.store.secrets import stable_secret


def install_chat(app: FastAPI, server: Server) -> None:
    """Register the chat's handlers, routes and middleware. Called before the server starts."""
    # `chainlit run` insists on a secret before the database, which keeps the lasting one, is open.
    offer_auth_secret()
    install_login(server.settings)
    install_handlers(server)
    install_page()
    set_callbacks(
        data_layer=lambda: History(server), set_starter_categories=lambda user, *_: starters(server, user)
    )
    # Before Chainlit's own, some of which they replace.
    app.router.routes[:0] = chat_routes(server)
    app.add_middleware(Visitors, server=server)


@asynccontextmanager
async def chat_lifespan(server: Server) -> AsyncIterator[None]:
    """Entered once `server.runs` is ready."""
    with suppress(StorageError):
        offer_auth_secret(await server.runs.services.database.write(partial(stable_secret, name="chat_auth")))
    watching = asyncio.create_task(watch_logins(server))
    try:
        yield
    finally:
        watching.cancel()
        # With them go the uploads that were never sent.
        for session in all_sessions():
            await session.delete()
