"""Keeps the libraries that a worker loads from using the network."""

import sys
from typing import Any

# On Windows, asyncio wakes its own loop through a loopback connection.
_THIS_MACHINE = (None, "localhost", "127.0.0.1", "::1")


def forbid_network() -> None:
    sys.addaudithook(refuse_other_hosts)


def refuse_other_hosts(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if host not in _THIS_MACHINE:
        raise PermissionError("Overread does not use the network for this job.")
