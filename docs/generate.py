"""Writes the reference pages from the code: `make docs`. A test fails when they are out of date."""

from pathlib import Path
from typing import Any

import typer.main

from agent.frontends.cli.main import app
from agent.llm.providers import PROVIDERS
from agent.research.modes import MODES
from agent.settings import Settings

_FOLDER = Path(__file__).parent
_MARK = "<!-- Written by `make docs` from here on. -->"


def _table(header: list[str], rows: list[list[Any]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |" for line in lines
    )


def _default(value: Any) -> str:
    if isinstance(value, Path):
        return "the user's data directory"
    shown = ",".join(value) if isinstance(value, tuple) else "" if value is None else str(value).lower()
    return f"`{shown}`" if shown else ""


def _configuration() -> str:
    settings = [
        [f"`{field.validation_alias}`", _default(field.default), field.description]
        for field in Settings.model_fields.values()
        if field.validation_alias
    ]
    providers = [
        [
            f"`{row.name}`",
            f"`{row.key_name}`" if row.key_name else "",
            f"`{row.model}`" if row.model else "",
            f"{row.context_tokens:,}",
            "; ".join(
                f"`{name}` {p.input:g} / {p.cached:g} / {p.output:g}" for name, p in row.prices.items()
            ),
        ]
        for row in PROVIDERS.values()
    ]
    limits = [
        [
            f"`{name}`",
            m.limits.turns,
            m.limits.tool_calls,
            f"{m.limits.tokens:,}",
            m.limits.cost_usd,
            m.limits.seconds,
        ]
        for name, m in MODES.items()
    ]
    return "\n\n".join(
        [
            "## Settings",
            _table(["Name", "Default", "Meaning"], settings),
            "## Providers",
            _table(
                [
                    "Name",
                    "Key",
                    "Default model",
                    "Context",
                    "USD per million tokens: input / cached / output",
                ],
                providers,
            ),
            "## Default limits",
            _table(["Mode", "Turns", "Tool calls", "Uncached tokens", "Dollars", "Seconds"], limits),
        ]
    )


def _options(command: Any) -> list[tuple[str, str, str]]:
    return [
        (
            f"`{', '.join(p.opts)}{'' if p.is_flag else ' ' + (p.metavar or 'TEXT')}`",
            _default(p.default or None),
            p.help,
        )
        for p in command.params
        if p.param_type_name == "option"
    ]


def _usage(name: str, command: Any) -> str:
    arguments = "".join(f" {p.metavar}" for p in command.params if p.param_type_name != "option")
    return f"`groundwire {name}{arguments}`: {command.help.splitlines()[0]}"


def _option_line(option: str, default: str, meaning: str) -> str:
    return f"- {option}: {meaning}" + (
        f" The default is {default}." if default and "default" not in meaning else ""
    )


def _commands() -> str:
    group: Any = typer.main.get_command(app)
    # The research commands share nearly all their options, so each option is listed once.
    takers: dict[tuple[str, str, str], list[str]] = {}
    for name in MODES:
        for option in _options(group.commands[name]):
            takers.setdefault(option, []).append(f"`{name}`")
    shared = [
        _option_line(*option) + ("" if len(names) == len(MODES) else f" Only for {' and '.join(names)}.")
        for option, names in takers.items()
    ]
    sections = [
        "## Research",
        "\n".join(f"- {_usage(name, group.commands[name])}" for name in MODES),
        "These commands take the following options.",
        "\n".join(shared),
    ]
    for name, command in group.commands.items():
        if name not in MODES:
            options = "\n".join(_option_line(*option) for option in _options(command))
            sections += [f"## {name}", _usage(name, command), options]
    return "\n\n".join(filter(None, sections))


def pages() -> dict[Path, str]:
    """Each page as it should be: its own opening, then the generated part."""
    generated = {_FOLDER / "configuration.md": _configuration(), _FOLDER / "commands.md": _commands()}
    return {
        path: f"{path.read_text(encoding='utf-8').partition(_MARK)[0]}{_MARK}\n\n{text}\n"
        for path, text in generated.items()
    }


if __name__ == "__main__":
    for page, content in pages().items():
        page.write_text(content, encoding="utf-8")
