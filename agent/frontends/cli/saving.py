"""Writing a result to a file."""

from collections.abc import Callable
from pathlib import Path

from agent.export.formats import FORMATS, ExportUnavailable, export, file_name
from agent.frontends.cli.console import say
from agent.store.runs import Record


def save(record: Record, target: Path, *, plain_json: bool = False) -> bool:
    format = "json" if plain_json else format_for(target)

    def content() -> bytes:
        as_printed = f"{record.result.model_dump_json(indent=2)}\n".encode()
        return as_printed if plain_json else export(record.result, record.evidence, format)

    return write(target, file_name(record.result, format), content)


def format_for(target: Path | None) -> str:
    """The extension's, or else Markdown."""
    suffix = target.suffix.lower().lstrip(".") if target else ""
    return suffix if suffix in FORMATS else "md"


def write(target: Path, name: str, content: Callable[[], bytes]) -> bool:
    """A folder gets a file of that name."""
    try:
        if target.is_dir():
            target /= name
        target.write_bytes(content())
    except (OSError, ExportUnavailable) as error:
        say(f"Warning: could not save {target}: {getattr(error, 'strerror', error)}")
        return False
    say(f"Saved {target}")
    return True
