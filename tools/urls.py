"""When two addresses name the same page, or the same site."""

import ipaddress
import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any
from unicodedata import normalize
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlencode, urlsplit

# The user's own files are cited as doc://name, which no fetch can resolve to a path.
OWN_DOCUMENT_SCHEME = "doc://"

_TRACKING = re.compile(
    r"utm_\w+|fbclid|gclid|dclid|gbraid|wbraid|msclkid|yclid|igshid|mc_cid|mc_eid|_ga|_gl|_hsenc|_hsmi"
    r"|mkt_tok|ocid|cmpid|smid|ref_src|ref_url|srsltid|guccounter|guce_referrer\w*|amp",
    re.IGNORECASE,
)
_MIRROR_LABEL = re.compile(r"^(?:www\d?|m|mobile|amp)\.(?=.+\.)|(?<=\.)m(?:\.)(?=wikipedia\.org$)")
_SAME_PAGE_ENDING = re.compile(r"/index\.(?:html?|php)$|/+$")
_DEFAULT_PORTS = {"http": 80, "https": 443}


@lru_cache(maxsize=4096)
def canonical(url: str) -> str:
    """A key for comparing addresses. It is never fetched or shown."""
    url = url.strip()
    if _is_own_document(url):
        name = url[len(OWN_DOCUMENT_SCHEME) :].partition("#")[0].rstrip("/")
        return OWN_DOCUMENT_SCHEME + _requote(name)
    parts = _split(url)
    if parts is None:
        return url.partition("#")[0]
    pairs = parse_qsl(parts.query, keep_blank_values=True, errors="backslashreplace")
    query = urlencode(sorted(pair for pair in pairs if not _TRACKING.fullmatch(pair[0])), errors="replace")
    path = _SAME_PAGE_ENDING.sub("", "/".join(map(_requote, parts.path.split("/"))))
    return f"https://{_with_port(_MIRROR_LABEL.sub('', host(url)), parts)}{path}{'?' * bool(query)}{query}"


@lru_cache(maxsize=4096)
def host(url: str) -> str:
    """The host in lower-case ASCII, without its port; empty unless this is a web address."""
    parts = _split(url.strip())
    name = (parts.hostname or "").rstrip(".") if parts else ""
    try:
        return name if name.isascii() else name.encode("idna").decode()
    except UnicodeError:
        return name


@lru_cache(maxsize=4096)
def site(url: str) -> str:
    """Who runs the page: its registrable domain, or host:port for an address or localhost."""
    parts, name = _split(url.strip()), host(url)
    if parts is None:
        return canonical(url)
    if "." not in name or is_address(name):
        return _with_port(name, parts)
    return str(_suffix_list()(name).top_domain_under_public_suffix) or ".".join(name.split(".")[-2:])


def has_public_suffix(name: str) -> bool:
    """False for a name that only an inner network can know, such as wiki, db.internal or router.home.arpa."""
    found = _suffix_list()(name)
    return bool(found.suffix and (found.domain or "." in found.suffix)) and not found.suffix.endswith("arpa")


@cache
def _suffix_list() -> Callable[[str], Any]:
    import tldextract  # Slow to import, and many commands never need it.

    # Private suffixes count, so that two blogs on one hosting service are two sites.
    return tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


def _split(url: str) -> SplitResult | None:
    try:
        parts = urlsplit(url)
        _ = parts.port  # Raises if it is not a port.
    except ValueError:
        return None
    return parts if parts.scheme in _DEFAULT_PORTS and parts.hostname else None


def _with_port(name: str, parts: SplitResult) -> str:
    name = f"[{name}]" if ":" in name else name
    return name if parts.port in (None, _DEFAULT_PORTS[parts.scheme]) else f"{name}:{parts.port}"


def _requote(segment: str) -> str:
    return quote(normalize("NFC", unquote(segment, errors="backslashreplace")), safe="", errors="replace")


def _is_own_document(url: str) -> bool:
    return url[: len(OWN_DOCUMENT_SCHEME)].lower() == OWN_DOCUMENT_SCHEME


def is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
