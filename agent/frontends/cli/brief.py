"""`groundwire brief`: a file of topics in, one dated briefing out."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from agent.frontends.cli import console
from agent.settings import ConfigError
from tools.text.plaintext import one_line

if TYPE_CHECKING:
    from agent.briefing.plan import Plan
    from agent.briefing.shapes import Briefing
    from agent.research.services import Services
    from agent.schema.job import Job
    from agent.schema.result import Result


def brief(
    file: Annotated[Path, Argument(metavar="FILE.toml", help="The topics, their budgets and the total cap.")],
    as_json: Annotated[bool, Option("--json", help="Print the briefing as JSON.")] = False,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE_OR_FOLDER",
            help="Also save it, as .md or .json. A folder, or a name with no extension, gets a dated file.",
        ),
    ] = None,
    fresh: Annotated[bool, Option("--fresh", help="Skip the cache.")] = False,
) -> None:
    """Research a file of topics, and lead with what changed since their last run."""
    from agent.briefing.plan import read_plan

    try:
        plan = read_plan(file)
    except ConfigError as error:
        console.fail(str(error))
    if output and output.suffix.lower() in (".toml", ".html", ".pdf", ".docx"):
        console.fail("--output takes a folder, or a file for Markdown or JSON, such as today.md.")
    briefing = console.with_services(partial(_compose, plan, file, fresh))
    # Saved first, so that a closed pipe cannot lose it.
    is_saved = output is None or _save(briefing, output, file.stem, as_json=as_json)
    if as_json:
        print(_text(briefing, as_json=True))
    else:
        console.show_markdown(_text(briefing, as_json=False))
    for warning in briefing.warnings:
        console.say(f"Warning: {one_line(warning)}")
    failures = [topic for topic in briefing.topics if topic.has_failed]
    for topic in failures:
        console.say(f"Failed: {one_line(topic.title)} ({topic.result.stop_reason})")
    raise Exit(0 if is_saved and not failures else console.FAILED)


async def _compose(plan: "Plan", file: Path, fresh: bool, services: "Services") -> "Briefing":
    from agent.briefing.compose import compose
    from agent.briefing.files import one_at_a_time
    from agent.briefing.plan import file_key
    from agent.llm.endpoint import endpoint_for
    from agent.research.pipeline import research
    from agent.research.steps import DirectJournal

    # Cron mails whatever a job prints, so progress is only for a person who is watching.
    is_watched = sys.stderr.isatty()

    async def researcher(job: "Job") -> "Result":
        if is_watched:
            console.say(one_line(job.request.question))
        journal = DirectJournal(console.show_progress if is_watched else None)
        return (await research(job, services, journal)).result

    endpoint_for(services.settings)
    key, waiting = file_key(file), partial(console.say, "Waiting for another run of this file to end.")
    async with one_at_a_time(services.settings.data_dir, key, waiting):
        return await compose(plan, key, services, researcher, fresh=fresh)


def _text(briefing: "Briefing", *, as_json: bool) -> str:
    from agent.briefing.layout import to_text

    return briefing.model_dump_json(indent=2) if as_json else to_text(briefing)


def _save(briefing: "Briefing", target: Path, stem: str, *, as_json: bool) -> bool:
    from agent.briefing.files import dated_name, write_whole

    try:
        if target.is_dir() or not (target.suffix or target.exists()):
            target /= dated_name(briefing, stem, ".json" if as_json else ".md")
        as_json = {".json": True, ".md": False}.get(target.suffix.lower(), as_json)
        write_whole(target, f"{_text(briefing, as_json=as_json)}\n")
    except OSError as error:
        console.say(f"Could not save {target}: {error.strerror}.")
        return False
    if sys.stderr.isatty():
        console.say(f"Saved {target}")
    return True
