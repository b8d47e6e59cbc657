"""The installer's own logic, with the downloads replaced."""

import pytest
from rattler import exceptions

import parity as pt
from parity import r
from parity.r import installer, locate


class Channel:
    def __init__(self):
        self.solved, self.failure = [], None

    async def solve(self, extras, kept):
        if "r-absent" in extras:
            raise exceptions.SolverError("No candidates were found for r-absent")
        self.solved.append(extras)
        return []

    async def link(self, records, prefix, progress):
        prefix.mkdir(exist_ok=True)
        if self.failure:
            (prefix / "half a file").touch()
            raise self.failure


@pytest.fixture
def channel(tmp_path, monkeypatch):
    channel = Channel()
    monkeypatch.setenv("PARITY_R_DIR", str(tmp_path))
    monkeypatch.setattr(installer, "_solve", channel.solve)
    monkeypatch.setattr(installer, "_link", channel.link)
    monkeypatch.setattr(installer, "examine", r.Status)
    return channel


def contents():
    return [path.name for path in locate.managed_prefix().iterdir()]


def test_a_repeat_downloads_nothing_and_further_packages_add_up(channel):
    for packages in ([], [], ["TTR"], ["r-ttr"], "data.table"):
        assert r.install(packages).ok
    assert channel.solved == [[], ["r-ttr"], ["r-data.table", "r-ttr"]]


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError("no space"), pt.RUnavailableError)],
)
def test_an_interrupted_install_is_not_used_and_is_safe_to_repeat(channel, failure, raised):
    channel.failure = failure
    with pytest.raises(raised):
        r.install(["zoo"])
    assert locate.READY_MARKER not in contents()
    channel.failure = None
    r.install()
    assert contents() == [locate.READY_MARKER]
    assert channel.solved[-1] == ["r-zoo"]


@pytest.mark.parametrize("package", ["absent", "two words", "other::zoo", "zoo=1", ""])
def test_a_bad_package_changes_nothing(channel, package):
    r.install()
    with pytest.raises(pt.InputError):
        r.install([package])
    assert contents() == [locate.READY_MARKER]
    r.install(["zoo"])
    assert channel.solved == [[], ["r-zoo"]]


@pytest.mark.skipif(locate.WINDOWS, reason="R has no shell scripts there")
def test_a_folder_that_r_cannot_run_from_is_refused_at_once(channel, tmp_path, monkeypatch):
    monkeypatch.setenv("PARITY_R_DIR", str(tmp_path / "two words"))
    with pytest.raises(pt.InputError, match="Set PARITY_R_DIR"):
        r.install()
    assert channel.solved == []
