"""Writing a result to a file."""

from pathlib import Path

from agent.export.formats import FORMATS, ExportUnavailable, export, file_name
from agent.frontends.cli.console import say
from agent.store.runs import Record


def save(record: Record, target: Path, format: str | None = None, *, plain_json: bool = False) -> bool:
    """In the given format, or else the extension's, or else Markdown. A folder gets a new file."""
    suffix = target.suffix.lower().lstrip(".")
    format = format or ("json" if plain_json else suffix if suffix in FORMATS else "md")
    try:
        if target.is_dir():
            target /= file_name(record.result, format)
        as_printed = f"{record.result.model_dump_json(indent=2)}\n".encode()
        target.write_bytes(as_printed if plain_json else export(record.result, record.evidence, format))
    except (OSError, ExportUnavailable) as error:
        say(f"Warning: could not save {target}: {getattr(error, 'strerror', error)}")
        return False
    say(f"Saved {target}")
    return True
