"""What a person picks from: the modes, the starters and the settings panel."""

from collections.abc import Mapping
from typing import Any

import chainlit as cl
from chainlit.input_widget import InputWidget, Select, Switch, TextInput

from agent.briefing.latest import editions
from agent.frontends.chat.identity import login_name
from agent.frontends.server.state import Server
from agent.llm.endpoint import configured_providers
from agent.llm.providers import NO_PROVIDER
from agent.research.modes import MODES
from agent.schema.result import ModeName
from agent.settings import Settings

ANY_TIME = "any"
BRIEFING = "Latest briefing"
PANEL_LABELS = {
    "provider": "Model provider",
    "recency": "Sources from",
    "include_domains": "Only these sites",
    "exclude_domains": "Never these sites",
    "language": "Answer language",
    "max_cost_usd": "Budget in dollars",
    "max_tool_calls": "Most searches and pages",
    "fresh": "Research afresh",
}

_PICKER = "mode"
# Among the starters. Each edition offers the one before it.
_EDITIONS = 8
_RECENCY = {
    "Any time": ANY_TIME,
    "The past day": "day",
    "The past week": "week",
    "The past month": "month",
    "The past year": "year",
}


def mode_picker(chosen: ModeName) -> list[dict[str, Any]]:
    options = [
        cl.ModeOption(name, mode.label, mode.about, mode.icon, default=name == chosen)
        for name, mode in MODES.items()
    ]
    return [cl.Mode(_PICKER, "Mode", options).to_dict()]


def chosen_mode(message: Mapping[str, Any]) -> ModeName:
    """A starter names its mode as its command, whatever the picker shows."""
    modes = message.get("modes")
    picked = modes.get(_PICKER) if isinstance(modes, dict) else None
    by_starter = (mode.name for mode in MODES.values() if mode.label == message.get("command"))
    return next(by_starter, None) or next((name for name in MODES if name == picked), "ask")


async def starters(server: Server, user: cl.User | None) -> list[cl.StarterCategory]:
    categories = [
        cl.StarterCategory(
            mode.label,
            starters=[cl.Starter(label, text, command=mode.label) for label, text in mode.starters.items()],
        )
        for mode in MODES.values()
    ]
    if dates := list(await briefings_for(server, user))[:_EDITIONS]:
        labels = [BRIEFING, *dates[1:]]
        listed = [cl.Starter(label, date, BRIEFING) for label, date in zip(labels, dates, strict=True)]
        categories.append(cl.StarterCategory("Briefing", starters=listed))
    return categories


async def briefings_for(server: Server, user: cl.User | None) -> dict[str, str]:
    return await editions(server.runs.services, login_name(user) if user else None, public=server.public)


def settings_panel(settings: Settings, values: Mapping[str, Any]) -> list[dict[str, Any]]:
    def widget(kind: type[InputWidget], name: str, **fields: Any) -> dict[str, Any]:
        made = kind(id=name, label=PANEL_LABELS[name], **fields).to_dict()
        return made | {"initial": values.get(name, made["initial"])}

    names = configured_providers(settings)
    providers = {"No model: quote the sources" if name == NO_PROVIDER else name: name for name in names}
    return [
        widget(Select, "provider", items=providers, initial_value=names[0]),
        widget(Select, "recency", items=_RECENCY, initial_value=ANY_TIME),
        widget(TextInput, "include_domains", placeholder="who.int, gov.in"),
        widget(TextInput, "exclude_domains", placeholder="example.com"),
        widget(TextInput, "language", placeholder="The question's own; Hindi for a written article"),
        # Chainlit's number box shows an empty value as 0, which would read as no budget at all.
        widget(TextInput, "max_cost_usd", placeholder="For each answer, within the server's limit"),
        widget(TextInput, "max_tool_calls", placeholder="For each answer, within the server's limit"),
        widget(Switch, "fresh", description="Do not reuse a recent answer to the same question."),
    ]
