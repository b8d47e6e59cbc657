import gzip
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import parity as pt
from parity import r

# Written by R at format version 1. Every later release must replay it.
FORMAT_1 = Path(__file__).with_name("format_1")


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A copy of the recorded project, on a machine where nothing can be started."""
    monkeypatch.setenv("PARITY_NO_R", "1")
    monkeypatch.delattr(subprocess, "Popen")
    return Path(shutil.copytree(FORMAT_1, tmp_path / "moved"))


def weighted(project, mode="replay", **options):
    recordings = r.Recordings(project / "answers", mode)
    return pt.RFunction(project / "main.R", "weighted", recordings=recordings, **options)


@pytest.mark.parametrize("mode", ["replay", "fallback"])
def test_a_replay_needs_no_r_and_says_what_it_is(project, mode):
    function = weighted(project, mode)
    with pytest.warns(pt.RWarning, match="rough"):
        result = function([1.0, 2.0])
    assert result["values"].tolist() == [0.1, 0.2]
    assert r.is_na(result["missing"])
    session = function.last.session
    assert function.last.replayed
    assert (session.r_version, session.platform) == ("4.5.3", "Linux x86_64")


def test_an_error_is_replayed(project):
    with pytest.raises(pt.RError, match="non-numeric argument"):
        weighted(project)("a")


@pytest.mark.parametrize("name", ["main.R", "helper.R", "weight.csv"])
def test_a_changed_file_makes_it_stale(project, name):
    (project / name).write_text((project / name).read_text() + "\n")
    with pytest.raises(r.StaleRecordingError, match=f"{name} has changed"):
        weighted(project)([1.0, 2.0])


def test_one_bit_of_an_argument_or_a_seed_makes_it_stale(project):
    with pytest.raises(r.StaleRecordingError, match="other arguments"):
        weighted(project)([1.0, np.nextafter(2.0, 3)])
    with pytest.raises(r.StaleRecordingError, match="another seed"):
        weighted(project, seed=2)([1.0, 2.0])


@pytest.mark.filterwarnings("ignore::parity.RWarning")
def test_windows_line_ends_do_not(project):
    for script in project.glob("*.R"):
        script.write_bytes(script.read_bytes().replace(b"\n", b"\r\n"))
    assert weighted(project)([1.0, 2.0])["values"][0] == 0.1


def test_no_recording_at_all(project):
    shutil.rmtree(project / "answers")
    with pytest.raises(pt.RUnavailableError, match="has no recording of weighted"):
        weighted(project)(1.0)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[: len(data) // 2], "cut short|smaller"),
        (lambda data: b"<<<<<<< HEAD", "not in R's binary"),
        (lambda data: data.replace(b"\r\0\0\0\1\0\0\0\1", b"\r\0\0\0\1\0\0\0\2", 1), "later"),
    ],
)
def test_a_damaged_or_newer_recording_is_refused(project, damage, message):
    for path in (project / "answers").iterdir():
        path.write_bytes(gzip.compress(damage(gzip.decompress(path.read_bytes()))))
    with pytest.raises(pt.RUnavailableError, match=message):
        weighted(project)([1.0, 2.0])


@pytest.mark.live_r
def test_what_is_recorded_is_replayed_and_r_can_read_it(write, tmp_path):
    text = """
        f <- function(n) { cat(n, file = "log", append = TRUE); source("late.R"); rnorm(n) }
        stored <- function(path) readRDS(path)$value
    """
    script = write("main.R", text)
    write("late.R", "")
    f = pt.RFunction(script, "f")
    with r.Recordings(tmp_path / "answers", "record").active():
        live = f(5)
    assert not f.last.replayed
    (recording,) = (tmp_path / "answers").iterdir()
    assert pt.RFunction(script, "stored")(recording).tobytes() == live.tobytes()
    write("log", "what a script writes is no input")
    with r.Recordings(tmp_path / "answers").active():
        assert f(5).tobytes() == live.tobytes()
        write("late.R", "# edited")
        with pytest.raises(r.StaleRecordingError, match=r"late\.R"):
            f(5)
