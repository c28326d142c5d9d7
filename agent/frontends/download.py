"""A file as a reply, for the routes and the chat alike."""

import re
from urllib.parse import quote

from starlette.responses import Response

from agent.review.exporting import Exported, drawn

__all__ = ["drawn", "file_reply"]


def file_reply(file: Exported) -> Response:
    plain = re.sub(r"[^\w.() -]", "_", file.name, flags=re.ASCII)
    spelled = "" if plain == file.name else f"; filename*=UTF-8''{quote(file.name, safe='')}"
    headers = {"Content-Disposition": f'attachment; filename="{plain}"{spelled}'}
    if file.warning:
        headers["Groundwire-Warning"] = file.warning
    return Response(file.content, media_type=file.media_type, headers=headers)
