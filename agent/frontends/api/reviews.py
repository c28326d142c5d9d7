"""The routes for an editor: decide on a claim, and share the result."""

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from agent.export.shared import share_notice
from agent.frontends.api.errors import Problem
from agent.frontends.api.keys import KeyHolder, ServerRuns
from agent.frontends.api.runs import RunId, found
from agent.review.decisions import Asked
from agent.review.service import Reviews
from agent.schema.result import Result

router = APIRouter(tags=["Review"], responses={404: {"model": Problem}, 409: {"model": Problem}})


class Share(BaseModel):
    url: str | None = Field(description="A read-only page that needs no key. Null if the run is not shared.")
    notice: str = Field(description="What the page shows.")


@router.post("/api/runs/{run_id}/claims/{claim_id}", responses={502: {"model": Problem}})
async def decide_on_claim(
    known_id: RunId, claim_id: str, asked: Asked, runs: ServerRuns, caller: KeyHolder
) -> Result:
    """Accept the suggestion, edit the claim, dismiss its flag, look again, or undo the latest of these."""
    return await Reviews(runs).decide(known_id, claim_id, asked, caller)


@router.get("/api/runs/{run_id}/share")
async def show_share(known_id: RunId, request: Request, runs: ServerRuns, caller: KeyHolder) -> Share:
    """The run's link if it has one, and what a link would show."""
    result = found(await runs.get(known_id, caller.owner))
    path = await Reviews(runs).shared(known_id, caller.owner)
    return Share(
        url=path and _origin(request, runs.services.settings.trusted_proxies) + path,
        notice=share_notice(result),
    )


@router.post("/api/runs/{run_id}/share")
async def share_run(known_id: RunId, request: Request, runs: ServerRuns, caller: KeyHolder) -> Share:
    """Publish a snapshot; a draft appears whole. Sharing again keeps the link and renews the snapshot."""
    await Reviews(runs).share(known_id, caller.owner)
    return await show_share(known_id, request, runs, caller)


@router.delete("/api/runs/{run_id}/share", status_code=204)
async def revoke_share(known_id: RunId, runs: ServerRuns, caller: KeyHolder) -> None:
    """End the link for good."""
    found(await runs.get(known_id, caller.owner))
    await Reviews(runs).unshare(known_id, caller.owner)


def _origin(request: Request, trusted_proxies: int) -> str:
    is_secure = trusted_proxies and request.headers.get("x-forwarded-proto", "").lower().startswith("https")
    return f"{'https' if is_secure else request.url.scheme}://{request.url.netloc}"
