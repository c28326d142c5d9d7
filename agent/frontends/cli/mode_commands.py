"""The research commands: one for each mode, all with the same options."""

import inspect
import json
import signal
import sys
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from pydantic import ValidationError
from typer import Option

from agent.frontends.cli import console
from agent.frontends.cli.gate import FailOn, exit_status
from agent.research.modes import MODES
from agent.schema.job import Exchange, Job
from agent.schema.outline import read_outline
from agent.schema.request import TAKEN_BY, Request, explain_invalid
from agent.schema.result import CONFIRMED, USEFUL, ModeName, Result
from tools.text.plaintext import one_line

if TYPE_CHECKING:
    import asyncio

    from agent.research.services import Services
    from agent.store.runs import Record
    from agent.store.uploads import Upload

_MAX_OPTION_BYTES = 1_000_000


def research_command(mode: ModeName) -> Callable[..., None]:
    takes_text = MODES[mode].input.is_text
    argument = typer.Argument(
        metavar="INPUT" if takes_text else "TEXT",
        help="A file, a URL, or - for standard input." if takes_text else "The question or topic.",
    )

    def command(
        given: Annotated[list[str], argument],
        as_json: Annotated[bool, Option("--json", help="Print the whole result as JSON.")] = False,
        output: Annotated[
            Path | None,
            Option(
                "--output",
                "-o",
                metavar="FILE",
                help="Also save it, in the format of the extension. A folder gets a timestamped .md.",
            ),
        ] = None,
        provider: Annotated[
            str | None, Option(metavar="NAME", help="A configured provider, or none.")
        ] = None,
        context: Annotated[str | None, Option(help="Background that steers the research.")] = None,
        language: Annotated[str | None, Option(help="The answer's language, as a name or a tag.")] = None,
        doc: Annotated[
            list[str] | None,
            Option(metavar="FILE_OR_URL", help="A file, folder or URL to research too. Repeatable."),
        ] = None,
        recency: Annotated[
            str | None, Option(metavar="AGE", help="Only sources from the past day, week, month or year.")
        ] = None,
        include_domain: Annotated[
            list[str] | None, Option(metavar="DOMAIN", help="Only these domains. Repeatable.")
        ] = None,
        exclude_domain: Annotated[
            list[str] | None, Option(metavar="DOMAIN", help="Never these domains. Repeatable.")
        ] = None,
        max_cost: Annotated[float | None, Option(metavar="USD", help="The most to spend.")] = None,
        max_tool_calls: Annotated[
            int | None, Option(metavar="N", help="The most searches and reads.")
        ] = None,
        deadline: Annotated[float | None, Option(metavar="SECONDS", help="The longest to take.")] = None,
        outline: Annotated[
            str | None,
            Option(metavar="FILE", help="The sections: a title a line, with any questions indented."),
        ] = None,
        words: Annotated[int | None, Option(metavar="N", help="About how long; 3,000 by default.")] = None,
        output_schema: Annotated[
            str | None,
            Option("--schema", metavar="FILE", help="A JSON Schema. Print checked data that follows it."),
        ] = None,
        fresh: Annotated[bool, Option("--fresh", help="Skip the cache.")] = False,
        fail_on: FailOn = None,
        debug: Annotated[bool, Option("--debug", help="Log each step to stderr.")] = False,
    ) -> None:
        options = {
            "mode": mode,
            "provider": provider,
            "context": context,
            "language": language,
            "recency": recency,
            "include_domains": _each(include_domain),
            "exclude_domains": _each(exclude_domain),
            "max_cost_usd": max_cost,
            "max_tool_calls": max_tool_calls,
            "deadline_s": deadline,
            "fresh": fresh,
            "outline": None if outline is None else read_outline(_text_of(outline)),
            "words": words,
            "output_schema": None if output_schema is None else _json_in(output_schema),
        }
        if takes_text and len(given) > 1:
            console.fail("Give one INPUT: a file, a URL, or - for standard input.")
        record = console.with_services(
            lambda s: _research(s, " ".join(given), options, doc or []), debug=debug
        )
        if output_schema is None or as_json or record.result.status not in USEFUL:
            console.show_result(record.result, as_json=as_json)
        else:
            _show_data(record.result)
        if output:
            from agent.frontends.cli.saving import save

            save(record, output, plain_json=as_json)
        raise typer.Exit(exit_status(record.result, fail_on))

    signature = inspect.signature(command)
    offered = [each for name, each in signature.parameters.items() if mode in TAKEN_BY.get(name, [mode])]
    command.__signature__ = signature.replace(parameters=offered)  # type: ignore[attr-defined]
    return command


