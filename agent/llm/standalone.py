"""A model for work outside a research run, such as judging rows of claims."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from agent.llm.client import ModelClient
from agent.llm.endpoint import endpoint_for
from agent.llm.messages import Message, Reply
from agent.settings import ConfigError, load_settings


@asynccontextmanager
async def completer() -> AsyncIterator[Callable[[str, str], Awaitable[str | None]]]:
    endpoint = endpoint_for(load_settings(), finishing=True)
    if endpoint is None:
        raise ConfigError("The model judge needs a provider. Set a key such as DEEPSEEK_API_KEY.")
    client = ModelClient()

    async def complete(system: str, user: str) -> str | None:
        messages = [Message(role="system", text=system), Message(role="user", text=user)]
        reply = await client.complete(endpoint, messages, (), 4096, 3000 if endpoint.is_local else 300)
        return reply.message.text if isinstance(reply, Reply) else None

    try:
        yield complete
    finally:
        await client.close()
