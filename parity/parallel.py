"""Running independent tasks through joblib, with progress and a quick stop."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from numbers import Integral
from typing import Any, TypeVar

from parity.errors import InputError

Result = TypeVar("Result")
Listener = Callable[[str, int, int], None]

# Long enough to hide the cost of handing a task over, short enough for Ctrl-C and a progress bar.
TASK_SECONDS = 0.1

_jobs: ContextVar[int | None] = ContextVar("jobs", default=None)
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)


@contextmanager
def _setting(variable: ContextVar[Any], value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


@contextmanager
def using(n_jobs: int | None) -> Iterator[None]:
    """Run the block's tasks on `n_jobs` workers. None keeps the current choice: all cores."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise InputError(f"n_jobs must be a number of workers, or -1 for all, not {n_jobs!r}.")
    with _setting(_jobs, _jobs.get() if n_jobs is None else int(n_jobs)):
        yield


@contextmanager
def reporting_to(listener: Listener) -> Iterator[None]:
    """Call `listener(label, done, total)` as the block's work advances."""
    with _setting(_listener, listener):
        yield


def report(label: str, done: int, total: int) -> None:
    """Tell whoever listens how far the work called `label` has come."""
    if (listener := _listener.get()) is not None:
        listener(label, done, total)


def run_tasks(tasks: Sequence[Callable[[], Result]], label: str) -> list[Result]:
    """Each task's result, in order. A task's own tasks run serially unless it is the only one."""
    if len(tasks) == 1:
        return [tasks[0]()]
    results: list[Result] = []
    for result in _serially(tasks) if _jobs.get() == 1 else _through_joblib(tasks):
        results.append(result)
        report(label, len(results), len(tasks))
    return results


def stop_if_abandoned() -> None:
    """Let a long task end early once nobody waits for it. Only the main thread hears Ctrl-C."""
    if (abandoned := _abandoned.get()) is not None and abandoned.is_set():
        raise KeyboardInterrupt


def interruptibly(task: Callable[[], Result]) -> Result:
    """Run a task that may stay long in one kernel, where the main thread would not hear Ctrl-C."""
    if threading.current_thread() is not threading.main_thread():
        return task()
    outcome: Future[Result] = Future()
    abandoned = threading.Event()

    def work() -> None:
        _abandoned.set(abandoned)
        try:
            outcome.set_result(task())
        except BaseException as error:
            outcome.set_exception(error)

    # An executor's thread would be waited for at exit.
    threading.Thread(target=copy_context().run, args=(work,), daemon=True).start()
    try:
        return outcome.result()
    finally:
        abandoned.set()


def _serially(tasks: Sequence[Callable[[], Result]]) -> Iterator[Result]:
    for task in tasks:
        stop_if_abandoned()
        yield task()


def _through_joblib(tasks: Sequence[Callable[[], Result]]) -> Iterator[Result]:
    import joblib

    pool = joblib.Parallel(n_jobs=_jobs.get() or -1, prefer="threads", return_as="generator")
    abandoned = _Flag()
    try:
        yield from pool(joblib.delayed(_as_worker)(task, abandoned) for task in tasks)
    finally:
        abandoned.set()


class _Flag(threading.Event):
    """Threads share it. Another process gets a fresh one, and is stopped by its own scheduler."""

    def __reduce__(self) -> tuple[type["_Flag"], tuple[()]]:
        return _Flag, ()


def _as_worker(task: Callable[[], Result], abandoned: threading.Event) -> Result:
    with _setting(_jobs, 1), _setting(_abandoned, abandoned), _setting(_listener, None):
        return task()
