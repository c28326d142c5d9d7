"""The terminal: results on stdout, everything else on stderr, and no traceback for a user's mistake."""

import logging
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn, TypeVar

import typer

from agent.settings import ConfigError, Settings, load_settings
from tools.text.plaintext import one_line, printable

if TYPE_CHECKING:
    from agent.research.services import Services
    from agent.research.steps import Reader
    from agent.schema.events import Progress
    from agent.schema.result import Result

_T = TypeVar("_T")

FAILED = 1
BAD_USAGE = 2


def say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def fail(message: str, status: int = BAD_USAGE) -> NoReturn:
    say(message)
    raise typer.Exit(status)


def configure(console_level: int = logging.ERROR) -> Settings:
    from agent.frontends.logs import start_logging

    try:
        settings = load_settings()
    except ConfigError as error:
        fail(str(error))
    start_logging(settings, console_level)
    return settings


def with_services(work: "Callable[[Services], Awaitable[_T]]", *, debug: bool = False) -> _T:
    settings = configure(logging.DEBUG if debug else logging.ERROR)
    import asyncio

    from agent.research.services import open_services
    from agent.store.database import StorageError

    async def run() -> _T:
        async with open_services(settings) as services:
            return await work(services)

    try:
        return asyncio.run(run())
    except ConfigError as error:
        fail(str(error))
    except StorageError as error:
        fail(str(error), FAILED)


def show_progress(note: "Progress") -> None:
    say(f"· {one_line(note.text)}")


@contextmanager
def text_as_written() -> "Iterator[Reader | None]":
    """Only on a terminal, since a file or a pipe cannot take words back."""
    if not sys.stderr.isatty():
        yield None
        return
    from agent.frontends.cli.writing import Writing

    writing = Writing()
    with writing.live:
        yield writing.take


def show_result(result: "Result", *, as_json: bool) -> None:
    from agent.export.markdown import to_markdown
    from agent.export.reading import change_blocks, footer, plain_words, reading_text, tally

    if as_json:
        print(result.model_dump_json(indent=2))
    else:
        say(f"\n{tally(result.claims)}\n")
        show_markdown(reading_text(result))
        if changes := change_blocks(result):
            say("")
            for line in to_markdown(changes).splitlines():
                say(plain_words(line))
        say(f"\n{footer(result)} · {result.status} · run {result.id[:8]}")
    for warning in result.warnings:
        say(f"Warning: {one_line(warning)}")


def show_markdown(markdown: str) -> None:
    if sys.stdout.isatty():
        from rich.console import Console
        from rich.markdown import Markdown

        Console().print(Markdown(printable(markdown)))
    else:
        print(printable(markdown), flush=True)
