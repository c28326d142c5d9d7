"""The settings panel's values: as a request's options, and as they are kept for their owner."""

import re
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from agent.frontends.chat.controls import ANY_TIME, PANEL_LABELS
from agent.jobs.admission import Refused
from agent.schema.request import Options, explain_invalid
from tools.text.plaintext import printable

_VALUE_CHARS = 20_000


def confirmed_values(sent: Mapping[str, Any]) -> dict[str, Any]:
    """What the page sent, cut down to what its widgets can hold."""
    values = {name: sent.get(name) for name in PANEL_LABELS}
    return {
        name: value if isinstance(value, bool) else printable(str(value))[:_VALUE_CHARS]
        for name, value in values.items()
        if value is not None
    }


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
