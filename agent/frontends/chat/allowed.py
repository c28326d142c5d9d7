"""Which OAuth accounts GROUNDWIRE_OAUTH_ALLOW lets in."""

from collections.abc import Collection, Mapping
from typing import Any


def names_of(identifier: str, profile: Mapping[str, Any]) -> list[str]:
    """The account's name and its confirmed addresses. Anyone can type an address that is not theirs."""
    confirmed = str(profile.get("email_verified", profile.get("verified_email"))).lower()
    names = [] if "@" in identifier and confirmed == "false" else [identifier]
    if confirmed == "true":
        names.append(profile.get("email") or "")
    # GitHub's list.
    listed = profile.get("emails") if isinstance(profile.get("emails"), list) else None
    names += [
        each.get("email") or "" for each in listed or () if isinstance(each, dict) and each.get("verified")
    ]
    # Some other letters lower into ASCII ones, and could pass for them.
    return list(dict.fromkeys(name.lower() if name.isascii() else name for name in names if name))


def is_allowed(provider: str, names: Collection[str], entries: Collection[str]) -> bool:
    domains = ["@" + name.rpartition("@")[2] for name in names if "@" in name]
    forms = {form for name in (*names, *domains) for form in (name, f"{provider.lower()}:{name}")}
    return not entries or not forms.isdisjoint(entries)
