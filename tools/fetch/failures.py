"""Why a download failed, in words that name the cause."""

import errno

import aiohttp

from tools.errors import DeadLink, ToolError
from tools.fetch.guard import FAKE_ADDRESSES, PrivateAddressError
from tools.reading.walls import BOT_CHECK
from tools.urls import host

_STATUS_HINTS = {
    401: "it needs a login",
    402: "it needs a subscription",
    403: "it does not let programs read this page",
    404: "there is no such page",
    407: "the proxy needs a user name and password",
    410: "the page is gone",
    429: "it is limiting requests",
}
# Their user-agent policies ask for a way to reach whoever runs the program.
_WANT_A_CONTACT = (".wikipedia.org", ".wikimedia.org", ".wikidata.org", ".wiktionary.org", ".sec.gov")
# Cloudflare and Amazon declare their bot checks, and Amazon's comes with status 202.
_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action")


def of_reply(url: str, response: aiohttp.ClientResponse, *, has_contact: bool) -> ToolError | None:
    status = response.status
    if any(name in response.headers for name in _CHALLENGE_HEADERS):
        return ToolError("unreadable", BOT_CHECK)
    if status >= 300:
        hint = _STATUS_HINTS.get(status, "the page could not be served")
        if status in (403, 429) and not has_contact and f".{host(url)}".endswith(_WANT_A_CONTACT):
            hint = "it wants a contact address from programs, so set GROUNDWIRE_CONTACT"
        message = f"The site answered HTTP {status}: {hint}."
        return DeadLink(url, message) if status in (404, 410) else ToolError("unreachable", message)
    if response.content_type.startswith(("audio/", "video/", "font/")):
        return ToolError("unreadable", "This is a sound, a video or a font, with no text to read.")
    return None


def too_slow(seconds: float, *, has_begun: bool) -> ToolError:
    problem = "arrived too slowly, and was dropped after" if has_begun else "did not arrive within"
    return ToolError("timeout", f"The page {problem} {seconds:.3g} seconds.")


def of_connection(url: str, error: Exception) -> ToolError:
    """No message quotes the error, whose text can hold the proxy's password."""
    cause = getattr(error, "os_error", error)
    if isinstance(cause, PrivateAddressError):
        advice = f" If a VPN gave it, add {FAKE_ADDRESSES} to GROUNDWIRE_FETCH_ALLOW." * cause.is_fake
        return ToolError("refused", f"The address is private or internal, and is not fetched.{advice}")
    if isinstance(error, aiohttp.ClientProxyConnectionError):
        return ToolError("unreachable", "The proxy could not be reached.")
    if isinstance(error, aiohttp.ClientHttpProxyError):
        hint = _STATUS_HINTS[407] if error.status == 407 else "it did not connect to the site"
        return ToolError("unreachable", f"The proxy answered HTTP {error.status}: {hint}.")
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return ToolError("unreachable", "The site's name could not be found.")
    if isinstance(error, aiohttp.ClientSSLError):
        return ToolError("unreachable", "The site's secure connection could not be verified.")
    if isinstance(error, ValueError):
        return ToolError("invalid", "The address, or one that it redirects to, is not valid.")
    if isinstance(cause, ConnectionRefusedError) or getattr(cause, "errno", None) == errno.ECONNREFUSED:
        return DeadLink(url, "The site refused the connection.")
    return ToolError("unreachable", "The connection to the site failed or was cut off.")
