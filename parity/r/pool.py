"""Warm workers, kept by script, so that one script's globals and packages never reach another."""

import atexit
import os
import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from parity.r.locate import locate
from parity.r.process import Worker

MAX_IDLE = max(4, os.cpu_count() or 1)

_lock = threading.Lock()
_idle: list[tuple[Hashable, Worker]] = []  # the longest unused first
_busy: set[Worker] = set()


@contextmanager
def borrowed_worker(script: Hashable) -> Iterator[Worker]:
    """A worker that nobody else is using: warm if there is one for `script`, else new."""
    runtime = locate()
    key = (runtime, script)
    worker = _take_idle(key) or Worker(runtime)
    with _lock:
        _busy.add(worker)
    try:
        yield worker
    finally:
        with _lock:
            _busy.discard(worker)
            if not worker.stopped:
                _idle.append((key, worker))
            surplus = _idle.pop(0)[1] if len(_idle) > MAX_IDLE else None
        if surplus:
            surplus.stop()


def _take_idle(key: Hashable) -> Worker | None:
    while True:
        with _lock:
            places = [place for place, entry in enumerate(_idle) if entry[0] == key]
            if not places:
                return None
            _, worker = _idle.pop(places[-1])
        if worker.is_current():
            return worker
        worker.stop()


def stop_workers() -> None:
    """End every R process now. The next call starts a new one, and loads its script afresh."""
    with _lock:
        workers = _forget_all()
    for worker in workers:
        worker.stop()


def _forget_all() -> list[Worker]:
    workers = [*_busy, *(worker for _, worker in _idle)]
    _busy.clear()
    _idle.clear()
    return workers


def _after_fork() -> None:
    global _lock
    _lock = threading.Lock()
    for worker in _forget_all():
        worker.disown()


atexit.register(stop_workers)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
