"""What crosses the pipe: a MessagePack header and raw array bytes, never a pickle."""

import math
import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any

import msgspec
import numpy as np
from msgspec.msgpack import Ext

MAX_HEADER_BYTES = 4 << 20
MAX_ARRAY_BYTES = 64 << 20
MAX_DEPTH = 24

_SIZES = struct.Struct("<II")
_ARRAY, _TUPLE, _REF, _CALLBACK, _RNG = range(5)
_DTYPES = [np.dtype(code) for code in "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()]  # noqa: SIM905
_DTYPE_CODES = {dtype: code for code, dtype in enumerate(_DTYPES)}
_PLAIN = {type(None), bool, float, str, bytes}
_pack = msgspec.msgpack.Encoder().encode


class WireError(Exception):
    """A value that cannot be sent, or bytes that are not a message."""


@dataclass(frozen=True)
class Ref:
    """Something that lives in a worker: a module or a kept value, then attributes of it."""

    root: str | int
    path: tuple[str, ...] = ()
    type_name: str = ""


@dataclass(frozen=True)
class Callback:
    """A function that stays with the grader."""

    number: int


@dataclass(frozen=True)
class Rng:
    """Arrives in the worker as `np.random.default_rng(seed)`."""

    seed: int


def _refuse(value: object) -> Any:
    raise WireError(f"a {type(value).__name__} cannot cross the pipe")


def encode(value: Any, substitute: Callable[[Any], Any] = _refuse) -> bytes:
    """One message. `substitute` turns anything that is not plain data into something that is."""
    arrays: list[bytes] = []

    def flatten(item: Any, depth: int) -> Any:
        kind = type(item)
        if kind in _PLAIN or (kind is int and -(2**63) <= item < 2**64):
            return item
        if (kind is np.ndarray or isinstance(item, np.generic)) and item.dtype in _DTYPE_CODES:
            arrays.append(item.tobytes())
            return Ext(_ARRAY, _pack((_DTYPE_CODES[item.dtype], *item.shape)))
        if depth > MAX_DEPTH:
            raise WireError(f"it is nested more than {MAX_DEPTH} deep")
        depth += 1
        if kind is list:
            return [flatten(entry, depth) for entry in item]
        if kind is tuple:
            return Ext(_TUPLE, _pack([flatten(entry, depth) for entry in item]))
        if kind is dict:
            return {_plain_key(key): flatten(entry, depth) for key, entry in item.items()}
        if kind is Ref:
            return Ext(_REF, _pack((item.root, item.path, item.type_name)))
        if kind is Callback:
            return Ext(_CALLBACK, _pack(item.number))
        if kind is Rng:
            return Ext(_RNG, _pack(item.seed))
        return flatten(substitute(item), depth)

    header = _pack(flatten(value, 0))
    sizes = len(header), sum(map(len, arrays))
    _check_sizes(*sizes)
    return b"".join([_SIZES.pack(*sizes), header, *arrays])


def _plain_key(key: Any) -> Any:
    key = key.item() if isinstance(key, np.generic) else key
    return key if type(key) in (int, float, str, bool) else repr(key)


def _check_sizes(header: int, arrays: int) -> None:
    if header > MAX_HEADER_BYTES or arrays > MAX_ARRAY_BYTES:
        raise WireError(f"it is too large ({(header + arrays) >> 20} MB)")


_read_integers = msgspec.msgpack.Decoder(list[int]).decode
_read_integer = msgspec.msgpack.Decoder(int).decode
_read_ref = msgspec.msgpack.Decoder(tuple[str | int, tuple[str, ...], str]).decode


class _Reader:
    """Decodes one header, taking its arrays in order so that no byte is used twice."""

    def __init__(self, message: bytes, offset: int, revive: Callable[[Any], Any]) -> None:
        self.message, self.offset, self.revive = message, offset, revive
        self.depth = 0

    def unpack(self, data: memoryview) -> Any:
        return msgspec.msgpack.decode(data, ext_hook=self.extension)

    def extension(self, code: int, data: memoryview) -> Any:
        if code == _ARRAY:
            dtype, *shape = _read_integers(data)
            if min((dtype, *shape)) < 0 or len(shape) > 32:
                raise ValueError("bad array header")
            array = np.frombuffer(self.message, _DTYPES[dtype], math.prod(shape), self.offset)
            self.offset += array.nbytes
            return array.reshape(shape).copy() if shape else array[0]
        if code == _TUPLE and self.depth <= MAX_DEPTH:
            self.depth += 1
            entries = tuple(self.unpack(data))
            self.depth -= 1
            return entries
        if code == _REF:
            return self.revive(Ref(*_read_ref(data)))
        if code == _CALLBACK:
            return self.revive(Callback(_read_integer(data)))
        if code == _RNG:
            return self.revive(Rng(_read_integer(data)))
        raise ValueError("unknown or too deeply nested value")


def decode(message: bytes, revive: Callable[[Any], Any] = lambda marker: marker) -> Any:
    """The value in a message, whoever wrote it. `revive` sees each Ref, Callback and Rng."""
    try:
        header_size, array_size = _SIZES.unpack_from(message)
        start = _SIZES.size + header_size
        reader = _Reader(message, start, revive)
        value = reader.unpack(memoryview(message)[_SIZES.size : start])
        if not reader.offset == start + array_size == len(message):
            raise ValueError("sizes disagree")
        return value
    except (
        msgspec.DecodeError,
        struct.error,
        ValueError,
        TypeError,
        IndexError,
        OverflowError,
        RecursionError,
    ) as error:
        raise WireError("it is not a valid message") from error


class Channel:
    """Whole messages over a pair of pipes. Raises EOFError once the other side is gone."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self.incoming, self.outgoing = incoming, outgoing

    def send(self, message: bytes) -> None:
        try:
            self.outgoing.write(message)
            self.outgoing.flush()
        except OSError as error:
            raise EOFError from error

    def receive(self) -> bytes:
        prefix = self._read(_SIZES.size)
        sizes = _SIZES.unpack(prefix)
        _check_sizes(*sizes)
        return prefix + self._read(sum(sizes))

    def _read(self, count: int) -> bytes:
        data = self.incoming.read(count)
        if len(data) < count:
            raise EOFError
        return data
