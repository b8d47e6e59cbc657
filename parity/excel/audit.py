"""`write_excel`: checking what was asked for, and saving the audit workbook."""

import os
from pathlib import Path
from typing import Any

from parity.check.report import Report
from parity.data.horizon import steps_ahead
from parity.data.limits import within_limit
from parity.data.validate import future_regressors
from parity.errors import InputError
from parity.excel.cells import HEADER_ROW, LAST_ROW
from parity.excel.contents import Contents
from parity.excel.saving import save, workbook_path
from parity.excel.sheets.workings import chosen_folds
from parity.excel.subject import Subject
from parity.excel.template import Template
from parity.metrics.terms import TIE_TOLERANCE

MAX_MODELS = 100  # a formula that names every model's sheet must fit in 8,192 characters


def write_excel(
    source: Any,
    path: str | os.PathLike[str],
    *,
    check: Report | None = None,
    costs: Any = (),
    metrics: Any = (),
    benchmark: str | None = None,
    origin: Any = None,
    series: Any = None,
    h: Any = None,
    xreg: Any = None,
    tie_tolerance: float = TIE_TOLERANCE,
    template: str | os.PathLike[str] | None = None,
) -> Path:
    """Write a Backtest or a Fit as a workbook of live formulas, if they give Python's numbers.

    `check` is its Report from `check_r`. `costs` get input cells, and `metrics` are further scores.
    In a backtest, ETS and the networks are worked out at one `origin` of one `series`: by default
    the last origin of the first. A fit forecasts `h` steps, with the regressors `xreg`.
    `template` is a folder of styles and captions.
    """
    target, look = workbook_path(path), Template.load(template)
    subject = Subject.of(source, metrics, costs, benchmark, tie_tolerance)
    _require_room(subject)
    _require_own_check(subject, check)
    contents, fit = Contents(subject, check, look), subject.fit
    if fit is None:
        _refuse("a Fit", h=h, xreg=xreg)
        if subject.board.run is None:
            _refuse("a backtest that ran here", origin=origin, series=series)
        return save(contents.of_backtest(chosen_folds(subject, origin, series)), target, look)
    _refuse("a Backtest", origin=origin, series=series, benchmark=benchmark)
    forecast = fit.forecast(None if h is None else int(steps_ahead(fit.panel, h)[0][-1]), xreg=xreg)
    regressors = future_regressors(fit.panel, xreg, len(forecast))
    sheets = contents.of_fit(forecast, None if regressors is None else regressors[0])
    return save(sheets, target, look)


def _refuse(needed: str, **options: Any) -> None:
    for name, value in options.items():
        if value is not None:
            raise InputError(f"{name}= applies only to {needed}. Leave it out.")


def _require_room(subject: Subject) -> None:
    room, rows = LAST_ROW - HEADER_ROW, subject.rows
    fewer = "Export fewer series or models, or keep the tables as CSV."
    within_limit("Models in a workbook", len(subject.names), MAX_MODELS, "Export them in groups.")
    narrower = f"Use fewer origins (folds, step) or steps (h=[1, 12]). {fewer}"
    within_limit("Forecasts of a model, against Excel's rows", len(rows), room, narrower)
    shorter = f"Drop the oldest history. {fewer}"
    within_limit("Observations, against Excel's rows", len(subject.panel.values), room, shorter)
    scores = len(subject.names) * int(subject.series_starts.sum())
    within_limit("Models times series, against Excel's rows", scores, room, fewer)


def _require_own_check(subject: Subject, check: Any) -> None:
    if check is None:
        return
    if not isinstance(check, Report):
        raise InputError(f"check takes the Report from check_r, not {type(check).__name__}.")
    if not check.belongs_to(subject.board if subject.fit is None else subject.fit):
        raise InputError(
            "check is a report on other data or other forecasts, and cannot vouch for these. "
            "Pass check_r() of what is being exported."
        )
