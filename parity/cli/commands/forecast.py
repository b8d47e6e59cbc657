"""`parity forecast`."""

from argparse import ArgumentParser, Namespace
from typing import Any

import parity as pt
from parity.cli import exits, files, options
from parity.cli.output import say, show
from parity.cli.specs import models_from
from parity.cli.workers import workers
from parity.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser)
    options.add_models(parser, default="ets")
    options.add_horizon(parser, default="two seasonal cycles, or 10", dates=True)
    options.add_level(parser, default="80,95; none for a network")
    options.add_regressors(parser)
    parser.add_argument("--future", metavar="FILE", help="the regressors' coming values")
    parser.add_argument("--summary", action="store_true", help="print each fit as R would")
    options.add_plot(parser)
    options.add_format(parser)
    options.add_workers(parser)


def run(arguments: Namespace) -> int:
    from parity.data.horizon import default_horizon
    from parity.data.validate import steps_covered

    files.check_outputs(arguments)
    if (arguments.xreg is None) != (arguments.future is None):
        raise InputError("--xreg and --future FILE, with their coming values, go together.")
    models = models_from(arguments.models or ["ets"], bool(arguments.xreg))
    panel = files.read_panel(arguments)
    if arguments.summary and len(panel) > 1:
        raise InputError(f"--summary is for one series, and the file has {len(panel):,}.")
    h, given = default_horizon(int(panel.periods.max())), _given(arguments)
    if "future_xreg" in given and len(panel) == 1:
        h = steps_covered(panel, given["future_xreg"])
    with workers(arguments):
        table = pt.forecast(panel, models, h if arguments.h is None else arguments.h, **given)
    if arguments.plot is not None:
        files.save_plot(pt.plots.plot_forecasts(panel, table), arguments.plot)
    if arguments.summary:
        for model in models.values():
            say(f"{model.fit(panel)}\n", arguments.format)
    table.attrs.clear()  # its notes have been given as warnings
    if len(panel) == len(models) == 1:
        say(f"Forecasts of {panel.name(0)} from {table['method'].iloc[0]}", arguments.format)
        show(table.drop(columns=["series", "model", "h", "method"]), arguments.format)
    else:
        show(table, arguments.format)
    return exits.FINE


def _given(arguments: Namespace) -> dict[str, Any]:
    given: dict[str, Any] = {} if arguments.level is None else {"level": arguments.level}
    if arguments.future is not None:
        from parity.data.layout import find_column

        future = files.read_dated_table(arguments, arguments.future)
        keys = {"unique_id": arguments.id, "ds": arguments.time}
        names = {find_column(future, name, key): key for key, name in keys.items() if name}
        given["future_xreg"] = future.rename(columns=names)
    return given
