"""The one way in to R: run a Call, live or from a recording, and get an Answer."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from threading import Event
from typing import Any

from parity.parallel import report
from parity.r.decode import decode
from parity.r.errors import NoSuchFunctionError, RError
from parity.r.pool import borrowed_worker
from parity.r.recordings import Recordings
from parity.r.replies import Reply, Session
from parity.r.requests import Call, encode_request

_NO_SUCH_FUNCTION = "the script has no such function"  # worker.R's words


@dataclass(frozen=True)
class Answer:
    """R's value, its warnings, the end of what it printed, and which R it was."""

    value: Any
    warnings: tuple[str, ...]
    printed: str
    session: Session
    replayed: bool


def run(call: Call, recordings: Recordings | None = None) -> Answer:
    """Run one call. `recordings` defaults to those that are active, if any."""
    return _run(call, recordings, None)


def run_all(
    calls: Sequence[Call],
    workers: int = 1,
    recordings: Recordings | None = None,
    label: str = "Running R",
) -> list[Answer]:
    """Each call's answer, in order, from several R processes. An error or Ctrl-C stops them all."""
    abandoned = Event()
    with ThreadPoolExecutor(workers) as threads:
        try:
            pending = [threads.submit(_run, call, recordings, abandoned) for call in calls]
            for done, finished in enumerate(as_completed(pending), start=1):
                finished.result()
                report(label, done, len(calls))
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            abandoned.set()
    return [finished.result() for finished in pending]


def _run(call: Call, recordings: Recordings | None, abandoned: Event | None) -> Answer:
    recordings = recordings or Recordings.current()
    if recordings and recordings.replays():
        return _as_answer(call, recordings.load(call))
    request = encode_request(call)
    with borrowed_worker((call.path, call.folder)) as worker:
        reply = worker.ask(request, call.title, call.timeout, abandoned)
        # A missing package is a fact about this machine, and no answer to keep.
        if recordings and recordings.mode == "record" and not reply.missing_package:
            if not worker.is_current():
                raise RError(f"A file that {call.title} reads changed as it ran. Record it again.")
            recordings.save(call, reply)
    return _as_answer(call, reply)


def _as_answer(call: Call, reply: Reply) -> Answer:
    if (error := reply.error_text()) is not None:
        if error.startswith(_NO_SUCH_FUNCTION):
            raise NoSuchFunctionError(f"Cannot call {call.title}: {error}")
        # R often puts the cause in a warning: "cannot open file ..." before its bare error.
        warned = "".join(f"\nR also warned: {text}" for text in reply.warnings[-3:])
        raise RError(f"{call.title} failed. {error}{warned}")
    return Answer(decode(reply.value), reply.warnings, reply.printed, reply.session, reply.replayed)
