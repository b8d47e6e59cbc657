"""R's answers on disk, so that a check can be repeated where there is no R.

A recording is a gzipped .rds file, which R's `readRDS` opens too. Its name holds a hash of the
call and one of the script; inside are the hashes of the other files that the script read.
"""

import gzip
import hashlib
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import ClassVar, Literal, Self

from parity.atomic import replacing
from parity.data.options import one_of
from parity.errors import InputError, RUnavailableError
from parity.r import rds
from parity.r.decode import decode
from parity.r.encode import encode
from parity.r.errors import StaleRecordingError
from parity.r.locate import available
from parity.r.replies import Reply, Session
from parity.r.requests import Call

FORMAT_VERSION = 1
Mode = Literal["replay", "record", "fallback"]

_FILE_NAME = re.compile(r"\w+-[0-9a-f]{16}-[0-9a-f]{8}\.rds")


@dataclass(frozen=True)
class Recordings:
    """A folder of R's answers.

    "record" asks live R and keeps what it says. "replay" never starts R. "fallback" asks live R
    where there is one, writing nothing, and replays otherwise. `remedy` ends each complaint.
    """

    folder: str | os.PathLike[str]
    mode: Mode = "replay"
    remedy: str = 'Record it with mode="record" on a machine that has R.'
    used: set[Path] = field(default_factory=set, init=False, repr=False, compare=False)

    _active: ClassVar[list["Recordings"]] = []  # not a ContextVar: a backtest's threads must see it

    def __post_init__(self) -> None:
        one_of("mode", self.mode, ("replay", "record", "fallback"))

    @contextmanager
    def active(self) -> Iterator[Self]:
        """Send every R call of the block, from any thread, through these recordings."""
        self._active.append(self)
        try:
            yield self
        finally:
            self._active.pop()

    @classmethod
    def current(cls) -> "Recordings | None":
        return cls._active[-1] if cls._active else None

    def replays(self) -> bool:
        return self.mode == "replay" or (self.mode == "fallback" and not available())

    def save(self, call: Call, reply: Reply) -> None:
        home = call.path.parent.resolve()
        files = {_relative(path, home): _file_hash(path) for path in reply.files}
        about = {"format": FORMAT_VERSION, "script": call.path.name, "function": call.function}
        about |= {"session": asdict(reply.session), "files": files}
        fields = {name: encode(value) for name, value in about.items()}
        fields |= {"value": reply.value, "error": reply.error}
        fields["warnings"] = rds.texts(reply.warnings)
        target = self._path_of(call)
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make the folder {self.folder}: {error.strerror}.") from error
        with replacing(target) as scratch:
            scratch.write_bytes(gzip.compress(rds.dumps(rds.record(fields)), mtime=0))
        self.used.add(target)

    def load(self, call: Call) -> Reply:
        path = self._path_of(call)
        if not path.is_file():
            raise self._why_absent(call, path)
        try:
            fields = rds.loads(gzip.decompress(path.read_bytes())).fields()
            if (version := decode(fields["format"])) != FORMAT_VERSION:
                raise ValueError(f"its format, {version}, needs a later release of parity")
            files = dict(decode(fields["files"]))
            reply = Reply.from_fields(fields, Session(**decode(fields["session"])), replayed=True)
        except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError) as error:
            raise RUnavailableError(f"Cannot read {path}: {error}. {self.remedy}") from error
        for name, recorded in files.items():
            if _file_hash(call.path.parent / name) != recorded:
                raise self._stale(call, f"{name} has changed or is gone")
        self.used.add(path)
        return reply

    def remove_unused(self) -> None:
        """Delete the folder's recordings that this object has neither written nor replayed."""
        for path in Path(self.folder).glob("*.rds"):
            if _FILE_NAME.fullmatch(path.name) and path not in self.used:
                path.unlink()

    def _path_of(self, call: Call) -> Path:
        script = _file_hash(call.path)
        if script is None:
            raise InputError(f"Cannot read the R script {call.path}. Check the path.")
        function = re.sub(r"\W", "_", call.function, flags=re.ASCII)[:40]
        question = hashlib.sha256(rds.dumps(call.question)).hexdigest()
        return Path(self.folder, f"{function}-{question[:16]}-{script[:8]}.rds")

    def _why_absent(self, call: Call, path: Path) -> RUnavailableError:
        function, question, _ = path.name.split("-")
        if any(path.parent.glob(f"{function}-{question}-*.rds")):
            return self._stale(call, f"{call.path.name} has changed")
        if any(path.parent.glob(f"{function}-*.rds")):
            return self._stale(call, "it was made with other arguments or another seed")
        return RUnavailableError(f"{self.folder} has no recording of {call.title}. {self.remedy}")

    def _stale(self, call: Call, reason: str) -> StaleRecordingError:
        return StaleRecordingError(
            f"The recording of {call.title} is stale: {reason}. {self.remedy}"
        )


def _relative(path: Path, home: Path) -> str:
    return Path(os.path.relpath(path, home) if path.drive == home.drive else path).as_posix()


def _file_hash(path: Path) -> str | None:
    try:
        # Git may check a text file out with other line ends.
        return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
    except OSError:
        return None
