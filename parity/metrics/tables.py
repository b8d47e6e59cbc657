"""Tables of scores that print the reason for any score that is not a number."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any, Self

import pandas as pd

NAMES_SHOWN = 3


class _Shared(dict[tuple[Any, str], str]):
    """pandas deep-copies `attrs` at every step, which is slow with a reason for each series."""

    def __deepcopy__(self, memo: object) -> Self:
        return self


class NotedFrame(pd.DataFrame):
    """A DataFrame that prints the lines of `attrs["notes"]` beneath itself."""

    @property
    def _constructor(self) -> type["NotedFrame"]:
        return NotedFrame

    def explained(self, reasons: Mapping[tuple[Any, str], str], before: Sequence[str] = ()) -> Self:
        """Attach the reasons, by (row, column), for cells that are not finite numbers."""
        self.attrs["reasons"] = _Shared(reasons)
        self.attrs["notes"] = [*before, *_notes_from(reasons)]
        return self

    def __repr__(self) -> str:
        table = self.to_string(max_rows=pd.get_option("display.max_rows"))  # no column is hidden
        return "\n".join([table, *self.attrs.get("notes", ())])

    def _repr_html_(self) -> str:
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.attrs.get("notes", ()))
        return f"{pd.DataFrame(self)._repr_html_()}{notes}"  # type: ignore[operator]


class NotedSeries(pd.Series):
    """A Series that prints the lines of `attrs["notes"]` beneath itself."""

    def __repr__(self) -> str:
        return "\n".join([super().__repr__(), *self.attrs.get("notes", ())])


def _notes_from(reasons: Mapping[tuple[Any, str], str]) -> list[str]:
    """A line for each metric and reason, from reasons keyed by (row label, metric)."""
    rows = defaultdict(list)
    for (row, metric), reason in reasons.items():
        rows[metric, reason].append(row)
    return [
        f"{metric} is {reason} ({some_of(labels)})." for (metric, reason), labels in rows.items()
    ]


def some_of(labels: list[Any]) -> str:
    """The first few labels, and how many more there are."""
    shown = [
        " / ".join(map(str, label)) if isinstance(label, tuple) else str(label)
        for label in labels[:NAMES_SHOWN]
    ]
    more = len(labels) - NAMES_SHOWN
    return ", ".join(shown) + (f" and {more:,} more" if more > 0 else "")
