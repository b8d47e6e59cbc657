"""R's serialization format (version 2, native binary), for plain data only.

Numbers cross as their own bytes. The layout is in "R Internals", section "Serialization Formats".
Reading builds vectors and nothing else, so a file from anywhere is safe to open.
"""

import struct
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

import numpy as np


class Kind(IntEnum):
    """R's own type codes."""

    LOGICAL = 10
    INTEGER = 13
    DOUBLE = 14
    COMPLEX = 15
    CHARACTER = 16
    LIST = 19
    RAW = 24
    SEALED = 247  # text that R turns back into an object through unserialize()'s refhook
    NULL = 254


DTYPES: dict[Kind, np.dtype[Any]] = {
    Kind.LOGICAL: np.dtype("<i4"),
    Kind.INTEGER: np.dtype("<i4"),
    Kind.DOUBLE: np.dtype("<f8"),
    Kind.COMPLEX: np.dtype("<c16"),
    Kind.RAW: np.dtype("u1"),
}
NA_INTEGER = -(2**31)

_HEADER = b"B\n" + struct.pack("<3i", 2, 0x040500, 0x020300)  # format, writer, oldest reader
_SYMBOL, _PAIR, _TEXT, _REFERENCE = 1, 2, 9, 255
_IS_OBJECT, _HAS_ATTRIBUTES, _HAS_TAG = 1 << 8, 1 << 9, 1 << 10
_LATIN1, _UTF8 = 1 << 14, 1 << 15
_ONE, _TWO = struct.Struct("<i"), struct.Struct("<2i")


@dataclass(slots=True)
class Node:
    """An R vector. `data` is a flat array, or a list: of text (None for NA), or of nodes."""

    kind: Kind
    data: Any = ()
    attributes: dict[str, "Node"] = field(default_factory=dict)

    def item(self) -> Any:
        return self.data[0] if len(self.data) else None

    def texts(self, attribute: str) -> list[Any]:
        """An attribute that is a character vector; empty if there is none."""
        found = self.attributes.get(attribute)
        return list(found.data) if found else []

    def fields(self) -> dict[str, "Node"]:
        return dict(zip(self.texts("names"), self.data, strict=True))


def numbers(kind: Kind, values: Any) -> Node:
    return Node(kind, np.asarray(values, dtype=DTYPES[kind]))


def texts(values: Iterable[str | None]) -> Node:
    return Node(Kind.CHARACTER, list(values))


def record(fields: Mapping[str, Node]) -> Node:
    return Node(Kind.LIST, list(fields.values()), {"names": texts(fields)})


def dumps(node: Node) -> bytes:
    parts: list[Any] = [_HEADER]
    _write(node, parts)
    return b"".join(parts)


def _write(node: Node, parts: list[Any]) -> None:
    if node.kind is Kind.NULL:
        parts.append(_ONE.pack(Kind.NULL))
        return
    flags = node.kind | (_HAS_ATTRIBUTES if node.attributes else 0)
    parts.append(_ONE.pack(flags | (_IS_OBJECT if "class" in node.attributes else 0)))
    if node.kind is Kind.SEALED:
        parts.append(_ONE.pack(0))
    parts.append(_ONE.pack(len(node.data)))
    if node.kind is Kind.LIST:
        for child in node.data:
            _write(child, parts)
    elif node.kind in DTYPES:
        parts.append(np.ascontiguousarray(node.data))
    else:
        parts.extend(map(_packed_text, node.data))
    for name, value in node.attributes.items():
        parts.append(_TWO.pack(_PAIR | _HAS_TAG, _SYMBOL) + _packed_text(name))
        _write(value, parts)
    if node.attributes:
        parts.append(_ONE.pack(Kind.NULL))


def _packed_text(text: str | None) -> bytes:
    if text is None:
        return _TWO.pack(_TEXT, -1)
    encoded = text.encode(errors="surrogateescape")
    return _TWO.pack(_TEXT | _UTF8, len(encoded)) + encoded


def loads(stream: bytes) -> Node:
    """The vector in `stream`. Anything else, or a damaged stream, raises ValueError."""
    if stream[:6] != _HEADER[:6]:
        raise ValueError("it is not in R's binary serialization format, version 2")
    try:
        return _Reader(stream).node()
    except (struct.error, IndexError, RecursionError) as error:
        raise ValueError("it is cut short, damaged, or nested too deeply") from error


class _Reader:
    def __init__(self, stream: bytes) -> None:
        self._stream = stream
        self._place = len(_HEADER)
        self._symbols: list[str] = []

    def node(self) -> Node:
        flags = self._integer()
        kind = Kind(flags & 0xFF)
        if kind is Kind.NULL:
            return Node(kind)
        length = self._integer()
        if length < 0 or kind is Kind.SEALED:
            raise ValueError("it holds something other than plain vectors below 2^31 elements")
        data: Any
        if kind is Kind.LIST:
            data = [self.node() for _ in range(length)]
        elif kind is Kind.CHARACTER:
            data = [self._text() for _ in range(length)]
        else:
            data = np.frombuffer(self._stream, DTYPES[kind], length, self._place)
            self._place += data.nbytes
        return Node(kind, data, self._attributes() if flags & _HAS_ATTRIBUTES else {})

    def _integer(self) -> int:
        self._place += 4
        return int(_ONE.unpack_from(self._stream, self._place - 4)[0])

    def _text(self) -> str | None:
        flags, length = _TWO.unpack_from(self._stream, self._place)
        start = self._place + _TWO.size
        self._place = start + max(length, 0)
        if length < 0:
            return None
        encoding = "latin-1" if flags & _LATIN1 else "utf-8"
        return self._stream[start : self._place].decode(encoding, "surrogateescape")

    def _attributes(self) -> dict[str, Node]:
        attributes = {}
        while self._integer() & 0xFF == _PAIR:
            name = self._symbol()
            attributes[name] = self.node()
        return attributes

    def _symbol(self) -> str:
        """A name is spelled out once, and later referred to by its number."""
        flags = self._integer()
        if flags & 0xFF == _REFERENCE:
            return self._symbols[(flags >> 8) - 1]
        self._symbols.append(str(self._text()))
        return self._symbols[-1]
