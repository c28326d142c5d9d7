"""The JSON bundle: a result with its evidence and their hashes, which anyone can re-check offline."""

import hashlib
import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from agent import grounding
from agent.export.audit import broken_references, recheck
from agent.schema.evidence import Evidence
from agent.schema.result import Claim, Result
from agent.store.earlier_results import with_annotations
from tools import text, urls
from tools.text.plaintext import one_line

FORMAT = "groundwire-bundle"
VERSION = 1
MAX_BYTES = 200_000_000

_MARKER = re.compile(rb'(?<!\\)"format"\s*:\s*"%b"' % FORMAT.encode())


class BundleError(Exception):
    """The file cannot be checked at all. The message is one plain sentence or two."""


class BundleCheck(BaseModel):
    intact: bool
    problems: list[str]
    notes: list[str] = Field([], description="Differences that are no sign of an edit.")
    claims: list[Claim] = Field(description="The text's claims, as the rules alone find them now.")


class _Hashes(BaseModel):
    result: str
    evidence: str
    documents: list[str]


class _Bundle(BaseModel):
    rules: str
    result: Result
    evidence: Evidence
    hashes: _Hashes


def write_bundle(result: Result, evidence: Evidence) -> bytes:
    content = _load(f'{{"result": {result.model_dump_json()}, "evidence": {evidence.model_dump_json()}}}')
    hashes = _hashes(content, evidence).model_dump()
    bundle = {"format": FORMAT, "version": VERSION, "rules": _rules(), "hashes": hashes, **content}
    return json.dumps(bundle, ensure_ascii=False, indent=2).encode() + b"\n"


def is_bundle(data: bytes) -> bool:
    """Whether the data is meant as a bundle, even a damaged one, so that it gets a bundle's messages."""
    # Without its zero bytes, the marker reads the same in UTF-16 as in UTF-8.
    return _MARKER.search(data.replace(b"\0", b"")) is not None


def verify_bundle(data: bytes) -> BundleCheck:
    content, bundle = _read(data)
    result = with_annotations(bundle.result)
    problems = _changed_parts(content, bundle) + broken_references(result, bundle.evidence)
    claims, differences = recheck(result, bundle.evidence)
    notes: list[str] = []
    if bundle.rules == _rules():
        problems += differences
    else:
        preface = "The bundle names other rules than this release's, so differences are not counted as edits."
        notes = [preface, *differences]
    return BundleCheck(intact=not problems, problems=problems, notes=notes, claims=claims)


def _read(data: bytes) -> tuple[dict[str, Any], _Bundle]:
    if len(data) > MAX_BYTES:
        raise BundleError(f"The file is larger than {MAX_BYTES // 1_000_000} MB, the limit for a bundle.")
    try:
        content = _load(data)
    except json.JSONDecodeError as error:
        raise BundleError(f"The bundle is not valid JSON at line {error.lineno}. Export it again.") from error
    except (ValueError, RecursionError) as error:
        raise BundleError("The bundle cannot be read as JSON text. Export it again.") from error
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise BundleError("This is not a Groundwire bundle. Export the run in the json format to get one.")
    version = content.get("version")
    if type(version) is not int or version < 1:
        raise BundleError("The bundle has no valid format version. Export it again.")
    if version > VERSION:
        raise BundleError(
            f"The bundle has format version {version}, and this release reads up to {VERSION}. "
            "Upgrade Groundwire."
        )
    try:
        return content, _Bundle.model_validate_json(_canonical(content))
    except ValidationError as error:
        first = error.errors()[0]
        field = one_line(".".join(map(str, first["loc"])))[:100] or "its content"
        raise BundleError(f"The bundle is malformed at {field}: {one_line(first['msg'])}.") from error
    except RecursionError as error:
        raise BundleError("The bundle is nested too deeply. Export it again.") from error


def _load(data: str | bytes) -> Any:
    return json.loads(data, parse_float=_number, object_pairs_hook=_without_repeats)


def _number(spelling: str) -> float:
    """Most JSON tools write 1.0 back as 1."""
    value = float(spelling)
    return int(value) if value.is_integer() and abs(value) < 1e21 else value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # A reader could see the first of two reports while the hash covers the second.
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise BundleError("The bundle gives one field twice, so it has been edited. Export it again.")
    return fields


def _canonical(value: Any) -> bytes:
    return json.dumps(value, sort_keys=True, separators=(",", ":")).encode()


def _hashes(content: dict[str, Any], evidence: Evidence) -> _Hashes:
    # Of the fields as written, not as parsed, so that a release with more fields gets the same hashes.
    return _Hashes(
        result=hashlib.sha256(_canonical(content["result"])).hexdigest(),
        evidence=hashlib.sha256(_canonical(content["evidence"])).hexdigest(),
        documents=[document.sha256 for document in evidence.documents],
    )


def _changed_parts(content: dict[str, Any], bundle: _Bundle) -> list[str]:
    stored, found = bundle.hashes, _hashes(content, bundle.evidence)
    known = set(stored.documents)
    problems = [
        f"The text of {one_line(document.url)} does not match its hash."
        for document in bundle.evidence.documents
        if document.sha256 not in known
    ]
    if not problems and (found.evidence, found.documents) != (stored.evidence, stored.documents):
        problems.append("The evidence does not match its hash: a source or its details were changed.")
    if found.result != stored.result:
        problems.append("The result does not match its hash: its text, claims or details were changed.")
    return problems


@cache
def _rules() -> str:
    """A fingerprint of the checker's code, so that no change to the rules can go undeclared."""
    paths = [
        path for package in (grounding, text) for path in sorted(Path(package.__path__[0]).rglob("*.py"))
    ]
    code = (path.read_text(encoding="utf-8") for path in [*paths, Path(urls.__file__)])
    return hashlib.sha256("".join(code).encode()).hexdigest()[:16]
