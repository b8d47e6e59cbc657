import errno

import pytest

from parity.atomic import replacing
from parity.errors import InputError


@pytest.mark.parametrize(
    ("trouble", "raised"),
    [
        (OSError(errno.ENOSPC, "No space left"), InputError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_failed_write_leaves_the_old_file_whole(tmp_path, trouble, raised):
    path = tmp_path / "out.txt"
    path.write_text("old")
    with pytest.raises(raised), replacing(path) as scratch:
        scratch.write_text("half")
        raise trouble
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_target_that_cannot_be_replaced(tmp_path):
    (tmp_path / "out").mkdir()
    with pytest.raises(InputError, match="Cannot write"), replacing(tmp_path / "out") as scratch:
        scratch.write_text("new")


def test_a_link_and_the_permissions_survive(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    with replacing(link) as scratch:
        scratch.write_text("new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
        True,
        "new",
        0o640,
    )
