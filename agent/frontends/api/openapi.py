"""What FastAPI cannot work out for the OpenAPI document: the keys, the groups and what each error means."""

from typing import Any

from pydantic import BaseModel

from agent.frontends.api.keys import OPEN_PATHS

_DESCRIPTION = """\
Web research in which code checks every claim against the text that was retrieved.

Send a key from `GROUNDWIRE_API_KEY` as `X-API-Key` or as `Authorization: Bearer`. \
A key reaches only its own runs."""
_GROUPS = {
    "Research": "Ask and wait. These answer within 170 seconds unless `deadline_s` says otherwise.",
    "Reader and checker": "The two halves of research, each on its own.",
    "Runs": "Submit now and collect later. A run survives a restart of the server.",
    "Review": "Correct or dismiss the claims of an ended run, and share it.",
    "Tavily": "Give a Tavily client `/api/tavily` as its base address.",
    "OpenAI": "Give an OpenAI client `/api/v1` as its base address. The models are the modes.",
    "MCP": "The Model Context Protocol, over streamable HTTP.",
    "Server": "For load balancers and health checks.",
}
_MEANINGS = {
    "400": "The request cannot be used. The message says why.",
    "401": "The key is missing or wrong.",
    "404": "There is no such run, claim or model.",
    "409": "The run has not ended, the version is stale, or the Idempotency-Key is another request's.",
    "413": "The body is over the size limit.",
    "422": "A field is missing, empty, too long or of the wrong kind.",
    "429": "A limit of a public server was reached. `Retry-After` says for how long.",
    "502": "The model, the search service or the page failed.",
    "503": "No key is configured, the queue is full or the database is down.",
}
_KEYS = {
    "ApiKey": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
    "Bearer": {"type": "http", "scheme": "bearer"},
}


def problems(shape: type[BaseModel], *statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": shape} for status in statuses}


def describe(document: dict[str, Any]) -> dict[str, Any]:
    """Completes FastAPI's document in place."""
    document["info"]["description"] = _DESCRIPTION
    document["tags"] = [{"name": name, "description": text} for name, text in _GROUPS.items()]
    document["security"] = [{name: []} for name in _KEYS]
    document["components"]["securitySchemes"] = _KEYS
    # FastAPI assumes its own 422 wherever a route declares none, but no route sends that.
    for unused in ("HTTPValidationError", "ValidationError"):
        document["components"]["schemas"].pop(unused, None)
    for path, operations in document["paths"].items():
        for operation in operations.values():
            if path in OPEN_PATHS:
                operation["security"] = []
            operation["responses"] = {
                status: reply | {"description": _MEANINGS.get(status, reply["description"])}
                for status, reply in sorted(operation["responses"].items())
                if "HTTPValidationError" not in str(reply)
            }
    return document
