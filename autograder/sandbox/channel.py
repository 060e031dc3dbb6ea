"""Whole messages over a pair of pipes. Each begins with the sizes of its header and its arrays."""

import struct
from typing import IO

MAX_HEADER_BYTES = 4 << 20
MAX_ARRAY_BYTES = 64 << 20
SIZES = struct.Struct("<II")


class WireError(Exception):
    """A value that cannot be sent, or bytes that are not a message."""


def check_sizes(header: int, arrays: int) -> None:
    if header > MAX_HEADER_BYTES or arrays > MAX_ARRAY_BYTES:
        raise WireError(f"it is too large ({(header + arrays) >> 20} MB)")


class Channel:
    """Raises EOFError once the other side is gone."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self.incoming, self.outgoing = incoming, outgoing

    def send(self, message: bytes) -> None:
        try:
            self.outgoing.write(message)
            self.outgoing.flush()
        except OSError as error:
            raise EOFError from error

    def receive(self) -> bytes:
        prefix = self._read(SIZES.size)
        sizes = SIZES.unpack(prefix)
        check_sizes(*sizes)
        return prefix + self._read(sum(sizes))

    def _read(self, count: int) -> bytes:
        data = self.incoming.read(count)
        if len(data) < count:
            raise EOFError
        return data
