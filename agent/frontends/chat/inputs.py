"""A message and its attachments, as a request."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from chainlit.types import FileDict
from pydantic import ValidationError

from agent.frontends.chat.taking import Taken, taken
from agent.jobs.admission import Refused
from agent.research.mode import Input
from agent.research.modes import MODES
from agent.schema.activities import Recognising
from agent.schema.evidence import ORIGINAL_URL
from agent.schema.request import MAX_QUESTION_CHARS, Options, Request, explain_invalid
from agent.schema.result import ModeName
from agent.store.uploads import Upload
from tools.reading.stages import OcrOptions
from tools.types import Document, Failure
from tools.web import Web

MAX_FILES = 5

Say = Callable[[str], Awaitable[None]]


@dataclass(frozen=True)
class Sent:
    """One message."""

    mode: ModeName
    typed: str
    files: Sequence[FileDict] = ()
    # The sender has said that the first guess at which part is the article or draft was wrong.
    swapped: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(file["name"] for file in self.files)


@dataclass(frozen=True)
class Reading:
    request: Request
    # The attachments that are its sources, and the bytes of all that were read.
    documents: tuple[Document, ...] = ()
    uploads: tuple[Upload, ...] = ()
    taken: Taken = field(default_factory=Taken)
    # Why any attachments were left out.
    problems: tuple[str, ...] = ()


class Unreadable(Refused):
    """There is no going on without this file. The others can wait for the next message."""

    def __init__(self, message: str, others: Sequence[FileDict]) -> None:
        super().__init__(422, message)
        self.others = others


async def read_message(web: Web, sent: Sent, options: Options, say: Say) -> Reading:
    """Raises Refused."""
    takes, files = MODES[sent.mode].input, list(sent.files)
    if len(files) > MAX_FILES:
        raise Refused(422, f"That is more than {MAX_FILES} files. Send fewer at a time.")
    if sent.swapped and not sent.typed:
        files[:2] = reversed(files[:2])
    names = [file["name"] for file in files]
    guess = (
        taken(takes, sent.typed, names, swapped=sent.swapped) if takes.is_text else Taken(words=sent.typed)
    )
    fields: dict[str, Any] = {"context": guess.note or None, "urls": [guess.source] if guess.source else []}
    uploads: list[Upload] = []
    if guess.link:
        fields["url"] = guess.link
    elif guess.words or not (files and takes.is_text):
        fields |= takes.fields(guess.words)
    else:
        first, *files = files
        text, content = await _read(web, first, first["name"], say, keep_links=takes.is_under_check)
        if isinstance(text, Failure):
            raise Unreadable(_problem(first["name"], text), files)
        if text.warnings:
            await say(f"{first['name']}: {' '.join(text.warnings)}")
        fields |= takes.fields(text.text)
        uploads.append(Upload(ORIGINAL_URL, first["name"], content))
    try:
        request = Request.model_validate({**options.model_dump(), "mode": sent.mode, **fields})
    except ValidationError as error:
        raise Refused(422, _explain(error, takes, sent.typed)) from None

    documents, problems, names = [], [], [file["name"] for file in files]
    for place, file in enumerate(files):
        # A document is cited by its name, so two of one name must be told apart.
        name = f"{place + 1}-{file['name']}" if file["name"] in names[:place] else file["name"]
        document, content = await _read(web, file, name, say)
        if isinstance(document, Failure):
            problems.append(_problem(name, document))
        else:
            documents.append(document)
            uploads.append(Upload(document.url, name, content))
    if problems and not uploads:
        raise Unreadable(" ".join(problems), ())
    return Reading(request, tuple(documents), tuple(uploads), guess, tuple(problems))


async def _read(
    web: Web, file: FileDict, name: str, say: Say, *, keep_links: bool = False
) -> tuple[Document | Failure, bytes]:
    async def progress(done: int, pages: int) -> None:
        # Each is a message of its own, so only the start of a scan and the middle of a long one are told.
        if not done or (pages > 10 and 0 <= done - pages // 2 < pages // 10):
            lines = Recognising(name=name, done=done, pages=pages).describe()
            await say(": ".join(reversed(lines)))

    content = await asyncio.to_thread(file["path"].read_bytes)
    return await web.read_file(
        name, content, keep_links=keep_links, ocr=OcrOptions(progress=progress)
    ), content


def _problem(name: str, failure: Failure) -> str:
    """The reader's own sentence says what to do."""
    return f"{name} could not be read. {failure.message}"


def _explain(error: ValidationError, takes: Input, typed: str) -> str:
    first = error.errors()[0]
    names = {"question": "The question", "url": "The link", "text": f"The {takes.noun}"}
    problem = explain_invalid([{**first, "loc": [names.get(str(part), part) for part in first["loc"]]}])
    if not first["type"].endswith("too_long"):
        return f"{problem} Correct it and send it again."
    if not takes.is_text and len(typed) > MAX_QUESTION_CHARS:
        return f"{problem[:-1]} characters. Shorten it, or pick a mode for articles and drafts."
    return f"{problem[:-1]} characters. Send it in parts."
