"""Messages between a run and its worker processes."""

from __future__ import annotations

from socket import socket

_HEAD = 8
_USUAL = 4096
_MOST = 1 << 20


def send(line: socket, message: bytes) -> None:
    """Write a message after its length."""
    line.sendall(len(message).to_bytes(_HEAD) + message)


def receive(line: socket) -> bytes | None:
    """Read a message, or give None if the other end is gone.

    The two ends take turns, so a read never runs into the next message, and one is mostly enough.
    """
    try:
        parts = [line.recv(_USUAL)]
        missing = _HEAD + int.from_bytes(parts[0][:_HEAD]) - len(parts[0])
        while missing and parts[-1]:
            parts.append(line.recv(min(missing, _MOST)))
            missing -= len(parts[-1])
    except ConnectionError:
        return None
    return None if missing else b"".join(parts)[_HEAD:]
