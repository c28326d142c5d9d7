"""Every model host, with its prices and quirks. Adding one is adding a row."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any


@dataclass(frozen=True)
class Price:
    """US dollars per million tokens."""

    input: float
    cached: float
    output: float
    # (first, last + 1) UTC hours of each weekday peak. Outside them the price is halved.
    peak_hours: tuple[tuple[int, int], ...] = ()

    # A lower price, and its last day. Reservations are always made at the list price.
    offer: "tuple[Price, date] | None" = None

    def worst_case(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6

    def charge(self, input_tokens: int, cached_tokens: int, output_tokens: int, at: datetime) -> float:
        if self.offer and at.date() <= self.offer[1]:
            return self.offer[0].charge(input_tokens, cached_tokens, output_tokens, at)
        full = (
            self.worst_case(input_tokens - cached_tokens, output_tokens) + cached_tokens * self.cached / 1e6
        )
        peak = at.weekday() < 5 and any(first <= at.hour < end for first, end in self.peak_hours)
        return full / 2 if self.peak_hours and not peak else full


@dataclass(frozen=True)
class Provider:
    name: str
    base_url: str = ""
    # The environment variable that holds its key; None if it needs no key.
    key_name: str | None = None
    model: str = ""
    prices: Mapping[str, Price] = field(default_factory=dict)
    context_tokens: int = 128_000
    max_output_tokens: int = 8192
    max_tokens_field: str = "max_tokens"
    # None leaves it out, for hosts with models that refuse any value. The usual default, 1, makes small
    # models ramble and invent.
    temperature: float | None = None
    # Request fields that switch thinking.
    thinking_off: Mapping[str, Any] = field(default_factory=dict)
    thinking_on: Mapping[str, Any] = field(default_factory=dict)
    thinks_with_tools: bool = True
    # Fields of an assistant message, and of its first tool call, that must come back in the history.
    # Each maps to the stand-in for a message that never had one, or None to leave it out.
    message_echo: Mapping[str, Any] = field(default_factory=dict)
    call_echo: Mapping[str, Any] = field(default_factory=dict)
    # The content of an assistant message that holds only tool calls.
    no_text: str | None = ""
    key_header: str | None = None
    # Most hosts say what a streamed reply used only if they are asked to.
    takes_stream_options: bool = True
    # It charges less for a prompt that begins as an earlier one did, and tool definitions come first.
    caches_prefixes: bool = False
    runs_locally: bool = False


_DEEPSEEK_PEAK = ((1, 4), (6, 10))

# In order of preference: with no LLM_PROVIDER, the first whose key is set is used.
_ROWS = (
    Provider(
        "deepseek",
        "https://api.deepseek.com",
        "DEEPSEEK_API_KEY",
        "deepseek-flash",
        {
            "deepseek-flash": Price(0.30, 0.006, 1.20, _DEEPSEEK_PEAK),
            "deepseek-v4-flash": Price(0.30, 0.006, 1.20, _DEEPSEEK_PEAK),
            "deepseek-v4-pro": Price(1.32, 0.044, 3.96, _DEEPSEEK_PEAK),
        },
        context_tokens=1_000_000,
        max_output_tokens=32_000,
        thinking_off={"thinking": {"type": "disabled"}},
        thinking_on={"thinking": {"type": "enabled"}},
        temperature=0.3,
        message_echo={"reasoning_content": " "},
        caches_prefixes=True,
    ),
    Provider(
        "sarvam",
        "https://api.sarvam.ai/v1",
        "SARVAM_API_KEY",
        "sarvam-105b",
        # The list price of ₹15, ₹5 and ₹60 at ₹88 to the dollar.
        {"sarvam-105b": Price(0.17, 0.057, 0.68, offer=(Price(0.106, 0.003, 0.266), date(2026, 12, 31)))},
        # The starter plan refuses more.
        max_output_tokens=4096,
        # Only an explicit null turns reasoning off.
        thinking_off={"reasoning_effort": None},
        thinking_on={"reasoning_effort": "medium"},
        key_header="api-subscription-key",
        takes_stream_options=False,
        caches_prefixes=True,
    ),
    Provider(
        "anthropic",
        "https://api.anthropic.com/v1/",
        "ANTHROPIC_API_KEY",
        "claude-haiku-4-5",
        {
            "claude-haiku-4-5": Price(1, 0.10, 5),
            "claude-haiku-5-5": Price(0.10, 0.01, 0.50),
            "claude-sonnet-4-6": Price(3, 0.30, 15),
            "claude-sonnet-5-5": Price(2, 0.10, 10),
        },
        # Past this, Haiku 5.5 costs five times its row.
        context_tokens=100_000,
        # It refuses an empty block of text.
        no_text=None,
    ),
    Provider(
        "openai",
        "https://api.openai.com/v1",
        "OPENAI_API_KEY",
        "gpt-5.6-luna",
        {"gpt-5.6-luna": Price(0.20, 0.02, 1.20), "gpt-5.6-terra": Price(2, 0.20, 12)},
        max_output_tokens=32_000,
        max_tokens_field="max_completion_tokens",
        thinking_off={"reasoning_effort": "none"},
        thinking_on={"reasoning_effort": "medium"},
        thinks_with_tools=False,
        caches_prefixes=True,
    ),
    Provider(
        "groq",
        "https://api.groq.com/openai/v1",
        "GROQ_API_KEY",
        "openai/gpt-oss-120b",
        {"openai/gpt-oss-120b": Price(0.33, 0.165, 0.71), "openai/gpt-oss-20b": Price(0.17, 0.09, 0.36)},
        caches_prefixes=True,
    ),
    Provider(
        "gemini",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "GEMINI_API_KEY",
        "gemini-3.5-flash-lite",
        {"gemini-3.5-flash-lite": Price(0.30, 0.03, 2.50), "gemini-3.8-flash": Price(0.75, 0.075, 3.75)},
        thinking_on={"reasoning_effort": "medium"},
        call_echo={"extra_content": {"google": {"thought_signature": "skip_thought_signature_validator"}}},
        caches_prefixes=True,
    ),
    Provider(
        "openrouter",
        "https://openrouter.ai/api/v1",
        "OPENROUTER_API_KEY",
        "deepseek/deepseek-v4-flash",
        {"deepseek/deepseek-v4-flash": Price(0.09, 0.018, 0.18)},
        thinking_off={"reasoning": {"enabled": False}},
        thinking_on={"reasoning": {"enabled": True}},
        message_echo={"reasoning_details": None},
        caches_prefixes=True,
    ),
    Provider("huggingface", "https://router.huggingface.co/v1", "HF_TOKEN", "openai/gpt-oss-120b"),
    Provider(
        "ollama",
        "http://localhost:11434/v1",
        model="qwen3",
        # Ollama's own default. Beyond its real context it drops the oldest messages without a word.
        context_tokens=4096,
        thinking_off={"reasoning_effort": "none"},
        temperature=0.2,
        runs_locally=True,
    ),
    Provider("custom", context_tokens=32_000, max_output_tokens=4096),
)

PROVIDERS: Mapping[str, Provider] = {row.name: row for row in _ROWS}
NO_PROVIDER = "none"
