"""The worker process: R, embedded through rpy2, answering requests until its parent goes away.

It runs as a script, perhaps in another Python, so it imports nothing but rpy2 and the standard
library. Requests and replies are R's serialized bytes, which worker.R reads and writes.
"""

import json
import os
import platform
import queue
import shutil
import signal
import struct
import sys
import threading
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any, NoReturn

KEPT_OUTPUT = 20_000  # characters of what R printed during a call: the last ones

_LENGTH = struct.Struct("<Q")


def write_frames(pipe: IO[bytes], *frames: bytes) -> None:
    for frame in frames:
        pipe.write(_LENGTH.pack(len(frame)))
        pipe.write(frame)
    pipe.flush()


def read_frame(pipe: IO[bytes]) -> bytes | None:
    """The next frame, or None once the other side has gone."""
    header = pipe.read(_LENGTH.size)
    if len(header) < _LENGTH.size:
        return None
    (length,) = _LENGTH.unpack(header)
    frame = pipe.read(length)
    return frame if len(frame) == length else None


def this_platform() -> str:
    return f"{platform.system()} {platform.machine()}"


class _Console:
    """Keeps the end of what R prints."""

    def __init__(self) -> None:
        self._text = ""

    def write(self, text: str) -> None:
        self._text += text
        if len(self._text) > 2 * KEPT_OUTPUT:
            self._text = self._text[-KEPT_OUTPUT:]

    def take(self) -> bytes:
        text, self._text = self._text[-KEPT_OUTPUT:], ""
        return text.encode(errors="replace")


def _take_over_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move the protocol off standard input and output, which R and its children use."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, replies


def _listen(pipe: IO[bytes], requests: "queue.SimpleQueue[bytes]", scratch: str) -> NoReturn:
    """Pass requests on. The pipe closes however the parent ends, also while R is busy."""
    while (request := read_frame(pipe)) is not None:
        requests.put(request)
    shutil.rmtree(scratch, ignore_errors=True)
    if sys.platform != "win32":
        os.killpg(os.getpid(), signal.SIGKILL)  # with whatever the script started
    os._exit(0)


def _start_r(console: _Console) -> Callable[[bytes], bytes]:
    from rpy2 import rinterface
    from rpy2.rinterface_lib import callbacks, embedded, openrlib

    def on_quit(_save: int, status: int, _run_last: int) -> NoReturn:
        os.write(2, console.take())
        os._exit(status)

    callbacks.consolewrite_print = callbacks.consolewrite_warnerror = console.write
    callbacks.consoleflush = lambda: None
    callbacks.cleanup = on_quit
    embedded.set_initoptions(("parity", "--quiet", "--no-save", "--no-restore"))
    # rpy2 lifts R's stack limit, which turns endless recursion into a crash. 0 leaves it in place.
    rinterface.initr(interactive=False, _c_stack_limit=None if sys.platform == "win32" else 0)

    base: Any = rinterface.baseenv
    private = base["new.env"](parent=base)
    base["sys.source"](str(Path(__file__).with_suffix(".R")), envir=private)
    serve = private["serve"]

    def answer(request: bytes) -> bytes:
        reply = serve(rinterface.ByteSexpVector.from_memoryview(memoryview(request)))
        start = openrlib.RAW(reply.__sexp__._cdata)  # rpy2's own way copies byte by byte
        return bytes(openrlib.ffi.buffer(start, len(reply)))

    return answer


def main(scratch: str) -> NoReturn:
    incoming, outgoing = _take_over_pipes()
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests, scratch), daemon=True).start()
    console = _Console()
    answer = _start_r(console)
    greeting = {"platform": this_platform(), "rpy2": version("rpy2")}
    write_frames(outgoing, json.dumps(greeting).encode(), console.take())
    while True:
        write_frames(outgoing, answer(requests.get()), console.take())


if __name__ == "__main__":
    main(sys.argv[1])
