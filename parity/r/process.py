"""One worker process, seen from its parent."""

import json
import os
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Self, cast

from parity.errors import RUnavailableError
from parity.r import rds, worker
from parity.r.errors import RError, RTimeoutError
from parity.r.locate import Runtime
from parity.r.replies import Reply, Session

START_SECONDS = 120
_POLL_SECONDS = 0.1  # how soon a dead worker, or Ctrl-C on Windows, is noticed
_KEPT_LOG_BYTES = 2_000


class _WorkerEndedError(Exception):
    pass


class Worker:
    """An R process that serves one script. After any exception from `ask` it is stopped."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._frames: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._log = b""
        self._abandoned: threading.Event | None = None
        self._greeting: dict[str, str] = {}
        self._session: Session | None = None
        self._files: dict[Path, list[float]] = {}
        self._scratch = tempfile.mkdtemp(prefix="parity-r-")
        try:
            self._process = _spawn(runtime, self._scratch)
        except OSError as error:
            shutil.rmtree(self._scratch)
            raise RUnavailableError(self._cannot_start(str(error))) from error
        self._requests = cast(IO[bytes], self._process.stdin)
        self._log_reader = threading.Thread(target=self._keep_log, daemon=True)
        self._log_reader.start()
        threading.Thread(target=self._pass_frames_on, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def ask(
        self,
        request: bytes,
        title: str,
        timeout: float | None,
        abandoned: threading.Event | None = None,
    ) -> Reply:
        """R's reply. `abandoned` brings Ctrl-C to a thread that is not the main one."""
        self._abandoned = abandoned
        try:
            self._greeting = self._greeting or self._await_greeting()
            with suppress(OSError):  # a worker that has died is noticed, and explained, below
                worker.write_frames(self._requests, request)
            return self._as_reply(*self._receive(timeout))
        except TimeoutError:
            self.stop()
            raise RTimeoutError(
                f"{title} was stopped at its time limit of {timeout:g} s. "
                "If it is only slow, raise `timeout`, or pass None for no limit."
            ) from None
        except _WorkerEndedError:
            raise RError(self._why_it_ended(title)) from None
        except BaseException:
            self.stop()
            raise

    @property
    def stopped(self) -> bool:
        return self._requests.closed

    def is_current(self) -> bool:
        """Whether it still runs, and no file that it has read has changed since."""
        return self._process.poll() is None and all(
            _unchanged(path, *stamp) for path, stamp in self._files.items()
        )

    def stop(self) -> None:
        """Kill it, with whatever it started. A signal would not stop R in compiled code."""
        if self.stopped:
            return
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._requests.close()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def disown(self) -> None:
        """In a forked child: let go of the pipe whose closing tells the worker to end."""
        if not self.stopped:
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), self._requests.fileno(), inheritable=False)

    def _await_greeting(self) -> dict[str, str]:
        try:
            return dict(json.loads(self._receive(START_SECONDS)[0]))
        except (_WorkerEndedError, TimeoutError):
            lines = self._final_log().splitlines()
            causes = [line for line in lines if line and not line.startswith((" ", "Traceback"))]
            raise RUnavailableError(self._cannot_start("\n".join(causes[-3:]))) from None

    def _receive(self, timeout: float | None) -> tuple[bytes, bytes]:
        """The next reply, and what R printed on the way to it."""
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        return self._next_frame(deadline), self._next_frame(deadline)

    def _next_frame(self, deadline: float) -> bytes:
        while True:
            try:
                frame = self._frames.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                if self._abandoned and self._abandoned.is_set():
                    raise KeyboardInterrupt from None
                if self._process.poll() is not None:
                    raise _WorkerEndedError from None
                if time.monotonic() > deadline:
                    raise TimeoutError from None
            else:
                if frame is None:
                    raise _WorkerEndedError
                return frame

    def _as_reply(self, frame: bytes, printed: bytes) -> Reply:
        fields = rds.loads(frame).fields()
        if news := fields["news"].fields():
            packages = {name: node.item() for name, node in news["packages"].fields().items()}
            self._session = Session(
                news["r_version"].item(),
                packages,
                self._greeting["platform"],
                self._greeting["rpy2"],
            )
            self._files = {Path(p): n.data.tolist() for p, n in news["files"].fields().items()}
        assert self._session is not None
        return Reply.from_fields(
            fields,
            self._session,
            files=tuple(self._files),
            printed=printed.decode(),
            managed=self._runtime.prefix is not None,
        )

    def _pass_frames_on(self) -> None:
        with cast(IO[bytes], self._process.stdout) as pipe:
            while (frame := worker.read_frame(pipe)) is not None:
                self._frames.put(frame)
        self._frames.put(None)

    def _keep_log(self) -> None:
        with cast(IO[bytes], self._process.stderr) as pipe:
            while chunk := os.read(pipe.fileno(), 1 << 16):
                self._log = (self._log + chunk)[-_KEPT_LOG_BYTES:]

    def _final_log(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)  # its own exit status says more than ours would
        self.stop()
        self._log_reader.join(1)
        return self._log.decode(errors="replace").strip()

    def _why_it_ended(self, title: str) -> str:
        log = self._final_log()
        code = self._process.returncode
        if 0 <= code < 256:
            cause = f"ended R with status {code}, as quit() does. Use return() or stop() instead."
        else:
            reason = signal.strsignal(-code) if code < 0 else f"status {code:#x}"
            cause = f"did not finish: R crashed or was killed ({reason})."
        return f"{title} {cause}" + (f"\nR's last output:\n{log}" if log else "")

    def _cannot_start(self, reason: str) -> str:
        remedy = (
            "Run `parity r install` to repair it."
            if self._runtime.prefix
            else f"It needs an rpy2 in {self._runtime.python} that suits it (for R 4.2: "
            "`pip install rpy2==3.5.17`). Or unset R_HOME and PARITY_R_PYTHON, and run "
            "`parity r install`."
        )
        return f"R ({self._runtime.origin}) did not start: {reason or 'no answer'}\n{remedy}"


def _spawn(runtime: Runtime, scratch: str) -> "subprocess.Popen[bytes]":
    # In a group of its own, it does not get the terminal's Ctrl-C, and can be killed as a whole.
    return subprocess.Popen(
        runtime.command(worker.__file__, scratch),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=runtime.environment() | {"TMPDIR": scratch},
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _unchanged(path: Path, modified: float, size: float) -> bool:
    try:
        now = path.stat()
    except OSError:
        return False
    return now.st_size == size and abs(now.st_mtime - modified) < 1e-5
