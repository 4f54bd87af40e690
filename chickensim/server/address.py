"""Where the server listens, and the names by which a browser can reach it there."""

import contextlib
import ipaddress
import socket
from dataclasses import dataclass

import psutil

from chickensim.errors import InputError, shown
from chickensim.text.numbers import parse_whole

# While it is free, the address is the same after a restart, and so a browser finds the settings that it kept for it.
USUAL_PORT = 8469


@dataclass(frozen=True)
class Address:
    """Its names are spelled as in a URL, with the likeliest to work first."""

    on_network: list[str]  # those that another device can reach
    on_this_machine: list[str]
    port: int

    @property
    def hosts(self) -> list[str]:
        return [*self.on_network, *self.on_this_machine]


def listen(host: object, port: object) -> socket.socket:
    """With no port, it takes the usual one, or any other if that is in use. Raises InputError."""
    if port is None:
        with contextlib.suppress(InputError):
            return listen(host, USUAL_PORT)
    number = parse_whole(port or 0, "--port", 0, 65535)
    # An empty name means every network to a socket, and is more likely a variable that was not set.
    if not (isinstance(host, str) and host.strip()):
        raise InputError(f"--host takes an address of this machine, or 0.0.0.0 for all of them, not {shown(host)}.")
    try:
        return socket.create_server((host, number), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot listen at {host}, port {number}: {cause}. Try another --host or --port.") from None


def address_of(listener: socket.socket, host: str) -> Address:
    bound, port = listener.getsockname()[:2]
    address = ipaddress.ip_address(bound)
    if address.is_unspecified:
        groups = _network_addresses(listener.family), ["::1" if address.version == 6 else "127.0.0.1", "localhost"]
    else:
        names = list(dict.fromkeys([bound, host.lower()]))
        groups = ([], [*names, "localhost"]) if address.is_loopback else (names, [])
    on_network, on_this_machine = ([f"[{name}]" if ":" in name else name for name in group] for group in groups)
    return Address(on_network, on_this_machine, port)


def _network_addresses(family: socket.AddressFamily) -> list[str]:
    """First those that a home network most likely has. Containers and VPNs tend to take the other private ranges."""
    is_up = {name: state.isup for name, state in psutil.net_if_stats().items()}
    found = [
        ipaddress.ip_address(each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if each.family == family and is_up.get(name)
    ]
    usable = [str(each) for each in found if not (each.is_loopback or each.is_link_local)]
    return sorted(usable, key=lambda each: (not each.startswith("192.168."), each.startswith("172.")))
