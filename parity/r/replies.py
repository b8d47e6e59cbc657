"""What R said, live or in a recording, before it becomes Python values."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from parity.r.rds import Kind, Node
from parity.r.worker import this_platform


@dataclass(frozen=True)
class Session:
    """The R that answered. `packages` has the version of each one that was loaded."""

    r_version: str
    packages: Mapping[str, str]
    platform: str
    rpy2_version: str

    @property
    def same_platform(self) -> bool:
        """Whether it ran on this kind of machine. A network's last bits depend on that."""
        return self.platform == this_platform()


@dataclass(frozen=True)
class Reply:
    """A value or an error. `files` are those that the script has read, itself included."""

    value: Node
    error: Node
    warnings: tuple[str, ...]
    session: Session
    files: tuple[Path, ...] = ()
    printed: str = ""
    managed: bool = True  # whether `parity r install` is the way to add a package
    replayed: bool = False

    @classmethod
    def from_fields(cls, fields: Mapping[str, Node], session: Session, **context: Any) -> Self:
        value, error = (fields.get(name, Node(Kind.NULL)) for name in ("value", "error"))
        return cls(value, error, tuple(fields["warnings"].data), session, **context)

    @property
    def missing_package(self) -> str | None:
        return self._about_error("package")

    def error_text(self) -> str | None:
        if package := self.missing_package:
            add = f"`parity r install {package}`"
            add = add if self.managed else f'`install.packages("{package}")` in your R'
            return f"The R package {package} is not installed. Run {add}."
        message, call = self._about_error("message"), self._about_error("call")
        return f"Error in {call}: {message}" if call else message

    def _about_error(self, part: str) -> str | None:
        found = self.error.fields().get(part)
        return found.item() if found else None
