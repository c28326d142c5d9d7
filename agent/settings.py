"""The only reader of the environment and of `.env`."""

import os
from collections.abc import Mapping
from functools import cached_property
from importlib.util import find_spec
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import unquote, urlsplit

import platformdirs
from dotenv import dotenv_values
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)

from agent.llm.providers import NO_PROVIDER, PROVIDERS
from agent.version import VERSION
from tools.config import SCHOLARLY_SERVICES, SEARCH_BACKENDS, WebConfig

_NLI_PACKAGES = ("huggingface_hub", "numpy", "safetensors", "tokenizers")


class ConfigError(Exception):
    """A setting is wrong. The message says which, and what to do."""


def has_nli_extra() -> bool:
    return all(map(find_spec, _NLI_PACKAGES))


def _split(value: Any) -> Any:
    return [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value


_Lower = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
_Commas = BeforeValidator(_split)
_Words = Annotated[tuple[str, ...], _Commas, _Lower]
_Path = Annotated[Path, BeforeValidator(lambda value: Path(value).expanduser().absolute())]


def _setting(name: str, default: Any, description: str, **limits: Any) -> Any:
    return Field(default, validation_alias=name, description=description, **limits)


class Settings(BaseModel):
    """The descriptions here are the settings reference in the docs."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, hide_input_in_errors=True)

    llm_provider: Annotated[str | None, _Lower] = _setting(
        "LLM_PROVIDER", None, "A provider from the table, or `none`. Unset: the first whose key is set."
    )
    llm_model: str | None = _setting("LLM_MODEL", None, "The default provider's model.")
    llm_base_url: str | None = _setting("LLM_BASE_URL", None, "The default provider's address.")
    llm_api_key: SecretStr | None = _setting("LLM_API_KEY", None, "The default provider's key.")
    price_input: float | None = _setting("LLM_PRICE_INPUT", None, "USD per million input tokens.", ge=0)
    price_output: float | None = _setting("LLM_PRICE_OUTPUT", None, "USD per million output tokens.", ge=0)
    context_tokens: int | None = _setting(
        "LLM_CONTEXT_TOKENS", None, "The model's real context size; prompts are sized to it.", ge=2048
    )
    finish_model: str | None = _setting(
        "LLM_FINISH_MODEL", None, "A stronger model of the default provider, for the finishing passes."
    )
    thinking: Annotated[Literal["off", "finish", "on"], _Lower] = _setting(
        "LLM_THINKING", "off", "Thinking: `off`, `finish` (finishing passes only) or `on`."
    )
    vendor_keys: Mapping[str, SecretStr] = {}

    judge: Annotated[Literal["model", "nli", "none"] | None, _Lower] = _setting(
        "GROUNDWIRE_JUDGE", None, "`model`, `nli` or `none`. Unset: `model` with a provider, else `none`."
    )
    nli_model: str = _setting(
        "GROUNDWIRE_NLI_MODEL",
        "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
        "The local judge: a DeBERTa-v3 entailment model's name on Hugging Face, or a folder.",
    )
    search: _Words = _setting(
        "GROUNDWIRE_SEARCH", ("ddgs",), "Back ends in order: `ddgs`, `searxng`, `brave`, `tavily`; or `none`."
    )
    searxng_url: str | None = _setting("SEARXNG_URL", None, "Address of your SearXNG.")
    brave_api_key: SecretStr | None = _setting("BRAVE_API_KEY", None, "For the `brave` back end.")
    tavily_api_key: SecretStr | None = _setting("TAVILY_API_KEY", None, "For the `tavily` back end.")
    google_news: bool = _setting("GROUNDWIRE_GOOGLE_NEWS", True, "`false` turns Google's news feed off.")
    fetch_allow: _Words = _setting(
        "GROUNDWIRE_FETCH_ALLOW",
        (),
        "`host:port` entries, or ranges such as `198.18.0.0/15`, that may be fetched although private.",
    )
    contact: str | None = _setting(
        "GROUNDWIRE_CONTACT",
        None,
        "Your mail address, sent in the user agent. Wikipedia and the SEC want one.",
    )
    http_proxy: SecretStr | None = _setting("HTTP_PROXY", None, "The proxy for http:// addresses.")
    https_proxy: SecretStr | None = _setting("HTTPS_PROXY", None, "The proxy for https:// addresses.")
    all_proxy: SecretStr | None = _setting("ALL_PROXY", None, "The proxy where those two are unset.")
    no_proxy: _Words = _setting("NO_PROXY", (), "Domains, addresses and ranges that skip the proxy.")
    scholar: _Words = _setting(
        "GROUNDWIRE_SCHOLAR",
        SCHOLARLY_SERVICES,
        "Scholarly services: some of `openalex`, `europepmc`, `crossref`; or `none`.",
    )
    openalex_api_key: SecretStr | None = _setting(
        "OPENALEX_API_KEY", None, "Optional and free; it raises OpenAlex's daily allowance."
    )
    archive: bool = _setting(
        "GROUNDWIRE_ARCHIVE", True, "`false` stops the Wayback Machine being asked for a dead link."
    )
    doctor_urls: Annotated[tuple[str, ...], _Commas] = _setting(
        "GROUNDWIRE_DOCTOR_URLS",
        (),
        "What `doctor` reads, in place of a page of Wikipedia and a PDF of arXiv.",
    )
    browser: bool = _setting(
        "GROUNDWIRE_BROWSER", False, "`true` renders pages that need JavaScript. Needs the `browser` extra."
    )
    domains_file: _Path | None = _setting(
        "GROUNDWIRE_DOMAINS_FILE", None, "A file that extends the kinds and ranks of domains."
    )

    max_turns: int | None = _setting("GROUNDWIRE_MAX_TURNS", None, "Turns a run, in every mode.", ge=2)
    max_tool_calls: int | None = _setting("GROUNDWIRE_MAX_TOOL_CALLS", None, "Tool calls a run.", ge=1)
    max_tokens: int | None = _setting("GROUNDWIRE_MAX_TOKENS", None, "Uncached tokens a run.", ge=1)
    max_cost_usd: float | None = _setting("GROUNDWIRE_MAX_COST_USD", None, "Dollars a run.", ge=0)
    max_seconds: float | None = _setting("GROUNDWIRE_MAX_SECONDS", None, "Seconds a run.", gt=0)

    data_dir: _Path = _setting(
        "GROUNDWIRE_DATA_DIR",
        platformdirs.user_data_path("groundwire", appauthor=False),
        "Database, logs and working files.",
    )
    database_url: SecretStr | None = _setting(
        "GROUNDWIRE_DATABASE_URL", None, "A `postgresql://` address, in place of the embedded SQLite."
    )
    cache_hours: float = _setting(
        "GROUNDWIRE_CACHE_HOURS", 24, "How long an answer is reused; news, an hour at most.", ge=0, le=87_600
    )
    keep_days: int = _setting(
        "GROUNDWIRE_KEEP_DAYS",
        365,
        "How long runs and chats are kept. 0 keeps them for ever.",
        ge=0,
        le=36_500,
    )

    api_keys: Annotated[tuple[SecretStr, ...], _Commas] = _setting(
        "GROUNDWIRE_API_KEY", (), "Keys for the routes. `CONCISE_API_KEY` is accepted too."
    )
    concurrent_runs: int = _setting("GROUNDWIRE_CONCURRENT_RUNS", 100, "Runs at once in a process.", ge=1)
    queue_size: int = _setting("GROUNDWIRE_QUEUE_SIZE", 200, "Unfinished runs before a refusal.", ge=1)
    node: str = _setting("GROUNDWIRE_NODE", "main", "A stable name for each process on one PostgreSQL.")
    allowed_hosts: _Words = _setting(
        "GROUNDWIRE_ALLOWED_HOSTS",
        (),
        "Public host names of a server behind a proxy; turns public limits on.",
    )
    trusted_proxies: int = _setting(
        "GROUNDWIRE_TRUSTED_PROXIES", 0, "Proxies in front whose `X-Forwarded-For` is believed.", ge=0
    )
    visitor_deep: bool = _setting(
        "GROUNDWIRE_VISITOR_DEEP", False, "Public server: let visitors plan and run deep reports."
    )
    visitor_runs: int = _setting("GROUNDWIRE_VISITOR_RUNS", 3, "Public server: runs a day an address.", ge=0)
    key_runs: int = _setting("GROUNDWIRE_KEY_RUNS", 1000, "Public server: runs a day a key or login.", ge=0)
    key_rate: int = _setting("GROUNDWIRE_KEY_RATE", 300, "Public server: requests a minute a key.", ge=1)
    daily_cap_usd: float = _setting(
        "GROUNDWIRE_DAILY_CAP_USD", 5, "Public server: dollars a day in all.", ge=0
    )
    logins: Annotated[tuple[SecretStr, ...], _Commas] = _setting(
        "GROUNDWIRE_LOGINS", (), "`name:password` entries; the chat then asks for a login."
    )
    oauth_allow: _Words = _setting(
        "GROUNDWIRE_OAUTH_ALLOW",
        (),
        "Accounts, or mail domains as `@example.org`, that OAuth lets in. Unset: all.",
    )
    briefing_file: _Path | None = _setting(
        "GROUNDWIRE_BRIEFING_FILE", None, "A briefing file that the server runs on its `schedule`."
    )

    @field_validator("llm_provider")
    @classmethod
    def _known_provider(cls, name: str | None) -> str | None:
        if name not in (None, NO_PROVIDER, *PROVIDERS):
            raise ValueError(f"must be one of {', '.join([*PROVIDERS, NO_PROVIDER])}")
        return name

    @field_validator("search")
    @classmethod
    def _known_back_ends(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if names == ("none",):
            return ()
        if not set(names) <= set(SEARCH_BACKENDS):
            raise ValueError(f"must list some of {', '.join(SEARCH_BACKENDS)}, or be none")
        return names

    @field_validator("scholar")
    @classmethod
    def _known_services(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if names == ("none",):
            return ()
        if not set(names) <= set(SCHOLARLY_SERVICES):
            raise ValueError(f"must list some of {', '.join(SCHOLARLY_SERVICES)}, or be none")
        return names

    @field_validator("fetch_allow")
    @classmethod
    def _without_schemes(cls, entries: tuple[str, ...]) -> tuple[str, ...]:
        entries = tuple(entry.rpartition("://")[2].rstrip("/") for entry in entries)
        try:
            for entry in entries:
                if "/" in entry:
                    ip_network(entry, strict=False)
        except ValueError:
            raise ValueError("must list host:port entries, or ranges such as 10.1.0.0/16") from None
        return entries

    @field_validator("contact")
    @classmethod
    def _fits_a_header(cls, contact: str) -> str:
        if not (contact.isascii() and contact.isprintable() and len(contact) <= 200):
            raise ValueError("must be a mail or web address, on one line and in ASCII")
        return contact

    @field_validator("llm_base_url", "searxng_url")
    @classmethod
    def _web_address(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("must be an address that starts with http:// or https://")
        return url

    @field_validator("database_url")
    @classmethod
    def _postgresql(cls, url: SecretStr) -> SecretStr:
        if urlsplit(url.get_secret_value()).scheme.partition("+")[0] not in ("postgres", "postgresql"):
            raise ValueError("must start with postgresql://; leave it unset for SQLite")
        return url

    @field_validator("domains_file")
    @classmethod
    def _readable_domains(cls, path: Path) -> Path:
        # Imported here, since the list of public suffixes is slow to load and rarely needed so early.
        from tools.search.quality import Domains

        Domains(path)
        return path

    @field_validator("logins")
    @classmethod
    def _name_and_password(cls, logins: tuple[SecretStr, ...]) -> tuple[SecretStr, ...]:
        if not all(all(login.get_secret_value().partition(":")) for login in logins):
            raise ValueError("must be name:password entries, separated by commas")
        return logins

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for back_end in self.search:
            if (needed := SEARCH_BACKENDS[back_end]) and not getattr(self, needed):
                raise ValueError(f"GROUNDWIRE_SEARCH lists {back_end}, so {needed.upper()} must be set")
        if (self.price_input is None) != (self.price_output is None):
            raise ValueError("set both LLM_PRICE_INPUT and LLM_PRICE_OUTPUT, or neither")
        if self.judge == "nli" and not has_nli_extra():
            raise ValueError("GROUNDWIRE_JUDGE=nli needs the nli extra: pip install '.[nli]'")
        return self

    @property
    def web(self) -> WebConfig:
        return WebConfig(
            search=self.search,
            searxng_url=self.searxng_url,
            brave_api_key=self.brave_api_key.get_secret_value() if self.brave_api_key else None,
            tavily_api_key=self.tavily_api_key.get_secret_value() if self.tavily_api_key else None,
            fetch_allow=self.fetch_allow,
            google_news=self.google_news,
            browser=self.browser,
            domains_file=self.domains_file,
            http_proxy=_proxy(self.http_proxy, self.all_proxy),
            https_proxy=_proxy(self.https_proxy, self.all_proxy),
            no_proxy=self.no_proxy,
            product=f"Groundwire/{VERSION}",
            contact=self.contact,
            scholar=self.scholar if self.search else (),
            openalex_api_key=self.openalex_api_key.get_secret_value() if self.openalex_api_key else None,
            archive=self.archive and bool(self.search),
        )

    @property
    def has_unusable_proxy(self) -> bool:
        """Such as a SOCKS proxy. It is no error, as these variables are often set for other programs."""
        given = (self.http_proxy, self.https_proxy, self.all_proxy)
        return any(given) and _proxy(*given) is None

    def redact(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[hidden]")
        return text

    @cached_property
    def _secrets(self) -> list[str]:
        keys = [self.llm_api_key, self.brave_api_key, self.tavily_api_key, self.openalex_api_key]
        found = [key.get_secret_value() for key in (*keys, *self.api_keys, *self.vendor_keys.values()) if key]
        found += [login.get_secret_value().partition(":")[2] for login in self.logins]
        for url in filter(None, (self.database_url, self.http_proxy, self.https_proxy, self.all_proxy)):
            password = url.get_secret_value().rpartition("@")[0].rpartition("://")[2].partition(":")[2]
            found += [password, unquote(password)]
        # Hiding a placeholder such as "x" would shred every message.
        return sorted((secret for secret in found if len(secret) >= 6), key=len, reverse=True)


def _proxy(*choices: SecretStr | None) -> str | None:
    """The first that is an HTTP proxy. People leave its scheme out."""
    typed = (choice.get_secret_value() for choice in choices if choice)
    addresses = (address if "://" in address else f"http://{address}" for address in typed)
    return next((address for address in addresses if address.lower().startswith(("http:", "https:"))), None)


def load_settings(environment: Mapping[str, str] | None = None) -> Settings:
    """Settings from the given variables, or else from the real environment over `./.env`."""
    if environment is None:
        environment = {**_dotenv(), **{name: value for name, value in os.environ.items() if value.strip()}}
    # Chainlit copies .env into the environment first, byte-order mark and all.
    given: dict[str, Any] = {
        name.lstrip("\ufeff").upper(): value.strip() for name, value in environment.items() if value.strip()
    }
    given["GROUNDWIRE_API_KEY"] = ",".join(
        given.get(n, "") for n in ("GROUNDWIRE_API_KEY", "CONCISE_API_KEY")
    )
    given["vendor_keys"] = {
        row.name: given[row.key_name] for row in PROVIDERS.values() if row.key_name in given
    }
    try:
        return Settings.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        problem = first["msg"].removeprefix("Value error, ")
        raise ConfigError(f"{first['loc'][0]}: {problem}." if first["loc"] else f"{problem}.") from None


def _dotenv() -> dict[str, str]:
    try:
        return {name: value for name, value in dotenv_values(".env", encoding="utf-8-sig").items() if value}
    except (OSError, UnicodeDecodeError) as error:
        raise ConfigError(
            f".env cannot be read as UTF-8 text ({type(error).__name__}). Save it again."
        ) from None
