"""One panel from several long frames that may repeat each other's observations."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from parity.arrays import FloatArray, IntArray, distinct_rows, offsets_of
from parity.data.axis import counts_of
from parity.data.panel import Panel
from parity.data.validate import as_panel
from parity.errors import InputError

AGREEMENT = 1e-9  # two files may have rounded the same observation's last digits differently


def merged_panel(
    pieces: Sequence[pd.DataFrame], period: int | None, gaps: str
) -> tuple[Panel, list[IntArray]]:
    """The panel of these frames of unique_id, ds and y, and the positions of each frame's rows."""
    filled = [piece for piece in pieces if len(piece)]
    known = filled[0] if len(filled) == 1 else pd.concat(filled, ignore_index=True)
    series, ids = pd.factorize(known["unique_id"], sort=True)
    labels, given = pd.Index(known["ds"]), known["y"].to_numpy()
    position, first = distinct_rows(series, counts_of(labels))
    values, series, labels = given[first], series[first], labels[first]
    if repeats := len(first) < len(given):
        present = ~np.isnan(given) & np.isnan(values)[position]
        values[position[present]] = given[present]
    names = pd.Categorical.from_codes(
        series, pd.Index(list(ids), tupleize_cols=False), validate=False
    )
    frame = pd.DataFrame({"unique_id": names, "ds": labels, "y": values}, copy=False)
    panel = replace(as_panel(frame, period=period, gaps=gaps), ids=pd.Index(ids))
    if len(panel.values) > len(values):
        own = np.arange(len(panel)).repeat(panel.lengths), counts_of(panel.labels)
        moved, _ = distinct_rows(*map(np.append, (series, counts_of(labels)), own))
        position = moved[position]
    if repeats:
        _require_agreement(panel, position, given)
    return panel, np.split(position, offsets_of(np.array(list(map(len, pieces))))[1:-1])


def _require_agreement(panel: Panel, position: IntArray, given: FloatArray) -> None:
    kept = panel.values[position]
    if (clash := np.abs(given - kept) > AGREEMENT * np.abs(kept)).any():
        row = int(clash.argmax())
        raise InputError(
            f"{panel.name(panel.series_at(position[row]))} has two actuals at "
            f"{panel.label(position[row])}: {kept[row]} and {given[row]}. Correct one, or if "
            "they belong to different series, name the series' column with id= (--id)."
        )
