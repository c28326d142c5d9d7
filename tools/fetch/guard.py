"""Which addresses a fetch may connect to."""

import asyncio
import socket
from collections.abc import Iterable, Sequence
from ipaddress import IPv6Address, ip_address, ip_network
from typing import Any

from tools.urls import has_public_suffix, is_address

# Public IPv6 lives here. Outside it are the forms that wrap an IPv4 address, such as 64:ff9b::/96.
_GLOBAL_UNICAST = ip_network("2000::/3")
# Ranges that some Python releases call global: tunnels, protocol assignments and a cloud's host agent.
_ALSO_PRIVATE = [
    ip_network(network)
    for network in ("2002::/16", "2001::/23", "192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32")
]
# Some VPNs answer every name with an address in this range.
FAKE_ADDRESSES = "198.18.0.0/15"


class PrivateAddressError(OSError):
    """An OSError, so that the connector goes on to a name's other addresses."""

    def __init__(self, address: str) -> None:
        super().__init__("not a public address")
        self.is_fake = is_address(address) and ip_address(address) in ip_network(FAKE_ADDRESSES)


def is_public(address: str) -> bool:
    try:
        parsed = ip_address(address)
    except ValueError:
        return False
    if isinstance(parsed, IPv6Address) and parsed not in _GLOBAL_UNICAST:
        return False
    return parsed.is_global and not parsed.is_multicast and not any(parsed in each for each in _ALSO_PRIVATE)


class Guard:
    """Lets through public addresses, and those in the ranges that the operator allows."""

    def __init__(self, ranges: Iterable[str] = ()) -> None:
        self._ranges = [ip_network(entry, strict=False) for entry in ranges]

    def admits(self, address: str) -> bool:
        return is_public(address) or (
            is_address(address) and any(ip_address(address) in allowed for allowed in self._ranges)
        )

    def admits_host(self, host: str, addresses: Sequence[str]) -> bool:
        """For a connection that someone else makes. `addresses` are what the host resolves to here.

        Behind a proxy outside names often do not resolve, and then only the name's form can be judged.
        """
        if is_address(host):
            return self.admits(host)
        return all(map(self.admits, addresses)) if addresses else has_public_suffix(host)

    def socket(self, address_info: tuple[Any, ...]) -> socket.socket:
        """Sees the very address about to be connected, so no spelling or DNS answer gets around it."""
        family, kind, protocol, _, address = address_info
        if not self.admits(address[0]):
            raise PrivateAddressError(address[0])
        return socket.socket(family, kind, protocol)

    async def check_host(self, host: str) -> None:
        addresses = await resolve(host)
        # The list of public suffixes is slow to load.
        if not await asyncio.to_thread(self.admits_host, host, addresses):
            raise PrivateAddressError(next((each for each in addresses if not self.admits(each)), host))


async def resolve(host: str) -> list[str]:
    if is_address(host):
        return [host]
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except socket.gaierror:
        return []
    return [str(address[0]) for *_, address in found]
