"""A run as a file to download, for the routes and the chat alike."""

from starlette.responses import Response

from agent.effects import compute
from agent.export.formats import FORMATS, ExportUnavailable, export, file_name
from agent.runs.admission import Refused
from agent.store.runs import Record


async def download_reply(record: Record, format: str) -> Response:
    try:
        content = await compute(export, record.result, record.evidence, format)
    except ExportUnavailable as error:
        raise Refused(400, str(error)) from None
    headers = {"Content-Disposition": f'attachment; filename="{file_name(record.result, format)}"'}
    return Response(content, media_type=FORMATS[format].media_type, headers=headers)
