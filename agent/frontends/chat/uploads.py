"""Attachments, from when they are uploaded until they are read."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from typing import Any

from chainlit.types import FileDict
from starlette.datastructures import UploadFile
from starlette.requests import ClientDisconnect, Request

from agent.frontends.chainlit_adapter import Session, all_sessions, scope_of, session_named
from agent.frontends.chat.identity import caller_for
from agent.frontends.server.guards import MAX_UPLOAD_BYTES
from agent.jobs.admission import Caller, Refused
from agent.settings import Settings
from tools.text.plaintext import one_line

# Uploaded, or on their way, and not yet sent with a message.
WAITING_FILES = 20
_WAITING_BYTES_IN_ALL = 1_000_000_000
_NAME_CHARS = 120
_UPLOAD_SECONDS = 600

_arriving: Counter[str] = Counter()


async def receive_upload(request: Request, caller: Caller, settings: Settings) -> Any:
    session = session_named(request.query_params.get("session_id", ""))
    if session is None or session.user is None or session.user.identifier != caller.owner:
        raise Refused(
            404, "This tab has lost its session, or its cookies are blocked. Reload, or open a new tab."
        )
    _make_sure_of_room(caller, settings)
    _arriving[caller.subject] += 1
    try:
        async with asyncio.timeout(_UPLOAD_SECONDS), request.form(max_files=1, max_fields=0) as form:
            file = form.get("file")
            if not isinstance(file, UploadFile) or not file.size:
                raise Refused(422, "The file is empty. Attach another.")
            if file.size > MAX_UPLOAD_BYTES:
                raise Refused(413, "The file is larger than the limit of 20 MB. Attach a part of it.")
            name = one_line(file.filename or "")[-_NAME_CHARS:] or "document"
            return await session.persist_file(name, "application/octet-stream", content=await file.read())
    except (TimeoutError, ClientDisconnect):
        raise Refused(408, "The upload did not finish. Attach the file again.") from None
    except OSError:
        raise Refused(503, "The server has no room for files just now. Paste the text instead.") from None
    finally:
        _arriving[caller.subject] -= 1
        if not _arriving[caller.subject]:
            del _arriving[caller.subject]


async def discard_uploads(session: Session, files: Sequence[FileDict]) -> None:
    for file in files:
        session.files.pop(file["id"], None)
        await asyncio.to_thread(file["path"].unlink, missing_ok=True)


def _make_sure_of_room(caller: Caller, settings: Settings) -> None:
    theirs, total = _arriving[caller.subject], _arriving.total() * MAX_UPLOAD_BYTES
    for session in all_sessions():
        if session.files and session.user:
            total += sum(file["size"] for file in session.files.values())
            if caller_for(session.user, scope_of(session), settings).subject == caller.subject:
                theirs += len(session.files)
    if theirs >= WAITING_FILES:
        raise Refused(
            429, f"{WAITING_FILES} files are already waiting to be sent. Send them, or start a new chat."
        )
    if total >= _WAITING_BYTES_IN_ALL:
        raise Refused(503, "The server has no room for files just now. Paste the text instead.")
