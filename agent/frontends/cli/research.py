"""The research commands: one for each mode, all with the same options."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from pydantic import ValidationError
from typer import Option

from agent.frontends.cli import console
from agent.job import Exchange, Job
from agent.request import TEXT_MODES, Request, explain_invalid, split_article
from agent.result import USEFUL, ModeName

if TYPE_CHECKING:
    from agent.services import Services
    from agent.store.runs import Record


def research_command(mode: ModeName) -> Callable[..., None]:
    takes_text = mode in TEXT_MODES
    argument = typer.Argument(
        metavar="INPUT" if takes_text else "TEXT",
        help="A file, a URL, or - for standard input." if takes_text else "The question or topic.",
    )

    def command(
        words: Annotated[list[str], argument],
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
        fresh: Annotated[bool, Option("--fresh", help="Skip the cache.")] = False,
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
        }
        if takes_text and len(words) > 1:
            console.fail("Give one INPUT: a file, a URL, or - for standard input.")
        record = console.with_services(
            lambda s: _research(s, " ".join(words), options, doc or []), debug=debug
        )
        console.show_result(record.result, as_json=as_json)
        if output:
            from agent.frontends.cli.saving import save

            save(record, output, plain_json=as_json)
        raise typer.Exit(0 if record.result.status in USEFUL else console.FAILED)

    return command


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

    mode = options["mode"]
    fields: dict[str, Any] = {"urls": list(filter(is_url, docs))}
    if mode not in TEXT_MODES:
        fields["question"] = (await read_input(services.web, given)).text if given == "-" else given
    elif is_url(given):
        fields["url"] = given
    else:
        document = await read_input(services.web, given, keep_links=mode == "check")
        title, text = (None, document.text) if mode == "check" else split_article(document.text)
        fields |= {"title": title, "text": text}
    request = _request(options | fields)
    documents = await read_documents(services.web, [source for source in docs if not is_url(source)])
    return await _run(services, Job(request=request, documents=tuple(documents), may_raise_limits=True))


async def _run(services: "Services", job: Job) -> "Record":
    from agent.effects import DirectJournal
    from agent.research import research
    from agent.store.database import StorageError
    from agent.store.pruning import prune

    record = await research(job, services, DirectJournal(console.show_progress))
    if record.is_saved:
        with suppress(StorageError):
            await services.database.write(partial(prune, keep_days=services.settings.keep_days))
    return record
