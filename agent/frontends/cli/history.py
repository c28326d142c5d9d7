"""The commands over past research. They reach every run in the database, whoever made it."""

import json
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar, get_args

from typer import Argument, Exit, Option

from agent.frontends.cli import console
from agent.frontends.cli.transcript import transcript_text
from tools.text.plaintext import one_line

if TYPE_CHECKING:
    from agent.research.services import Services

_T = TypeVar("_T")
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


def show(
    run_id: _Id,
    as_json: _Json = False,
    transcript: Annotated[bool, Option("--transcript", help="Print its model requests and replies.")] = False,
) -> None:
    """Print a past run."""
    if not transcript:
        result = console.with_services(lambda services: _find(services, run_id, services.store.get))
        return console.show_result(result, as_json=as_json)

    kept = console.with_services(lambda services: _find(services, run_id, services.store.transcript))
    if not kept.calls:
        console.say(
            "This run has no transcript: it called no model, has not ended, or is older than transcripts."
        )
    print(kept.model_dump_json(indent=2) if as_json else transcript_text(kept))
    return None


def export(
    run_id: _Id,
    format: Annotated[
        str | None,
        Option(
            metavar="F",
            help="md (default), html, pdf, docx, json for the bundle, or bib or ris for the sources.",
        ),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="A file or folder, in place of stdout.")
    ] = None,
    view: Annotated[
        str,
        Option(metavar="V", help="checked (default), clean for the text alone, or tracked for its changes."),
    ] = "checked",
    links: Annotated[bool, Option("--links", help="Keep, in clean copy, the links that were added.")] = False,
) -> None:
    """Write a past run as a document, or as a bundle that `verify` checks."""
    from agent.export.formats import FORMATS
    from agent.export.views import View
    from agent.frontends.cli.saving import format_for, write
    from agent.jobs.admission import Refused
    from agent.review.exporting import Exported, exported
    from agent.store.reviews import ReviewStore

    chosen = format.lower() if format else format_for(output)
    views: dict[str, View] = {name: name for name in get_args(View)}
    if chosen not in FORMATS:
        console.fail(f"--format must be one of {', '.join(FORMATS)}.")
    if view.lower() not in views:
        console.fail(f"--view must be one of {', '.join(views)}.")

    async def work(services: "Services") -> Exported:
        stored = await _find(services, run_id, ReviewStore(services.database).get)
        try:
            return await exported(services.database, stored, chosen, views[view.lower()], links=links)
        except Refused as error:
            console.fail(str(error), console.BAD_USAGE if error.status < 500 else console.FAILED)

    file = console.with_services(work)
    if file.warning:
        console.say(f"Warning: {file.warning}")
    if output or (chosen in ("pdf", "docx") and sys.stdout.isatty()):
        raise Exit(0 if write(output or Path(), file.name, lambda: file.content) else console.FAILED)
    sys.stdout.buffer.write(file.content)


def delete(run_id: _Id) -> None:
    """Remove a past run with its evidence."""
    # A server that is working on it finds the row gone within a second, and stops.
    console.with_services(lambda services: _find(services, run_id, services.store.delete))
    console.say("Deleted.")


async def _find(services: "Services", typed: str, use: Callable[[str, None], Awaitable[_T | None]]) -> _T:
    prefix = one_line(typed).lower()
    ids = await services.store.ids_starting(prefix) if prefix else []
    if len(ids) > 1:
        console.fail("Several runs start that way. Give more of the id.")
    found = await use(ids[0], None) if ids else None
    if found is None:
        console.fail("There is no such run. groundwire history lists them.", console.FAILED)
    return found
