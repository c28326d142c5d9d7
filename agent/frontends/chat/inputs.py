"""A message, its attachments and the settings panel, as a request."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from typing import Any

from chainlit.types import FileDict
from pydantic import ValidationError

from agent.frontends.chat.controls import ANY_TIME, PANEL_LABELS
from agent.plaintext import printable
from agent.request import MAX_QUESTION_CHARS, TEXT_MODES, Options, Request, explain_invalid, split_article
from agent.result import ModeName
from agent.runs.admission import Refused
from tools.types import Document, Failure
from tools.web import Web

MAX_FILES = 5

_LONE_URL = re.compile(r"https?://\S+", re.IGNORECASE)
_NOTE_CHARS = 300
_ASKS_FOR_A_CHECK = re.compile(r"\D*\b(check|verify|attached|draft)\b\D*", re.IGNORECASE)


def panel_options(panel: Mapping[str, Any]) -> Options:
    given = {name: value for name, value in panel.items() if value is not None and str(value).strip()}
    if given.get("recency") == ANY_TIME:
        del given["recency"]
    for name in {"include_domains", "exclude_domains"} & given.keys():
        given[name] = re.findall(r"[^\s,;]+", printable(str(given[name])))
    if "max_cost_usd" in given:
        given["max_cost_usd"] = str(given["max_cost_usd"]).strip("$ ")
    try:
        return Options.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        problem = explain_invalid([{**first, "loc": [PANEL_LABELS[str(first["loc"][0])]]}])
        raise Refused(422, f"{problem} Change it in the settings, then ask again.") from None


def panel_values(options: Options) -> dict[str, Any]:
    chosen = options.model_dump(include=set(PANEL_LABELS), exclude_defaults=True)
    return {name: ", ".join(value) if isinstance(value, list) else value for name, value in chosen.items()}


async def read_request(
    web: Web, mode: ModeName, typed: str, files: Sequence[FileDict], options: Options
) -> tuple[Request, tuple[Document, ...]]:
    """The request, and the attachments that are its sources. Raises Refused."""
    if len(files) > MAX_FILES:
        raise Refused(422, f"That is more than {MAX_FILES} files. Send fewer at a time.")
    fields: dict[str, Any]
    if mode not in TEXT_MODES:
        fields = {"question": typed}
    elif _LONE_URL.fullmatch(typed):
        fields = {"url": typed}
    elif files and _is_note(mode, typed):
        text = (await _read(web, files[0], files[0]["name"], keep_links=mode == "check")).text
        fields, files = {**_text_fields(mode, text), "context": typed or None}, files[1:]
    else:
        fields = _text_fields(mode, typed)
    try:
        request = Request.model_validate({**options.model_dump(), "mode": mode, **fields})
    except ValidationError as error:
        raise Refused(422, _explain(error, mode, typed)) from None
    names = [file["name"] for file in files]
    # A document is cited by its name, so two of one name must be told apart.
    names = [f"{place + 1}-{name}" if name in names[:place] else name for place, name in enumerate(names)]
    return request, tuple([await _read(web, file, name) for file, name in zip(files, names, strict=True)])


def _is_note(mode: ModeName, typed: str) -> bool:
    """Whether the words beside an attachment are about it, and are not themselves the article or draft."""
    if "\n" in typed or len(typed) > _NOTE_CHARS:
        return False
    # One line can be a whole draft, to be checked against the attachment.
    return mode != "check" or not typed or bool(_ASKS_FOR_A_CHECK.fullmatch(typed))


def _text_fields(mode: ModeName, text: str) -> dict[str, Any]:
    title, body = (None, text) if mode == "check" else split_article(text)
    return {"title": title, "text": body}


async def _read(web: Web, file: FileDict, name: str, *, keep_links: bool = False) -> Document:
    document = await web.read_file(
        name, await asyncio.to_thread(file["path"].read_bytes), keep_links=keep_links
    )
    if isinstance(document, Failure):
        problem = f"{name} could not be read. {document.message}"
        raise Refused(422, f"{problem} Attach it as text, PDF or DOCX, or paste its words.")
    return document


def _explain(error: ValidationError, mode: ModeName, typed: str) -> str:
    first = error.errors()[0]
    names = {
        "question": "The question",
        "url": "The link",
        "text": "The draft" if mode == "check" else "The article",
    }
    problem = explain_invalid([{**first, "loc": [names.get(str(part), part) for part in first["loc"]]}])
    if not first["type"].endswith("too_long"):
        return f"{problem} Correct it and send it again."
    if mode not in TEXT_MODES and len(typed) > MAX_QUESTION_CHARS:
        return f"{problem[:-1]} characters. Shorten it, or pick a mode for articles and drafts."
    return f"{problem[:-1]} characters. Send it in parts."
