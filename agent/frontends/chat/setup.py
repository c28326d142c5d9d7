"""Attaching the chat to the server."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI

from agent.frontends.server.state import Server


def install_chat(app: FastAPI, server: Server) -> None:
    """Register the chat's handlers, routes and middleware. Called before the server starts."""


@asynccontextmanager
async def chat_lifespan(server: Server) -> AsyncIterator[None]:
    """Entered once `server.runs` is ready."""
    yield
