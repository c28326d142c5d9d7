"""Who is at the chat: an anonymous visitor, or someone who has logged in."""

import hashlib
import hmac
from typing import Any

import chainlit as cl
from chainlit.auth import get_token_from_cookies, is_oauth_enabled
from chainlit.auth.jwt import decode_jwt, get_jwt_secret
from chainlit.config import config
from chainlit.oauth_providers import get_configured_oauth_providers
from jwt import InvalidTokenError
from starlette.datastructures import Headers
from starlette.requests import cookie_parser
from starlette.types import Scope

from agent.frontends.server.guards import client_address
from agent.runs.admission import Caller
from agent.settings import Settings

_VISITOR = "visitor:"
_LOGIN = "login:"


def install_login(settings: Settings) -> None:
    async def by_password(name: str, password: str) -> cl.User | None:
        offered = _seal(f"{name.strip()}:{password}")
        if not _is_current(offered, settings):
            return None
        return cl.User(_LOGIN + name.strip(), name.strip(), {"seal": offered})

    async def by_oauth(provider: str, _token: str, _profile: Any, user: cl.User, *_: Any) -> cl.User:
        # A password login's name holds no colon, so the two kinds cannot be taken for each other.
        return cl.User(f"{_LOGIN}{provider}:{user.identifier}", user.identifier, {"oauth": provider})

    async def by_cookie(headers: Headers) -> cl.User | None:
        return signed_in(headers)

    if settings.logins:
        config.code.password_auth_callback = by_password
    if get_configured_oauth_providers():
        config.code.oauth_callback = by_oauth
    if not asks_for_login(settings):
        # Chainlit keeps a history only if it has some way to tell people apart.
        config.code.header_auth_callback = by_cookie


def asks_for_login(settings: Settings) -> bool:
    return bool(settings.logins or is_oauth_enabled())


def visitor(cookie: str) -> cl.User:
    return cl.User(_VISITOR + _digest(cookie), "Visitor")


def signed_in(headers: Headers) -> cl.User | None:
    try:
        return decode_jwt(get_token_from_cookies(cookie_parser(headers.get("cookie", ""))) or "")
    except (InvalidTokenError, KeyError, ValueError):
        return None


def is_still_welcome(user: cl.User, settings: Settings) -> bool:
    """A token outlives the password, the provider or the open door that it was issued under."""
    by_oauth = user.metadata.get("oauth") in get_configured_oauth_providers()
    return by_oauth or _is_current(str(user.metadata.get("seal")), settings)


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
