"""Installing a pinned R from conda-forge into the user's cache folder."""

import asyncio
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

import filelock
import rattler
from rattler import exceptions
from rattler.install import InstallerReporter

from parity.errors import InputError, RUnavailableError
from parity.parallel import Listener, report
from parity.r.health import Status, examine
from parity.r.locate import READY_MARKER, WINDOWS, managed_prefix, managed_runtime
from parity.r.pool import stop_workers

CHANNEL = "conda-forge"
PINNED = ("python=3.12", "r-base=4.5", "r-forecast=9.0.2", "r-nnet", "rpy2=3.6")

_PACKAGE_NAME = re.compile(r"[A-Za-z][A-Za-z0-9.]*")
_TRANSFER_ERRORS = (
    exceptions.FetchRepoDataError,
    exceptions.GatewayError,
    exceptions.InstallerError,
    exceptions.IoError,
    OSError,
)


def install(packages: Iterable[str] = (), progress: Listener | None = None) -> Status:
    """Install R, forecast, nnet and rpy2, and any further R `packages`. It is safe to repeat.

    `progress(label, done, total)` is called as the work advances.
    """
    asked = _conda_names([packages] if isinstance(packages, str) else packages)
    prefix = managed_prefix()
    if not WINDOWS and re.search(r"""[\s'"$&;()]""", str(prefix)):
        raise InputError(
            f"R's start-up scripts cannot run from {prefix}, because of a space or a shell "
            "character in that path. Set PARITY_R_DIR to a folder without one, now and later."
        )
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(f"{prefix}.lock"):
            return _install(prefix, asked, progress or report)
    except exceptions.SolverError as error:
        raise _unsolvable(asked, error) from error
    except _TRANSFER_ERRORS as error:
        raise RUnavailableError(
            f"R could not be installed in {prefix}: {str(error).strip()}\n"
            f"Check the connection to {CHANNEL} and the free space, then run it again."
        ) from error


def _conda_names(packages: Iterable[str]) -> set[str]:
    names = set()
    for package in packages:
        name = package.removeprefix("r-")
        if not _PACKAGE_NAME.fullmatch(name):
            raise InputError(f"{package!r} is not the name of an R package, such as tseries.")
        names.add(f"r-{name.lower()}")
    return names


def _install(prefix: Path, asked: set[str], progress: Listener) -> Status:
    marker = prefix / READY_MARKER
    # Beside the prefix, not in it: the list outlives an interrupted install.
    extras_file = Path(f"{prefix}.packages")
    extras = set(extras_file.read_text().split()) if extras_file.exists() else set()
    healthy = marker.exists() and (status := examine(managed_runtime(prefix))).ok
    if healthy and asked <= extras:
        return status

    progress("Choosing packages", 0, 1)
    kept = _installed_records(prefix) if healthy else []
    records = asyncio.run(_solve(sorted(extras | asked), kept))
    progress("Choosing packages", 1, 1)

    stop_workers()
    extras_file.write_text("\n".join(sorted(extras | asked)))
    marker.unlink(missing_ok=True)
    if not healthy and prefix.exists():
        shutil.rmtree(prefix)
    asyncio.run(_link(records, prefix, progress))
    status = examine(managed_runtime(prefix))
    if not status.ok:
        raise RUnavailableError(f"R was installed in {prefix}, but is not usable. {status.problem}")
    marker.touch()
    return status


def _installed_records(prefix: Path) -> list[rattler.RepoDataRecord]:
    return [rattler.PrefixRecord.from_path(path) for path in prefix.glob("conda-meta/*.json")]


async def _solve(
    extras: list[str], kept: list[rattler.RepoDataRecord]
) -> list[rattler.RepoDataRecord]:
    return await rattler.solve(
        [CHANNEL],
        [*PINNED, *extras],
        locked_packages=kept,
        virtual_packages=rattler.VirtualPackage.detect(),
    )


async def _link(records: list[rattler.RepoDataRecord], prefix: Path, progress: Listener) -> None:
    counter = _Counter()  # type: ignore[abstract]  # its other hooks are empty on purpose
    task = asyncio.ensure_future(
        rattler.install(records, prefix, execute_link_scripts=True, reporter=counter)
    )
    # rattler reports from its own threads; the listener is called from this one.
    while not task.done():
        await asyncio.wait([task], timeout=0.2)
        if counter.total:
            progress("Installing R", len(counter.done), counter.total)
    task.result()


class _Counter(InstallerReporter):
    def __init__(self) -> None:
        self.total = 0
        self.done: list[int] = []

    def on_transaction_start(self, total_operations: int) -> None:
        self.total = total_operations

    def on_transaction_operation_complete(self, operation: int) -> None:
        self.done.append(operation)


def _unsolvable(asked: set[str], error: Exception) -> Exception:
    reason = str(error).strip()
    if not asked:
        return RUnavailableError(
            f"{CHANNEL} has no R 4.5 with forecast 9.0.2 for this platform: {reason}\n"
            "Use your own R instead: `pip install 'forecast-parity[r]'`."
        )
    return InputError(
        f"{CHANNEL} cannot supply {', '.join(sorted(asked))} for R 4.5: {reason}\n"
        "Nothing was changed. Check the spelling, or use your own R for this package."
    )
