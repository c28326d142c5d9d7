"""Which model a run talks to: a provider's row with the operator's overrides applied."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

from agent.llm.providers import NO_PROVIDER, PROVIDERS, Price, Provider
from agent.settings import ConfigError, Settings

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Endpoint:
    provider: Provider
    base_url: str
    model: str
    key: str = field(repr=False)
    # The setting to blame when the key is rejected.
    key_name: str
    price: Price | None
    context_tokens: int
    thinking: bool
    is_local: bool


def default_provider(settings: Settings) -> str:
    if settings.llm_provider:
        return settings.llm_provider
    unnamed = "custom" if settings.llm_base_url else NO_PROVIDER
    return next((name for name in PROVIDERS if name in settings.vendor_keys), unnamed)


def configured_providers(settings: Settings) -> list[str]:
    """The names a request may choose from, the default first."""
    return list(dict.fromkeys([default_provider(settings), *settings.vendor_keys, NO_PROVIDER]))


def endpoint_for(settings: Settings, name: str | None = None, *, finishing: bool = False) -> Endpoint | None:
    """None means that the run has no model."""
    name = name or default_provider(settings)
    if name == NO_PROVIDER:
        return None
    if name not in PROVIDERS:
        raise ConfigError(f"Unknown provider. Choose from: {', '.join(configured_providers(settings))}.")
    provider = PROVIDERS[name]
    is_default = name == default_provider(settings)
    # The overrides describe the default provider; its key must never go to another host.
    overrides = settings if is_default else Settings()
    key = overrides.llm_api_key or settings.vendor_keys.get(name)
    key_name = "LLM_API_KEY" if overrides.llm_api_key else provider.key_name or "LLM_API_KEY"
    if provider.key_name and not key:
        raise ConfigError(f"Provider {name} is not configured. Set {provider.key_name}.")
    if not provider.key_name and not is_default:
        raise ConfigError(f"Provider {name} is not configured. Set LLM_PROVIDER={name}.")
    if key and not (key.get_secret_value().isascii() and key.get_secret_value().isprintable()):
        raise ConfigError(f"{key_name} holds a character that no key has. Paste the key again.")
    base_url, model = overrides.llm_base_url or provider.base_url, overrides.llm_model or provider.model
    if not base_url or not model:
        raise ConfigError(f"Provider {name} needs both LLM_BASE_URL and LLM_MODEL.")
    if finishing and overrides.finish_model:
        model = overrides.finish_model
    return Endpoint(
        provider=provider,
        base_url=base_url,
        model=model,
        key=key.get_secret_value() if key else "unused",
        key_name=key_name,
        price=_price(provider, model, overrides),
        context_tokens=overrides.context_tokens or provider.context_tokens,
        thinking=settings.thinking == "on" or (finishing and settings.thinking == "finish"),
        is_local=provider.runs_locally
        or (name == "custom" and urlsplit(base_url).hostname in LOOPBACK_NAMES),
    )


def _price(provider: Provider, model: str, overrides: Settings) -> Price | None:
    listed = Price(0, 0, 0) if provider.runs_locally else provider.prices.get(model)
    if overrides.price_input is None or overrides.price_output is None:
        return listed
    if listed and model == overrides.finish_model:
        return listed
    cached = min(listed.cached, overrides.price_input) if listed else overrides.price_input
    return Price(overrides.price_input, cached, overrides.price_output)
