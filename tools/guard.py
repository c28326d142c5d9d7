"""Which addresses a fetch may connect to."""

import socket
from ipaddress import IPv6Address, ip_address, ip_network
from typing import Any

# Public IPv6 lives here. Outside it are the forms that wrap an IPv4 address, such as 64:ff9b::/96.
_GLOBAL_UNICAST = ip_network("2000::/3")
# Ranges that some Python releases call global: tunnels, protocol assignments and a cloud's host agent.
_ALSO_PRIVATE = [
    ip_network(network)
    for network in ("2002::/16", "2001::/23", "192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32")
]


class PrivateAddressError(OSError):
    """An OSError, so that the connector goes on to a name's other addresses."""


def is_public(address: str) -> bool:
    try:
        parsed = ip_address(address)
    except ValueError:
        return False
    if isinstance(parsed, IPv6Address) and parsed not in _GLOBAL_UNICAST:
        return False
    return parsed.is_global and not parsed.is_multicast and not any(parsed in each for each in _ALSO_PRIVATE)


def public_socket(address_info: tuple[Any, ...]) -> socket.socket:
    """Sees the very address about to be connected, so no spelling or DNS answer gets around it."""
    family, kind, protocol, _, address = address_info
    if not is_public(address[0]):
        raise PrivateAddressError("not a public address")
    return socket.socket(family, kind, protocol)
