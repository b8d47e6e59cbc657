"""The Report: what every check returns."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from parity.atomic import replacing
from parity.check import display, storage
from parity.check.findings import (
    DIFFERENT,
    IDENTICAL,
    WITHIN_TOLERANCE,
    Difference,
    Finding,
    worst_verdict,
)
from parity.check.hashes import backtest_hash, fit_hash
from parity.errors import InputError
from parity.models.fit import Fit

if TYPE_CHECKING:
    from parity.evaluate.result import Backtest

_NAMES = ["stage", "model", "quantity"]
_COUNTS = ["verdict", "compared", "identical", "different", "tolerance"]
_NUMBERS = dict.fromkeys(["tolerance", "gap", "absolute", "r_spread"], float)


@dataclass(frozen=True, repr=False)
class Report:
    """A verdict for each quantity, in the order of the stages. It is true only if it is `ok`.

    `sides` names the left and the right. `about` holds versions, the platform and hashes. After a
    check of a fit or a whole backtest, `scores` has R's value of each score by model.
    """

    title: str
    findings: Sequence[Finding]
    sides: tuple[str, str] = ("Python", "R")
    out_of_scope: Sequence[str] = ()
    notes: Sequence[str] = ()
    about: Mapping[str, Any] = field(default_factory=dict)
    scores: Mapping[str, Mapping[str, float]] = field(default_factory=dict)

    @property
    def verdict(self) -> str:
        """The worst verdict of any quantity."""
        return worst_verdict(self.findings)

    @property
    def ok(self) -> bool:
        """Whether something was checked, and nothing is "different" or "not checked"."""
        return self.verdict in (IDENTICAL, WITHIN_TOLERANCE)

    def __bool__(self) -> bool:
        return self.ok

    @property
    def exit_code(self) -> int:
        """0 if all is well, 1 for a difference, 3 if something could not be checked."""
        return 0 if self.ok else 1 if self.verdict == DIFFERENT else 3

    @property
    def first_difference(self) -> Finding | None:
        """The finding in the earliest stage that differs: later ones may only follow from it."""
        return next((each for each in self.findings if each.verdict == DIFFERENT), None)

    @property
    def headline(self) -> str:
        """The outcome in a sentence."""
        return display.headline(self)

    @property
    def table(self) -> pd.DataFrame:
        """A row a quantity, with its worst element."""
        rows = [
            vars(each) | (each.differences[0]._asdict() if each.differences else _no_gap(each))
            for each in self.findings
        ]
        columns = [*_NAMES, *_COUNTS, *Difference._fields, "r_spread", "note"]
        return pd.DataFrame(rows, columns=columns).astype(_NUMBERS)

    @property
    def differences(self) -> pd.DataFrame:
        """A row for each of the ten worst elements of each quantity that is "different"."""
        rows = [
            vars(each) | difference._asdict()
            for each in self.findings
            for difference in each.differences
            if each.verdict == DIFFERENT
        ]
        return pd.DataFrame(rows, columns=[*_NAMES, *Difference._fields])

    def assert_ok(self) -> None:
        """Raise an AssertionError that holds the whole report, unless it is `ok`."""
        __tracebackhide__ = True  # pytest then points at the caller
        if not self.ok:
            raise AssertionError(str(self))

    def belongs_to(self, result: "Backtest | Fit") -> bool:
        """Whether this is a check of that very backtest or fit: its data and all its numbers."""
        if isinstance(result, Fit):
            return bool(self.about.get("fit_hash") == fit_hash(result))
        return bool(self.about.get("backtest_hash") == backtest_hash(result))

    def to_json(self, path: str | os.PathLike[str] | None = None) -> str:
        """The report as JSON text, which is also written to `path` if one is given."""
        text = storage.dumps(self)
        if path is not None:
            with replacing(path) as scratch:
                scratch.write_text(text + "\n", encoding="utf-8")
        return text

    @classmethod
    def from_json(cls, source: str | os.PathLike[str]) -> Self:
        """A report from the text that `to_json` gave, or from the file that it wrote."""
        is_text = isinstance(source, str) and source.lstrip().startswith("{")
        try:
            text = str(source) if is_text else Path(source).expanduser().read_text("utf-8")
            return cls(**storage.loads(text))
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"Cannot read a report from {'this text' if is_text else source}: {error}. "
                "Give what Report.to_json wrote."
            ) from error

    def to_excel(self, path: str | os.PathLike[str]) -> None:
        """Write the report as a workbook."""
        from parity.excel import write_report

        write_report(self, path)

    def __repr__(self) -> str:
        return display.as_text(self)

    def _repr_html_(self) -> str:
        return display.as_html(self)


def _no_gap(finding: Finding) -> dict[str, Any]:
    return {"where": "", "gap": 0.0 if finding.verdict == IDENTICAL else None}
