"""Training windows, as integer positions in a Panel."""

from dataclasses import dataclass

import numpy as np

from parity.arrays import BoolArray, IntArray
from parity.data.panel import Panel


@dataclass(frozen=True, eq=False)
class Windows:
    """Window `i` is `panel.values[start[i]:stop[i]]`. Sorted by series, then by time."""

    series: IntArray
    start: IntArray
    stop: IntArray

    @staticmethod
    def whole(panel: Panel) -> "Windows":
        return Windows(np.arange(len(panel)), panel.offsets[:-1], panel.offsets[1:])

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, rows: slice | IntArray | BoolArray) -> "Windows":
        return Windows(self.series[rows], self.start[rows], self.stop[rows])

    @property
    def lengths(self) -> IntArray:
        return self.stop - self.start

    @property
    def added(self) -> IntArray:
        """The values that each adds if it extends the one before, and otherwise its length."""
        extends = np.diff(self.start, prepend=-1) == 0
        return np.where(extends, np.diff(self.stop, prepend=0), self.lengths)
