"""What the desk asks of the server: an answer as it stands, its sources, decisions, files and links."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import get_args

from pydantic import ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from agent.export.formats import FORMATS, TABLE_FORMATS, file_name
from agent.export.tables import tables_as
from agent.export.views import View
from agent.frontends.chat.desk_source import source_view
from agent.frontends.chat.desk_text import Json
from agent.frontends.chat.desk_view import desk_view, passages_of
from agent.frontends.download import file_reply
from agent.frontends.server.state import Server
from agent.jobs.admission import Caller, Refused
from agent.review.decisions import Asked
from agent.review.exporting import Exported, drawn
from agent.review.service import Reviews
from agent.schema.request import explain_invalid
from agent.schema.result import UNFINISHED, Passage, Result
from agent.store.database import StorageError

Handler = Callable[[Request, Caller], Awaitable[Response]]

_GONE = "That answer is not stored for this browser. Ask again to research it afresh."


async def desk_props(reviews: Reviews, result: Result, owner: str) -> Json:
    view = await drawn(desk_view, result)
    with suppress(StorageError, Refused):
        view["own_file"] = await reviews.own_file(result.id, owner)
    return view


class DeskRoutes:
    def __init__(self, server: Server) -> None:
        self._server = server

    @property
    def table(self) -> list[tuple[str, str, Handler]]:
        run, claim = "/desk/{run_id:uuid}", "/desk/{run_id:uuid}/claims/{claim_id}"
        return [
            ("GET", "/download/{run_id:uuid}.{format}", self._download),
            ("GET", "/download/{run_id:uuid}/table-{number:int}.{format}", self._table),
            ("GET", run, self._view),
            ("POST", claim, self._decide),
            ("GET", claim + "/sources/{number:int}", self._source),
            ("GET", claim + "/sources/{number:int}/page", self._page),
            *((method, f"{run}/share", self._share) for method in ("GET", "POST", "DELETE")),
        ]

    @property
    def _reviews(self) -> Reviews:
        return Reviews(self._server.runs)

    async def _view(self, request: Request, caller: Caller) -> Response:
        return JSONResponse(
            await desk_props(self._reviews, await self._result(request, caller), caller.owner)
        )

    async def _decide(self, request: Request, caller: Caller) -> Response:
        try:
            asked = Asked.model_validate_json(await request.body())
        except ValidationError as error:
            raise Refused(422, explain_invalid(error.errors())) from None
        result = await self._reviews.decide(_run_id(request), request.path_params["claim_id"], asked, caller)
        return JSONResponse(await desk_props(self._reviews, result, caller.owner))

    async def _source(self, request: Request, caller: Caller) -> Response:
        record = await self._server.runs.record(_run_id(request), caller.owner)
        if record is None:
            raise Refused(404, _GONE)
        passage = _passage(request, record.result)
        held = record.evidence.at(passage.source_url)
        if not held:
            raise Refused(404, record.evidence.failure_at(passage.source_url) or "This source is not stored.")
        return JSONResponse(await drawn(source_view, held, passage))

    async def _page(self, request: Request, caller: Caller) -> Response:
        passage = _passage(request, await self._result(request, caller))
        picture = await self._reviews.page_picture(
            _run_id(request), caller.owner, passage.source_url, passage.page or 1, passage.passage
        )
        top = {} if picture.top is None else {"X-Passage-Top": f"{picture.top:.4f}"}
        return Response(picture.png, media_type="image/png", headers=top)

    async def _download(self, request: Request, caller: Caller) -> Response:
        format, asked = request.path_params["format"], request.query_params
        view = next((name for name in get_args(View) if name == asked.get("view", "checked")), None)
        if format not in FORMATS or view is None:
            raise Refused(404, "There is no such download.")
        return file_reply(
            await self._reviews.download(_run_id(request), caller.owner, format, view, links="links" in asked)
        )

    async def _table(self, request: Request, caller: Caller) -> Response:
        format, number = request.path_params["format"], request.path_params["number"]
        result = await self._result(request, caller)
        if format not in TABLE_FORMATS or (content := await drawn(tables_as, format, result, number)) is None:
            raise Refused(404, "There is no such download.")
        name = file_name(result, format).replace(".", f"-table-{number}.")
        return file_reply(Exported(content, name, FORMATS[format].media_type))

    async def _share(self, request: Request, caller: Caller) -> Response:
        run_id = (await self._result(request, caller)).id
        if request.method == "POST":
            await self._reviews.share(run_id, caller.owner)
        elif request.method == "DELETE":
            await self._reviews.unshare(run_id, caller.owner)
        path = await self._reviews.shared(run_id, caller.owner)
        return JSONResponse({"path": path, "is_public": self._server.public})

    async def _result(self, request: Request, caller: Caller) -> Result:
        result = await self._server.runs.get(_run_id(request), caller.owner)
        if result is None or result.status in UNFINISHED:
            raise Refused(404, _GONE)
        return result


def _run_id(request: Request) -> str:
    return str(request.path_params["run_id"])


def _passage(request: Request, result: Result) -> Passage:
    claim_id, number = request.path_params["claim_id"], int(request.path_params["number"])
    passages = next((passages_of(claim) for claim in result.claims if claim.id == claim_id), [])
    if request.query_params.get("version", str(result.version)) != str(result.version):
        raise Refused(409, "This answer was changed in another tab.")
    if number >= len(passages):
        raise Refused(404, "That claim has no such source.")
    return passages[number]
