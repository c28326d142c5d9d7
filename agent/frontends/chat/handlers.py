"""The socket's events.

Chainlit still authenticates connections and expires sessions. Its handlers for the rest are replaced: they
tie an answer to the tab that asked for it, and keep every message of every session in memory for ever.
"""

from typing import Any

from chainlit.config import config
from chainlit.context import context
from chainlit.server import sio
from chainlit.session import WebsocketSession
from chainlit.user_session import user_sessions

from agent.frontends.chat.controls import PANEL_LABELS, mode_picker
from agent.frontends.chat.conversation import Conversation
from agent.frontends.server.sockets import is_uuid
from agent.frontends.server.state import Server
from agent.modes import MODES

_LEFT_TO_CHAINLIT = ("connect", "disconnect", "clear_session")


def install_handlers(server: Server) -> None:
    def conversation(sid: str) -> Conversation:
        session = WebsocketSession.require(sid)
        # Chainlit drops this entry with the session.
        kept = user_sessions.setdefault(session.id, {})
        if "conversation" not in kept:
            kept["conversation"] = Conversation(server, session)
        found: Conversation = kept["conversation"]
        return found

    async def connected(sid: str) -> None:
        conversation(sid).open()

    async def message(sid: str, payload: Any = None) -> None:
        match payload:
            case {"message": {"id": message_id} as sent} if is_uuid(message_id):
                files = payload.get("fileReferences")
                ids = (
                    [str(file.get("id")) for file in files if isinstance(file, dict)]
                    if isinstance(files, list)
                    else []
                )
                await conversation(sid).receive(sent, ids)

    async def stop(sid: str) -> None:
        await conversation(sid).stop()

    async def settings_changed(sid: str, values: Any = None) -> None:
        if isinstance(values, dict):
            WebsocketSession.require(sid).chat_settings = {name: values.get(name) for name in PANEL_LABELS}

    async def starters_opened(sid: str, sent: Any = None) -> None:
        """From `public/groundwire.js`: the buttons that open a mode's starters also pick that mode."""
        for mode in MODES.values():
            if sent == {"starters": mode.label}:
                await sio.emit("set_modes", mode_picker(mode.name), to=sid)

    async def left() -> None:
        assert isinstance(context.session, WebsocketSession)
        conversation(context.session.socket_id).leave()

    handlers = sio.handlers["/"]
    for event in handlers.keys() - _LEFT_TO_CHAINLIT:
        del handlers[event]
    handlers.update(
        connection_successful=connected,
        client_message=message,
        stop=stop,
        window_message=starters_opened,
        chat_settings_change=settings_changed,
    )
    config.code.on_chat_end = left
    # Never called now, but Chainlit will not start, or offer to reopen a chat, unless they are set.
    config.code.on_chat_start = config.code.on_chat_resume = _unused


async def _unused(*_: Any) -> None:
    pass
