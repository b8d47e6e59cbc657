"""A pytest plugin: assert that a port equals its R original, from R's recorded answers.

pytest loads this file in every run, so the rest of parity is imported only inside the fixtures.
"""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from parity.check.report import Report
    from parity.r.recordings import Recordings

FOLDER = "r_recordings"

_MODES = {
    "record": "ask live R, and replace the recordings",
    "replay": "never start R: fail where a recording is missing",
    "live": "ask live R, and leave the recordings alone",
}
_REMEDY = "Run `pytest --parity-record` on a machine that has R, and commit the recordings."
_RECORDINGS: pytest.StashKey[Recordings] = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("parity", "parity with R (default: record once, then replay)")
    for mode, meaning in _MODES.items():
        group.addoption(
            f"--parity-{mode}", action="store_const", const=mode, dest="parity_mode", help=meaning
        )


@pytest.fixture
def r_recordings(request: pytest.FixtureRequest) -> Iterator[Recordings | None]:
    """Record every R call of this test the first time, and replay it from then on."""
    from parity import r

    mode = request.config.getoption("parity_mode")
    if mode == "live":
        yield None
        return
    folder = _folder_of(request.node)
    if mode is None:
        mode = "record" if r.available() and not any(folder.glob("*.rds")) else "replay"
    if mode == "record":
        r.stop_workers()  # or the recording would depend on the files that earlier tests had R read
    recordings = request.node.stash[_RECORDINGS] = r.Recordings(folder, mode, _REMEDY)
    with recordings.active():
        yield recordings


@pytest.fixture
def assert_parity(r_recordings: Recordings | None) -> Callable[..., Report]:
    """`assert_parity(port, reference, *args)` fails unless `parity.compare` finds them equal."""
    from parity import compare

    def check(port: Any, reference: Any, /, *args: Any, **options: Any) -> Report:
        __tracebackhide__ = True
        report = compare(port, reference, *args, **options)
        report.assert_ok()
        return report

    return check


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    yield  # a test that fails raises here, and so keeps its old recordings
    recordings = item.stash.get(_RECORDINGS, None)
    if recordings and recordings.used:
        if recordings.mode == "record":
            recordings.remove_unused()
        item.user_properties.append(("parity_r", recordings.mode))


def pytest_terminal_summary(terminalreporter: Any) -> None:
    modes = Counter(
        dict(report.user_properties).get("parity_r")
        for report in terminalreporter.stats.get("passed", [])
    )
    for mode, did in {"replay": "replayed R's recorded answers", "record": "recorded R"}.items():
        if count := modes[mode]:
            terminalreporter.line(f"parity: {count} passed test{'s' * (count > 1)} {did}")


def _folder_of(test: pytest.Item) -> Path:
    """One folder a test, beside its file. The hash keeps names apart that a file system merges."""
    name = test.nodeid.partition("::")[2]
    readable = re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_")[:48]
    digest = hashlib.sha256(name.encode()).hexdigest()[:6]
    return test.path.parent / FOLDER / test.path.stem / f"{readable}-{digest}"