def _text_of(path: str) -> str:
    from agent.frontends.cli.inputs import read_bytes

    data = read_bytes(path, _MAX_OPTION_BYTES)
    try:
        return data.decode("utf-16" if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError:
        console.fail(f"{path[:200]} is not text in UTF-8. Save it as that.")


def _json_in(path: str) -> Any:
    try:
        value = json.loads(_text_of(path))
    except (ValueError, RecursionError) as error:
        console.fail(f"{path[:200]} is not valid JSON: {error}.")
    return value if isinstance(value, dict) else console.fail(f"{path[:200]} must hold a JSON object.")


def _show_data(result: Result) -> None:
    from agent.export.reading import VERDICT_WORDS, footer, tally

    claims = [claim for claim in result.claims if claim.field == "data"]
    console.say(f"\n{tally(claims)}\n")
    print(json.dumps(result.data, indent=2, ensure_ascii=False), flush=True)
    for claim in claims:
        if claim.verdict not in CONFIRMED:
            console.say(one_line(f"{VERDICT_WORDS[claim.verdict]}: {claim.path} ({claim.reason})"))
    console.say(f"\n{footer(result)} · {result.status} · run {result.id[:8]}")
    for warning in result.warnings:
        console.say(f"Warning: {one_line(warning)}")


def converse() -> None:
    """Prompt for a question and, on a terminal, for follow-ups."""
    history: list[Exchange] = []
    last: Record | None = None
    while question := _prompt("Follow-up (Enter to leave): " if last else "Question: "):
        job = Job(
            request=_request({"question": question}),
            history=tuple(history),
            follows=last.result.id if last else None,
        )
        last = console.with_services(lambda services, job=job: _run(services, job))  # type: ignore[misc]
        console.show_result(last.result, as_json=False)
        history.append(Exchange(question=question, answer=last.result.report))
        if not sys.stdin.isatty():
            break
    if last is None:
        console.fail("No question was given. See groundwire --help.")
    raise typer.Exit(0 if last.result.status in USEFUL else console.FAILED)


def _prompt(text: str) -> str:
    print(text, end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()


def _each(values: list[str] | None) -> list[str]:
    return [item for value in values or () for item in value.split(",") if item.strip()]


def _request(fields: dict[str, Any]) -> Request:
    try:
        return Request(**fields)
    except ValidationError as error:
        console.fail(explain_invalid(error.errors()))


async def _research(services: "Services", given: str, options: dict[str, Any], docs: list[str]) -> "Record":
    from agent.frontends.cli.inputs import is_url, read_documents, read_input

    takes = MODES[options["mode"]].input
    fields: dict[str, Any] = {"urls": list(filter(is_url, docs))}
    kept: list[Upload] = []
    if not takes.is_text:
        fields["question"] = (await read_input(services.web, given)).text if given == "-" else given
    elif is_url(given):
        fields["url"] = given
    else:
        document = await read_input(services.web, given, keep_links=takes.is_under_check, kept=kept)
        fields |= takes.fields(document.text)
    request = _request(options | fields)
    documents = await read_documents(services.web, [source for source in docs if not is_url(source)])
    return await _run(services, Job(request=request, documents=tuple(documents), may_raise_limits=True), kept)


async def _run(services: "Services", job: Job, kept: "Sequence[Upload]" = ()) -> "Record":
    from agent.research.pipeline import research
    from agent.research.steps import StoppableJournal
    from agent.store.database import StorageError
    from agent.store.pruning import prune
    from agent.store.uploads import UploadStore

    with console.text_as_written() as reader:
        journal = StoppableJournal(console.show_progress, reader)
        if MODES[job.request.mode].has_sections:
            _stop_on_interrupt(journal.stop)
        record = await research(job, services, journal)
    if record.is_saved:
        with suppress(StorageError):
            await UploadStore(services.database).keep(job, kept)
            await services.database.write(partial(prune, keep_days=services.settings.keep_days))
    return record


def _stop_on_interrupt(stop: "asyncio.Future[None]") -> None:
    """The first Ctrl-C keeps the finished sections. A second one leaves at once."""

    def on_interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, usual)
        stop.get_loop().call_soon_threadsafe(stop.cancel)

    usual = signal.signal(signal.SIGINT, on_interrupt)
