"""The `groundwire` command. Each command imports what it needs as it runs, so that help is instant."""

import io
import sys
from typing import Annotated

import typer

from agent.frontends.cli import brief, doctor, history, instruments, mode_commands, serving
from agent.research.modes import MODES
from agent.version import VERSION

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback(invoke_without_command=True)
def _groundwire(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Web research in which code checks every claim. With no command, it prompts for a question."""
    if version:
        print(f"groundwire {VERSION}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        mode_commands.converse()


for _mode in MODES.values():
    app.command(_mode.name, help=f"{_mode.label}.")(mode_commands.research_command(_mode.name))
for _command in (
    instruments.read,
    instruments.verify,
    serving.serve,
    serving.mcp,
    brief.brief,
    history.history,
    history.show,
    history.export,
    history.delete,
    doctor.doctor,
):
    app.command()(_command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Under cron or a Windows pipe the default encoding cannot hold most of the world's text.
            stream.reconfigure(encoding="utf-8", errors="replace")
    app(prog_name="groundwire")
