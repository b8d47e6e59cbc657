"""Standard error: notes, warnings, word of compilation, and progress."""

import logging
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from parity.errors import ParityWarning
from parity.parallel import reporting_to

SECONDS_BEFORE_BAR = 0.5
SECONDS_BETWEEN_LINES = 5.0  # in a log, where a bar cannot be redrawn


def note(text: object) -> None:
    with suppress(BrokenPipeError):
        print(text, file=sys.stderr, flush=True)


class Progress:
    """A bar on a terminal, and now and then a line anywhere else. Short work shows nothing."""

    def __init__(self) -> None:
        self._last_shown = time.monotonic()
        self._bar: Any = None

    def __call__(self, label: str, done: int, total: int) -> None:
        waited = time.monotonic() - self._last_shown
        if done >= total:
            self.close()
        elif not sys.stderr.isatty():
            if waited >= SECONDS_BETWEEN_LINES:
                self._last_shown += waited
                note(f"{label}: {done / total:.0%}")
        elif waited >= SECONDS_BEFORE_BAR:
            self._bar = self._bar or _started_bar()
            self._bar.update(self._bar.task_ids[0], description=label, completed=done, total=total)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None


def _started_bar() -> Any:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("")
    bar.start()
    return bar


class _CompileNotice(logging.Handler):
    said = False

    def emit(self, record: logging.LogRecord) -> None:
        if not self.said:
            self.said = True
            note("Compiling, on first use. Later runs start at once.")


@contextmanager
def notes_on_stderr() -> Iterator[None]:
    """Within the block, the library's warnings and progress reach the user as plain lines."""
    log, notice = logging.getLogger("parity.compile"), _CompileNotice()
    level = log.level
    log.setLevel(logging.INFO)
    log.addHandler(notice)
    try:
        with warnings.catch_warnings(), closing(Progress()) as progress, reporting_to(progress):
            warnings.simplefilter("default", ParityWarning)
            warnings.showwarning = lambda message, *_, **__: note(f"note: {message}")
            yield
    finally:
        log.removeHandler(notice)
        log.setLevel(level)
