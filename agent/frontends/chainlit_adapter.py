"""Everything that reaches into Chainlit's private parts. `tests/chat/test_adapter.py` holds it to them.

Importing this imports Chainlit, which at once writes into its root folder.
"""

import logging
from collections.abc import Awaitable, Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import chainlit.server
import chainlit.socket  # Importing it registers the handlers that are wrapped and replaced here.
from chainlit.auth import create_jwt, get_token_from_cookies, is_oauth_enabled
from chainlit.auth.cookie import _auth_cookie_name
from chainlit.auth.jwt import decode_jwt, get_jwt_secret
from chainlit.config import config, public_dir
from chainlit.context import context
from chainlit.oauth_providers import get_configured_oauth_providers
from chainlit.server import app, sio
from chainlit.session import WebsocketSession, ws_sessions_id
from chainlit.user_session import user_sessions
from chainlit.utils import timestamp_utc

__all__ = [
    "app",
    "create_jwt",
    "decode_jwt",
    "get_configured_oauth_providers",
    "get_jwt_secret",
    "get_token_from_cookies",
    "is_oauth_enabled",
    "timestamp_utc",
]

_T = TypeVar("_T")
Handler = Callable[..., Awaitable[Any]]
Session = WebsocketSession

AUTH_COOKIE: str = _auth_cookie_name
PUBLIC_FOLDER = Path(public_dir)
_LEFT_TO_CHAINLIT = ("connect", "disconnect", "clear_session")


def listening_host() -> str:
    return str(config.run.host)


def set_address(host: str, port: int) -> None:
    config.run.host, config.run.port = host, port


def english_wording() -> dict[str, Any]:
    return dict(config.load_translation("en-US"))


def set_callbacks(**callbacks: Callable[..., Any]) -> None:
    """Without Chainlit's decorators, which swallow errors and need a session of their own."""
    for name, callback in callbacks.items():
        if not hasattr(config.code, name):
            raise AttributeError(f"Chainlit no longer has the callback {name}.")
        setattr(config.code, name, callback)


def edit_page(edit: Callable[[str], str]) -> None:
    template = chainlit.server.get_html_template
    chainlit.server.get_html_template = cache(lambda root_path: edit(template(root_path)))
    # It would be logged at every page load.
    logging.getLogger("chainlit").addFilter(lambda record: "Translated markdown" not in str(record.msg))


def wrap_connect(wrap: Callable[[Handler], Handler]) -> None:
    sio.on("connect", wrap(sio.handlers["/"]["connect"]))
    # A tab that outlives a restart may ask once for its old socket, which is nobody's error.
    logging.getLogger("engineio.server").addFilter(lambda record: "Invalid session" not in str(record.msg))


def replace_socket_handlers(ours: Mapping[str, Handler], on_leave: Callable[[str], None]) -> None:
    """Chainlit goes on authenticating connections and expiring sessions, and handles nothing else."""

    async def left() -> None:
        assert isinstance(context.session, WebsocketSession)
        on_leave(context.session.socket_id)

    async def unused(*_: Any) -> None:
        pass

    handlers = sio.handlers["/"]
    for event in handlers.keys() - _LEFT_TO_CHAINLIT:
        del handlers[event]
    handlers.update(ours)
    # The last two are never called now, but Chainlit will not start, or reopen a chat, without them.
    set_callbacks(on_chat_end=left, on_chat_start=unused, on_chat_resume=unused)


async def emit(socket_id: str, event: str, payload: Any) -> None:
    await sio.emit(event, payload, to=socket_id)


async def send_away(session: Session) -> None:
    """The page reloads, and so finds that it must log in."""
    if sio.manager.is_connected(session.socket_id, "/"):
        await emit(session.socket_id, "reload", {})
        await sio.disconnect(session.socket_id)


def login_seconds() -> int:
    return int(config.project.user_session_timeout)


def session_at(socket_id: str) -> Session:
    session: Session = WebsocketSession.require(socket_id)
    return session


def session_named(session_id: str) -> Session | None:
    session: Session | None = WebsocketSession.get_by_id(session_id)
    return session


def all_sessions() -> list[Session]:
    return list(ws_sessions_id.values())


def scope_of(session: Session) -> Any:
    return session.environ["asgi.scope"]


def kept_with(session: Session, make: Callable[[], _T]) -> _T:
    """One value for each session, which Chainlit drops with it."""
    kept = user_sessions.setdefault(session.id, {})
    if "groundwire" not in kept:
        kept["groundwire"] = make()
    value: _T = kept["groundwire"]
    return value
