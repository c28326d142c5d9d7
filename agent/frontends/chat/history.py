"""Chainlit's sidebar, over our own tables."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from chainlit.data.base import BaseDataLayer
from chainlit.types import PageInfo, PaginatedResponse, Pagination, ThreadDict, ThreadFilter
from chainlit.user import PersistedUser, User
from fastapi import HTTPException

from agent.frontends.chainlit_adapter import timestamp_utc
from agent.frontends.server.sockets import is_uuid
from agent.frontends.server.state import Server
from agent.store.chats import Chat, ChatStore
from agent.store.database import StorageError
from tools.text.plaintext import one_line

_NAME_CHARS = 100
_MAX_PAGE = 100


def chat_name(text: str) -> str:
    return one_line(text)[:_NAME_CHARS]


class History(BaseDataLayer):
    """Chainlit checks a thread's author before it renames or deletes one."""

    def __init__(self, server: Server) -> None:
        self._server = server

    @property
    def _chats(self) -> ChatStore:
        return ChatStore(self._server.runs.services.database)

    async def get_user(self, identifier: str) -> PersistedUser:
        return PersistedUser(id=identifier, createdAt="", identifier=identifier)

    async def create_user(self, user: User) -> PersistedUser:
        return await self.get_user(user.identifier)

    async def list_threads(
        self, pagination: Pagination, filters: ThreadFilter
    ) -> PaginatedResponse[ThreadDict]:
        owner, size = filters.userId or "", max(1, min(pagination.first, _MAX_PAGE))
        words, before = chat_name(filters.search or ""), None
        with suppress(ValueError):
            before = float(pagination.cursor or "")
        with _explained():
            chats = await self._chats.newest(owner, size + 1, before=before, holding=words)
        page = chats[:size]
        cursor = repr(page[-1].updated_at) if page else None
        return PaginatedResponse(PageInfo(len(chats) > size, None, cursor), list(map(_thread, page)))

    async def get_thread(self, thread_id: str) -> ThreadDict | None:
        """Without its messages, which the socket sends. Asked as a socket connects, so it must not fail."""
        with suppress(StorageError):
            if chat := await self._chats.get(thread_id):
                return _thread(chat)
        return None

    async def get_thread_author(self, thread_id: str) -> str:
        with _explained():
            chat = await self._chats.get(thread_id) if is_uuid(thread_id) else None
        return chat.owner if chat else ""

    async def update_thread(self, thread_id: str, name: str | None = None, *_: Any, **__: Any) -> None:
        if name := chat_name(name or ""):
            with _explained():
                await self._chats.rename(thread_id, name)

    async def delete_thread(self, thread_id: str) -> None:
        owner = await self.get_thread_author(thread_id)
        with _explained():
            for turn in await self._chats.turns(thread_id, owner):
                await self._server.runs.delete(turn.run_id, owner)
            await self._chats.delete(thread_id)

    async def _not_kept(self, *_: Any, **__: Any) -> Any:
        """Messages are drawn afresh from their runs, so Chainlit's copies of them are not stored."""

    create_step = update_step = delete_step = get_favorite_steps = _not_kept
    create_element = get_element = delete_element = _not_kept
    upsert_feedback = delete_feedback = build_debug_url = close = _not_kept


def _thread(chat: Chat) -> ThreadDict:
    return ThreadDict(
        id=chat.id,
        name=chat.name,
        # The sidebar sorts and groups by this.
        createdAt=timestamp_utc(chat.updated_at),
        userId=chat.owner,
        userIdentifier=chat.owner,
        tags=None,
        metadata={},
        steps=[],
        elements=[],
    )


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except StorageError:
        raise HTTPException(
            503, "The history cannot be reached just now. Download what you need to keep."
        ) from None
