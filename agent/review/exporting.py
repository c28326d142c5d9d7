"""A reviewed run as a file, for the routes, the chat and the command line alike."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from agent.export.formats import FORMATS, ExportUnavailable
from agent.export.views import TEXT_FORMATS, Copy, View, export_view, open_flags_warning, view_name
from agent.jobs.admission import Refused
from agent.offload import WorkerLost, isolated
from agent.review.decisions import History
from agent.schema.evidence import ORIGINAL_URL
from agent.store.database import Database
from agent.store.reviews import Reviewed
from agent.store.uploads import UploadStore

_T = TypeVar("_T")

_DRAWING_SECONDS = 60


@dataclass(frozen=True)
class Exported:
    content: bytes
    name: str
    media_type: str
    # To be shown before the file is used.
    warning: str | None = None


async def drawn(draw: Callable[..., _T], *arguments: Any) -> _T:
    """In a worker process, since the work grows with a text that the caller chose."""
    try:
        return await isolated(draw, *arguments, seconds=_DRAWING_SECONDS)
    except (TimeoutError, WorkerLost, MemoryError):
        message = f"That could not be laid out in {_DRAWING_SECONDS} seconds. Try again, or another format."
        raise Refused(503, message, _DRAWING_SECONDS) from None


async def exported(database: Database, stored: Reviewed, format: str, view: View, *, links: bool) -> Exported:
    if format not in FORMATS:
        raise Refused(422, f"format must be one of {', '.join(FORMATS)}.")
    if view != "checked" and format not in TEXT_FORMATS:
        raise Refused(422, f"The {view} view comes as {', '.join(TEXT_FORMATS)}, not as {format}.")
    result, own = stored.record.result, None
    if format == "docx" and (view == "tracked" or (view == "clean" and not links)):
        own = await UploadStore(database).get(result.id, None, ORIGINAL_URL)
    standing = History.model_validate_json(stored.history).standing
    decided = {root: decision.checked for root, decision in standing.items()}
    copy = Copy(result, stored.record.evidence, stored.original, decided, own.content if own else None)
    try:
        content = await drawn(export_view, copy, format, view, links)
    except ExportUnavailable as error:
        raise Refused(400, str(error)) from None
    name = view_name(result, format, view, own.name if own else None)
    warning = open_flags_warning(result) if view == "clean" else None
    return Exported(content, name, FORMATS[format].media_type, warning)
