"""From a path, an open file or standard input to bytes, and from bytes to text."""

import os
import sys
from pathlib import Path
from typing import IO, Any, TypeAlias

import charset_normalizer

from parity.data.limits import MAX_FILE_BYTES, within_limit
from parity.errors import InputError

Source: TypeAlias = str | os.PathLike[str] | IO[Any]

STANDARD_INPUT = "-"
_PIECE = 2**24
# A table has too few words to tell one code page from another, so any other must be named.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]
_USUAL = "UTF-8, Windows-1252 or UTF-16 with a byte-order mark"


def source_name(source: Source) -> str:
    if not isinstance(source, str | os.PathLike):
        return str(getattr(source, "name", "the file"))
    return "standard input" if source == STANDARD_INPUT else os.fspath(source)


def read_bytes(source: Source) -> bytes:
    try:
        if source == STANDARD_INPUT:
            return _drain(sys.stdin.buffer)
        if isinstance(source, str | os.PathLike):
            path = Path(source).expanduser()
            within_limit("Its size in bytes", path.stat().st_size, MAX_FILE_BYTES)
            with path.open("rb") as file:
                return file.read() if path.is_file() else _drain(file)
    except OSError as error:
        raise InputError(f"Cannot open it: {error.strerror}. Check the path.") from error
    if not hasattr(source, "read"):
        raise InputError(f"Give a path or an open file, not {type(source).__name__}.")
    return _drain(source)


def _drain(file: IO[Any]) -> bytes:
    data = bytearray()
    while piece := file.read(_PIECE):
        data += piece.encode() if isinstance(piece, str) else piece
        within_limit("Its size in bytes", len(data), MAX_FILE_BYTES)
    return bytes(data)


def as_text(data: bytes, encoding: str | None) -> str:
    match = charset_normalizer.from_bytes(
        data,
        cp_isolation=[encoding] if encoding else _ENCODINGS,
        # The library's measure of prose misjudges digits and separators, so it gets next to none:
        # the first encoding that fits every byte wins.
        steps=1,
        chunk_size=1,
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise InputError(
            f"It is not text in {encoding or _USUAL}. Name its encoding with encoding= "
            "(--encoding), or save it as CSV, xlsx or Parquet."
        )
    return text
