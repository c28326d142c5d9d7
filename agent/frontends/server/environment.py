"""What Chainlit and uvicorn can be told only through the environment. None of it is a setting of ours."""

import os
import secrets

_AUTH_SECRET = "CHAINLIT_AUTH_SECRET"
_UNTIL_RESTART = secrets.token_urlsafe(48)


def set_chainlit_root(folder: str) -> None:
    """Call before Chainlit is imported."""
    os.environ["CHAINLIT_APP_ROOT"] = folder


def distrust_forwarded_headers() -> None:
    """Under `chainlit run`, uvicorn would otherwise believe X-Forwarded-For before our own rule sees it."""
    os.environ["FORWARDED_ALLOW_IPS"] = ""


def offer_auth_secret(secret: str = _UNTIL_RESTART) -> None:
    """What signs logins, unless the operator has set their own. The default lasts as long as the process."""
    if os.environ.get(_AUTH_SECRET, "").strip() in ("", _UNTIL_RESTART):
        os.environ[_AUTH_SECRET] = secret
