"""Refusing the socket ids that Chainlit would trust."""

import uuid
from typing import Any

from agent.frontends.chainlit_adapter import Handler, wrap_connect


def guard_sockets() -> None:
    """Chainlit makes a client's session id into a folder that it later deletes, with all that is in it."""
    wrap_connect(_guarded)


def _guarded(connect: Handler) -> Handler:
    async def connect_if_well_formed(sid: str, environ: Any, auth: Any = None) -> Any:
        if not isinstance(auth, dict) or not is_uuid(auth.get("sessionId")):
            return False
        if auth.get("threadId") and not is_uuid(auth["threadId"]):
            return False
        checked = {"sessionId": auth["sessionId"], "clientType": "webapp"}
        try:
            return await connect(sid, environ, {**checked, "threadId": auth.get("threadId")})
        except ConnectionRefusedError:
            if not auth.get("threadId"):
                raise
            # A refused page stays dead, so someone else's thread is treated as one that does not exist.
            return await connect(sid, environ, {**checked, "threadId": str(uuid.uuid4())})

    return connect_if_well_formed


def is_uuid(value: object) -> bool:
    try:
        return isinstance(value, str) and str(uuid.UUID(value)) == value.lower()
    except ValueError:
        return False
