"""The socket's events.

Chainlit still authenticates connections and expires sessions. Its handlers for the rest are replaced: they
tie an answer to the tab that asked for it, and keep every message of every session in memory for ever.
"""

from typing import Any

from agent.frontends.chainlit_adapter import Handler, emit, kept_with, replace_socket_handlers, session_at
from agent.frontends.chat.controls import mode_picker
from agent.frontends.chat.conversation import Conversation
from agent.frontends.server.sockets import is_uuid
from agent.frontends.server.state import Server
from agent.research.modes import MODES


def install_handlers(server: Server) -> None:
    def conversation(sid: str) -> Conversation:
        session = session_at(sid)
        return kept_with(session, lambda: Conversation(server, session))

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
            await conversation(sid).confirm_settings(values)

    async def from_page(sid: str, sent: Any = None) -> None:
        match sent:
            case {"starters": label}:
                # The buttons that open a mode's starters also pick that mode.
                for mode in MODES.values():
                    if label == mode.label:
                        await emit(sid, "set_modes", mode_picker(mode.name))
            case {"act": str()}:
                await conversation(sid).act(sent)

    handlers: dict[str, Handler] = {
        "connection_successful": connected,
        "client_message": message,
        "stop": stop,
        "window_message": from_page,
        "chat_settings_change": settings_changed,
    }
    replace_socket_handlers(handlers, on_leave=lambda sid: conversation(sid).leave())
