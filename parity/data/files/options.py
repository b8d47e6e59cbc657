"""What a user may say about a file, where the file cannot say it itself."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass

from parity.data.options import flag, one_of
from parity.errors import InputError

# In lower case. A lone dash is left out: in accounts it stands for zero.
_MISSING = (
    *("", "na", "n/a", "#n/a", "#nv", "<na>", "n.a."),
    *("nan", "nat", "null", "none", ".", "..", "..."),
)


@dataclass(frozen=True)
class FileOptions:
    """Each option that is None is read from the file."""

    sep: str | None = None
    decimal: str | None = None
    dayfirst: bool | None = None
    timezone: str | None = None
    encoding: str | None = None
    sheet: str | int | None = None
    na: str | Sequence[str] = ()

    def __post_init__(self) -> None:
        one_of("decimal", self.decimal, (".", ",", None))
        if self.dayfirst is not None:
            flag("dayfirst", self.dayfirst)
        if self.sep is not None and self.sep not in list(",;\t| :^~"):
            raise InputError(f"sep must be a space, a tab or one of , ; | : ^ ~, not {self.sep!r}.")
        try:
            codecs.lookup(self.encoding or "ascii")
        except (LookupError, ValueError):
            raise InputError(
                f"There is no encoding {self.encoding!r}. Give one such as utf-8 or cp1250."
            ) from None

    @property
    def missing(self) -> list[str]:
        """The texts that stand for a missing value, in lower case."""
        extra = [self.na] if isinstance(self.na, str) else self.na
        return [*_MISSING, *(str(text).strip().lower() for text in extra)]
