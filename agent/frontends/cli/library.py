"""The commands over past research. They reach every run in the database, whoever made it."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from agent.frontends.cli import console
from agent.plaintext import one_line

if TYPE_CHECKING:
    from agent.services import Services
    from agent.store.runs import Record

_Id = Annotated[str, Argument(metavar="ID", help="A run's id, or its first characters.")]
_Json = Annotated[bool, Option("--json", help="Print JSON.")]
_LISTED = {"id", "mode", "question", "title", "status", "created_at", "usage"}


def history(
    words: Annotated[
        list[str] | None, Argument(metavar="[WORDS]", help="Only runs that hold all of these.")
    ] = None,
    limit: Annotated[int, Option(min=1, max=10_000, metavar="N", help="How many to list.")] = 20,
    as_json: _Json = False,
) -> None:
    """List or search past research, newest first."""
    found = console.with_services(
        lambda services: services.store.search(" ".join(words or ()), None, limit=limit)
    )
    if as_json:
        print(
            json.dumps(
                [run.model_dump(mode="json", include=_LISTED) for run in found], ensure_ascii=False, indent=2
            )
        )
        return
    for run in found:
        when = f"{run.created_at.astimezone():%Y-%m-%d %H:%M}"
        print(f"{run.id}  {when}  {run.mode:7}  {run.status:9}  {one_line(run.question)[:80]}")
    if not found:
        console.say("No run holds all of those words." if words else "No research is stored yet.")


def show(run_id: _Id, as_json: _Json = False) -> None:
    """Print a past run."""
    console.show_result(
        console.with_services(lambda services: _find(services, run_id)).result, as_json=as_json
    )


def export(
    run_id: _Id,
    format: Annotated[
        str | None, Option(metavar="F", help="md (default), html, pdf, docx, or json for the bundle.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="A file or folder, in place of stdout.")
    ] = None,
) -> None:
    """Write a past run as a document, or as a bundle that `verify` checks."""
    from agent.export import formats
    from agent.frontends.cli.saving import save

    format = format.lower() if format else None
    if format and format not in formats.FORMATS:
        console.fail(f"--format must be one of {', '.join(formats.FORMATS)}.")
    record = console.with_services(lambda services: _find(services, run_id))
    if output or (format in ("pdf", "docx") and sys.stdout.isatty()):
        raise Exit(0 if save(record, output or Path(), format) else console.FAILED)
    try:
        sys.stdout.buffer.write(formats.export(record.result, record.evidence, format or "md"))
    except formats.ExportUnavailable as error:
        console.fail(str(error))


def delete(run_id: _Id) -> None:
    """Remove a past run with its evidence."""

    async def remove(services: "Services") -> None:
        await services.store.delete((await _find(services, run_id)).result.id, None)

    console.with_services(remove)
    console.say("Deleted.")


async def _find(services: "Services", typed: str) -> "Record":
    prefix = one_line(typed).lower()
    ids = await services.store.ids_starting(prefix) if prefix else []
    if len(ids) > 1:
        console.fail("Several runs start that way. Give more of the id.")
    record = await services.store.record(ids[0], None) if ids else None
    if record is None:
        console.fail("There is no such run. groundwire history lists them.", console.FAILED)
    return record
