import asyncio

import pytest

from tests.servers.engines import Engines
from tests.servers.pages import Pages
from tests.servers.scholarly import Scholarly
from tools.config import WebConfig
from tools.search import chain, google_news
from tools.search.backends import ddgs
from tools.web import Web


@pytest.fixture
def site():
    with Pages() as server:
        yield server


@pytest.fixture
def engines(monkeypatch):
    monkeypatch.setattr(chain, "RETRY_PAUSES", (0.01, 0.01))
    monkeypatch.setattr(ddgs, "SECONDS_BETWEEN", 0.001)
    monkeypatch.setattr(google_news, "SECONDS_BETWEEN", 0.001)
    with Engines() as server:
        server.intercept(monkeypatch)
        yield server


@pytest.fixture
def scholarly(monkeypatch):
    monkeypatch.setattr(chain, "RETRY_PAUSES", (0.01,))
    with Scholarly() as server:
        server.intercept(monkeypatch)
        yield server


@pytest.fixture
async def open_web():
    """Opens a Web with the given settings, and closes it after the test."""
    opened = []

    async def open_(**settings):
        opened.append(await Web(WebConfig(**{"search": (), **settings})).__aenter__())
        return opened[-1]

    yield open_
    await asyncio.gather(*(web.__aexit__() for web in opened))
