"""Writing a file so that it is either whole or untouched."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from parity.errors import InputError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` if the block ends without an error."""
    target = Path(os.path.realpath(Path(path).expanduser()))
    try:
        with TemporaryDirectory(dir=target.parent, prefix=".parity-") as folder:
            scratch = Path(folder) / target.name
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            if target.is_file():
                shutil.copymode(target, scratch)
            scratch.replace(target)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Nothing was changed. Check that the "
            "folder exists and has room, and that no other program has the file open."
        ) from error
