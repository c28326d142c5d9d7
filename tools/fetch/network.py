"""How every request leaves: under what name, through which proxy, and trusting which certificates."""

import ssl
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from ipaddress import ip_address, ip_network
from typing import Any

import aiohttp
import truststore
from yarl import URL

from tools.config import WebConfig

_ACCEPT = "text/html,application/pdf,text/*;q=0.9,*/*;q=0.5"


@cache
def certificates() -> ssl.SSLContext:
    """The system's own, which is where a company puts its proxy's."""
    # On Linux Python reads them by itself, and truststore would load them again for every connection.
    return ssl.create_default_context() if sys.platform == "linux" else truststore.SSLContext()


def proxy_for(config: WebConfig, url: str | URL) -> str | None:
    address = URL(url)
    if not (proxy := config.https_proxy if address.scheme == "https" else config.http_proxy):
        return None
    host = (address.raw_host or "").rstrip(".")
    is_direct = any(
        _covers(entry, host, address.port) for entry in ("localhost", "127.0.0.0/8", "::1", *config.no_proxy)
    )
    return None if is_direct else proxy


def _covers(entry: str, host: str, port: int | None) -> bool:
    """An entry of NO_PROXY is *, a domain with its subdomains, host:port, an address or a range."""
    with suppress(ValueError):
        return ip_address(host) in ip_network(entry, strict=False)
    domain = entry.lower().lstrip("*.")
    return entry == "*" or any(f".{name}".endswith(f".{domain}") for name in (host, f"{host}:{port}"))


def service_session(config: WebConfig) -> aiohttp.ClientSession:
    """Unguarded: for the services and the operator's own hosts, never for an address that a model chose."""

    async def by_proxy(request: aiohttp.ClientRequest, send: Callable[[aiohttp.ClientRequest], Any]) -> Any:
        if proxy := proxy_for(config, request.url):
            request.update_proxy(URL(proxy), None, None)
        return await send(request)

    return session(config, middlewares=(by_proxy,))


def session(config: WebConfig, middlewares: tuple[Any, ...] = (), **connector: Any) -> aiohttp.ClientSession:
    """No cookies, as runs of different people share it, and no timeouts but the caller's total one."""
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, ssl=certificates(), **connector),
        headers={"User-Agent": config.user_agent, "Accept": _ACCEPT},
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(),
        max_field_size=65_536,
        middlewares=middlewares,
    )
