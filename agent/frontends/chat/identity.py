"""Who is at the chat: an anonymous visitor, or someone who has logged in."""

import hashlib
import hmac
import secrets
from typing import Any

import chainlit as cl
from jwt import InvalidTokenError
from starlette.datastructures import Headers
from starlette.requests import cookie_parser
from starlette.types import Scope

from agent.frontends.chainlit_adapter import (
    decode_jwt,
    get_configured_oauth_providers,
    get_jwt_secret,
    get_token_from_cookies,
    is_oauth_enabled,
    set_callbacks,
)
from agent.frontends.chat.allowed import is_allowed, names_of
from agent.frontends.server.guards import client_address
from agent.jobs.admission import Caller
from agent.settings import Settings

_VISITOR = "visitor:"
_LOGIN = "login:"


def install_login(settings: Settings) -> None:
    async def by_password(name: str, password: str) -> cl.User | None:
        offered = _seal(f"{name.strip()}:{password}")
        if not _is_current(offered, settings):
            return None
        return cl.User(_LOGIN + name.strip(), name.strip(), {"seal": offered, "login": secrets.token_hex(16)})

    async def by_oauth(provider: str, _token: str, profile: Any, user: cl.User, *_: Any) -> cl.User | None:
        names = names_of(str(user.identifier), profile)
        if not user.identifier or not is_allowed(provider, names, settings.oauth_allow):
            return None
        claims = {"oauth": provider, "names": names, "login": secrets.token_hex(16)}
        # A password login's name holds no colon, so the two kinds cannot be taken for each other.
        return cl.User(f"{_LOGIN}{provider}:{user.identifier}", user.identifier, claims)

    async def by_cookie(headers: Headers) -> cl.User | None:
        return signed_in(headers)

    if settings.logins:
        set_callbacks(password_auth_callback=by_password)
    if get_configured_oauth_providers():
        set_callbacks(oauth_callback=by_oauth)
    if not asks_for_login(settings):
        # Chainlit keeps a history only if it has some way to tell people apart.
        set_callbacks(header_auth_callback=by_cookie)


def asks_for_login(settings: Settings) -> bool:
    return bool(settings.logins or is_oauth_enabled())


def visitor(cookie: str) -> cl.User:
    return cl.User(_VISITOR + _digest(cookie), "Visitor")


def signed_in(headers: Headers) -> cl.User | None:
    try:
        return decode_jwt(get_token_from_cookies(cookie_parser(headers.get("cookie", ""))) or "")
    except (InvalidTokenError, KeyError, ValueError):
        return None


def login_id(headers: Headers, settings: Settings) -> str | None:
    """None unless the token's password, or its provider and account, would still be let in."""
    claims = user.metadata if (user := signed_in(headers)) else {}
    if (provider := claims.get("oauth")) in get_configured_oauth_providers():
        is_welcome = is_allowed(str(provider), claims.get("names", ()), settings.oauth_allow)
    else:
        is_welcome = _is_current(str(claims.get("seal")), settings)
    return claims.get("login") if is_welcome else None


def login_name(user: cl.User) -> str | None:
    return user.identifier.removeprefix(_LOGIN) if user.identifier.startswith(_LOGIN) else None


def caller_for(user: cl.User, scope: Scope, settings: Settings) -> Caller:
    if login_name(user):
        return Caller(owner=user.identifier, subject=user.identifier)
    return Caller(owner=user.identifier, subject=address_of(scope, settings), kind="visitor")


def address_of(scope: Scope, settings: Settings) -> str:
    return f"address:{_digest(client_address(scope, settings.trusted_proxies))}"


def _is_current(seal: str, settings: Settings) -> bool:
    # Seals have one length, and every one is compared, so the time taken tells nothing.
    matches = [hmac.compare_digest(seal, _seal(login.get_secret_value())) for login in settings.logins]
    return any(matches)


def _seal(login: str) -> str:
    """Keyed, because it travels in the token, where a plain hash would let a password be guessed offline."""
    return hmac.new(str(get_jwt_secret()).encode(), login.encode(errors="replace"), "sha256").hexdigest()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
