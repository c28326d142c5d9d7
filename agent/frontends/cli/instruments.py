"""The reader and the checker as commands."""

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import ValidationError
from typer import Argument, Exit, Option

from agent.frontends.cli import console
from agent.schema.request import explain_invalid
from tools.text.plaintext import printable

if TYPE_CHECKING:
    from agent.grounding.rows import ClaimRow
    from agent.research.reader import Reading
    from agent.research.services import Services

_MAX_VERIFY_BYTES = 200_000_000
_VERIFY_SECONDS = 3600


def read(
    source: Annotated[str, Argument(metavar="URL_OR_FILE", help="A page, a file, or - for standard input.")],
    query: Annotated[
        str | None, Option(metavar="Q", help="Keep only the passages that bear on this.")
    ] = None,
    max_chars: Annotated[
        int | None, Option(min=1, metavar="N", help="With a query, 3000 by default.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the url, title, date and text as JSON.")] = False,
) -> None:
    """Print the main text of a page or document."""

    async def work(services: "Services") -> "Reading":
        from agent.research.reader import reading_of
        from tools.types import Failure

        web, name = services.web, Path(source).name
        page = await (
            web.read(source.strip()) if data is None else web.read_file(name, data, ocr=ocr_progress(name))
        )
        if isinstance(page, Failure):
            console.fail(page.message, console.FAILED)
        for warning in page.warnings:
            console.say(f"Warning: {warning}")
        return await reading_of(page, query, max_chars)

    from agent.frontends.cli.inputs import is_url, ocr_progress, read_bytes

    data = None if is_url(source) else read_bytes(source)
    reading = console.with_services(work)
    print(reading.model_dump_json(indent=2) if as_json else printable(reading.text))


def verify(
    file: Annotated[
        str, Argument(metavar="FILE", help="JSONL claims, an exported bundle, or - for standard input.")
    ],
    max_cost: Annotated[
        float, Option(min=0, metavar="USD", help="The most that a model judge may spend.")
    ] = 0.50,
) -> None:
    """Check claims against the evidence given with them, or re-check a bundle offline."""
    from agent.export.bundle import is_bundle
    from agent.frontends.cli.inputs import read_bytes

    data = read_bytes(file, _MAX_VERIFY_BYTES)
    if is_bundle(data):
        _verify_bundle(data)
    else:
        rows = _claim_rows(data)
        console.with_services(lambda services: _verify_rows(services, rows, max_cost))


def _verify_bundle(data: bytes) -> None:
    from agent.export.bundle import BundleError, verify_bundle
    from agent.grounding.rows import VerdictRow

    try:
        check = verify_bundle(data)
    except BundleError as error:
        console.fail(str(error))
    for number, claim in enumerate(check.claims, 1):
        print(
            VerdictRow(
                id=number, **claim.model_dump(include={"verdict", "score", "passage", "reason", "checked_by"})
            ).model_dump_json()
        )
    for line in (*check.notes, *check.problems):
        console.say(line)
    console.say("The bundle is intact." if check.intact else "The bundle has been edited.")
    raise Exit(0 if check.intact else console.FAILED)


def _claim_rows(data: bytes) -> "list[ClaimRow]":
    from agent.grounding.rows import ClaimRow

    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        console.fail("The file is not UTF-8 text. Save it as UTF-8.")
    rows = []
    # Not splitlines(), which would also cut at separators that JSON allows inside a string.
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        try:
            rows += [ClaimRow.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            form = '{"id": ..., "claim": "...", "evidence": ["..."]}'
            console.fail(f"Line {number}: {explain_invalid(error.errors())} Each line is one {form}.")
    if not rows:
        console.fail("The file holds no claims.")
    return rows


async def _verify_rows(services: "Services", rows: "list[ClaimRow]", max_cost: float) -> None:
    from agent.research.budget import Budget, Limits
    from agent.research.verifier import Verifier

    limits = Limits(
        turns=0, tool_calls=0, tokens=30_000 * (len(rows) + 1), cost_usd=max_cost, seconds=_VERIFY_SECONDS
    )
    verifier = Verifier(services.settings, services.models, Budget(limits))
    for verdict in await verifier.verify(rows):
        print(verdict.model_dump_json())
    for warning in verifier.warnings:
        console.say(f"Warning: {warning}")
