"""Writes the reference pages from the code: `make docs`. A test fails when they are out of date."""

from pathlib import Path
from typing import Any

import typer.main

from agent.frontends.cli.main import app
from agent.modes import MODES
from agent.providers import PROVIDERS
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


def _commands() -> str:
    group: Any = typer.main.get_command(app)
    # Commands that take the same options share one table.
    families: dict[str, list[str]] = {}
    for name, command in group.commands.items():
        options = [p for p in command.params if p.param_type_name == "option"]
        arguments = "".join(f" {p.metavar}" for p in command.params if p not in options)
        rows = [
            [
                f"`{', '.join(p.opts)}{'' if p.is_flag else ' ' + (p.metavar or 'TEXT')}`",
                _default(p.default or None),
                p.help,
            ]
            for p in options
        ]
        table = _table(["Option", "Default", "Meaning"], rows) if rows else ""
        line = f"`groundwire {name}{arguments}`: {command.help.splitlines()[0]}"
        families.setdefault(table if name in MODES else f"{table}\0{name}", []).append(line)
    sections = []
    for key, lines in families.items():
        heading = "Research" if len(lines) > 1 else key.partition("\0")[2]
        text = "\n".join(f"- {line}" for line in lines) if len(lines) > 1 else lines[0]
        sections += [f"## {heading}", text, key.partition("\0")[0]]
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
