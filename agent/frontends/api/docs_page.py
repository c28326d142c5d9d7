"""The OpenAPI document as one page, with no script and nothing from another site."""

import json
import re
import shlex
from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt

_Json = dict[str, Any]

_MARKDOWN = MarkdownIt("commonmark", {"html": False})
_BOUNDS = {
    "minimum": "at least {:,.0f}",
    "exclusiveMinimum": "above {:,.0f}",
    "maximum": "at most {:,.0f}",
    "maxLength": "up to {:,} characters",
    "maxItems": "up to {:,} items",
}


def docs_page(document: _Json) -> str:
    info, shapes = document["info"], document["components"]["schemas"]
    contents, sections = [], []
    for group in document["tags"]:
        contents.append(f"<h2>{escape(group['name'])}</h2>")
        sections.append(f"<h2>{escape(group['name'])}</h2>{_MARKDOWN.render(group['description'])}")
        for method, path, operation in _operations(document, group["name"]):
            contents.append(f'<a href="#{operation["operationId"]}">{_signature(method, path)}</a>')
            sections.append(_operation(method, path, operation, shapes))
    style = Path(__file__).with_name("docs_page.css").read_text(encoding="utf-8")
    title = f"{escape(info['title'])} API"
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title><link rel="icon" href="data:,"><style>{style}</style></head>
<body><nav aria-label="Routes">{"".join(contents)}</nav><main>
<h1>{title} <small>{escape(info["version"])}</small></h1>{_MARKDOWN.render(info["description"])}
<p>The examples expect this server's address in <code>$URL</code> and a key in <code>$KEY</code>.
For code generators there is <a href="openapi.json">openapi.json</a>.</p>
{"".join(sections)}<h2>Shapes</h2>{"".join(_shape(name, shape) for name, shape in shapes.items())}
</main></body></html>"""


def _operations(document: _Json, group: str) -> Iterator[tuple[str, str, _Json]]:
    for path, operations in document["paths"].items():
        yield from ((method.upper(), path, one) for method, one in operations.items() if group in one["tags"])


def _signature(method: str, path: str) -> str:
    return f'<b class="method {method}">{method}</b> <code>{escape(path)}</code>'


def _operation(method: str, path: str, operation: _Json, shapes: _Json) -> str:
    body = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
    body = shapes[_name(body)] if "$ref" in body else body
    parameters = operation.get("parameters", [])
    rows = [_row(one["name"], one["schema"], one.get("required", False), one["in"]) for one in parameters]
    replies = {status: _reply(status, reply) for status, reply in operation["responses"].items()}
    errors = [row for status, row in replies.items() if status >= "400"]
    return (
        f'<section id="{operation["operationId"]}"><h3>{_signature(method, path)}</h3>'
        f"{_MARKDOWN.render(operation['description'])}"
        f'<pre tabindex="0">{escape(_curl(method, path, operation, body))}</pre>'
        f"{_table(row for status, row in replies.items() if status < '400')}"
        f"{_folded('Request', [*rows, *_fields(body)])}{_folded('Errors', errors)}</section>"
    )


def _curl(method: str, path: str, operation: _Json, body: _Json) -> str:
    address = re.sub(r"\{(\w+)\}", lambda name: f"${name[1].upper()}", path)
    verb = "" if method == "GET" or body else f"-X {method} "
    key = "" if operation.get("security") == [] else ' -H "X-API-Key: $KEY"'
    lines = [f'curl {verb}"$URL{address}"{key}']
    for parameter in operation.get("parameters", []):
        if parameter["in"] == "header" and parameter.get("required"):
            lines.append(f'-H "{parameter["name"]}: {parameter["schema"]["examples"][0]}"')
    if body:
        lines += ['-H "Content-Type: application/json"', f"-d {shlex.quote(json.dumps(body['examples'][0]))}"]
    return " \\\n  ".join(lines)


def _reply(status: str, reply: _Json) -> str:
    kinds = [
        _kind(content["schema"]) if content.get("schema") else f"<code>{escape(media_type)}</code>"
        for media_type, content in reply.get("content", {}).items()
    ]
    meaning = _MARKDOWN.renderInline(reply["description"].removeprefix("Successful Response"))
    spread = f"<td>{', '.join(kinds)}</td><td>{meaning}</td>"
    if not meaning:
        spread = f'<td colspan="2">{", ".join(kinds) or "No content"}</td>'
    return f"<tr><th>{status}</th>{spread}</tr>"


def _shape(name: str, shape: _Json) -> str:
    heading = f"<h3>{escape(name)}</h3>{_MARKDOWN.render(shape.get('description', ''))}"
    return f'<section id="{escape(name)}">{heading}{_table(_fields(shape))}</section>'


def _fields(shape: _Json) -> list[str]:
    required = shape.get("required", [])
    fields = sorted(shape.get("properties", {}).items(), key=lambda field: field[0] not in required)
    return [_row(name, schema, name in required) for name, schema in fields]


def _row(name: str, schema: _Json, required: bool, place: str = "") -> str:
    facts = [
        words.format(option[bound])
        for option in schema.get("anyOf", [schema])
        for bound, words in _BOUNDS.items()
        if bound in option
    ]
    if schema.get("default") not in (None, "", []) and not isinstance(schema["default"], dict):
        facts.append(f"default {json.dumps(schema['default'])}")
    marks = ", ".join(filter(None, ["required" * required, place]))
    meaning = _MARKDOWN.renderInline(schema.get("description", ""))
    return (
        f"<tr><th><code>{escape(name)}</code> <small>{marks}</small></th><td>{_kind(schema)}</td>"
        f"<td>{meaning} <small>{escape(', '.join(facts))}</small></td></tr>"
    )


def _kind(schema: _Json) -> str:
    if "$ref" in schema:
        return f'<a href="#{escape(_name(schema))}">{escape(_name(schema))}</a>'
    if "anyOf" in schema:
        return " or ".join(map(_kind, schema["anyOf"]))
    if values := schema.get("enum") or ([schema["const"]] if "const" in schema else []):
        return " ".join(f"<code>{escape(str(value))}</code>" for value in values)
    if "items" in schema:
        return f"list of {_kind(schema['items'])}"
    kind = schema.get("format") or schema.get("type", "any")
    return escape(" or ".join(kind) if isinstance(kind, list) else kind)


def _name(reference: _Json) -> str:
    return str(reference["$ref"]).rpartition("/")[2]


def _table(rows: Iterable[str]) -> str:
    return f"<table>{''.join(rows)}</table>"


def _folded(title: str, rows: list[str]) -> str:
    return f"<details><summary>{title}</summary>{_table(rows)}</details>" if rows else ""
