"""The user's files, folders and standard input."""

import asyncio
import sys
from collections.abc import Sequence
from pathlib import Path

from agent.frontends.cli.console import fail, say
from agent.schema.activities import Recognising
from agent.schema.evidence import ORIGINAL_URL
from agent.schema.job import MAX_DOCUMENTS
from agent.store.uploads import Upload
from tools.reading.signatures import READABLE
from tools.reading.stages import OcrOptions
from tools.types import Document, Failure
from tools.web import Web

MAX_FILE_BYTES = 50_000_000
# Not images: a folder's are mostly photographs and logos.
_FOLDER_SUFFIXES = {".txt", ".md", ".markdown", ".csv", ".tsv", ".json", ".html", ".htm", ".pdf"}
_FOLDER_SUFFIXES |= {".docx", ".xlsx", ".xlsm", ".xls", ".ods", ".pptx"}


def is_url(source: str) -> bool:
    return source.strip().lower().startswith(("http://", "https://"))


def read_bytes(source: str, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        with sys.stdin.buffer if source == "-" else Path(source).expanduser().open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        fail(f"Cannot read {source[:200]}: {error.strerror}.")
    if len(data) > limit:
        fail(f"{source} is larger than the limit of {limit // 1_000_000} MB.")
    return data


async def read_input(
    web: Web, source: str, *, keep_links: bool = False, kept: list[Upload] | None = None
) -> Document:
    """The file itself is added to `kept`, so that a Word draft can be given back."""
    name = "input" if source == "-" else Path(source).name
    data = await asyncio.to_thread(read_bytes, source)
    document = await web.read_file(name, data, keep_links=keep_links, ocr=ocr_progress(name))
    if kept is not None:
        kept.append(Upload(ORIGINAL_URL, name, data))
    if isinstance(document, Failure):
        fail(f"{name}: {document.message}")
    for warning in document.warnings:
        say(f"Warning: {name}: {warning}")
    return document


async def read_documents(web: Web, sources: Sequence[str]) -> list[Document]:
    """A file that was named must be readable. One met in a folder is skipped with a warning."""
    documents = []
    for name, (path, was_named) in (await asyncio.to_thread(_files, sources)).items():
        data = await asyncio.to_thread(read_bytes, str(path))
        document = await web.read_file(name, data, ocr=ocr_progress(name))
        if isinstance(document, Document):
            documents.append(document)
        elif was_named:
            fail(f"{name}: {document.message}")
        else:
            say(f"Warning: skipped {name}. {document.message}")
    if sources and not documents:
        fail(f"No readable document was found. Groundwire reads {READABLE}.")
    return documents


def ocr_progress(name: str) -> OcrOptions:
    async def progress(done: int, pages: int) -> None:
        say(": ".join(reversed(Recognising(name=name, done=done, pages=pages).describe())))

    return OcrOptions(progress=progress)


def _files(sources: Sequence[str]) -> dict[str, tuple[Path, bool]]:
    """By the name that each is cited under: its own, or more of its path where two would clash."""
    files: dict[str, tuple[Path, bool]] = {}
    for given in (Path(source).expanduser() for source in sources):
        for path in (
            filter(lambda found: _is_document(found, given), given.rglob("*")) if given.is_dir() else [given]
        ):
            parts = path.resolve().parts
            names = ["-".join(parts[-depth:]) for depth in range(1, len(parts) + 1)]
            name = next(
                name for name in names if name not in files or files[name][0].resolve() == path.resolve()
            )
            files[name] = (path, path == given)
            if len(files) > MAX_DOCUMENTS:
                fail(f"That is more than {MAX_DOCUMENTS} documents. Name a smaller folder.")
    return dict(sorted(files.items()))


def _is_document(path: Path, folder: Path) -> bool:
    hidden = any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    return path.suffix.lower() in _FOLDER_SUFFIXES and not hidden and path.is_file()
