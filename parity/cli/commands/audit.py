"""`parity audit`."""

from argparse import ArgumentParser, Namespace

import parity as pt
from parity.cli import exits, files, options, scores

_PASSED_ON = ("id", "time", "actual", "origin", "h", "models", "period", "window", "gaps")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FORECASTS", help="wide (actual and a column a model) or long"
    )
    parser.add_argument("--history", metavar="FILE", help="the series, for MASE and the benchmark")
    group = options.add_columns(parser)
    group.add_argument("--actual", metavar="COLUMN", help="the column of actuals")
    group.add_argument("--value", metavar="COLUMN", help="the history's column of values")
    group.add_argument("--origin", metavar="COLUMN", help="the column of origins, or one date")
    group.add_argument(
        "--steps",
        dest="h",
        type=options.count_or_date,
        metavar="COLUMN",
        help="the column of steps ahead, or one step",
    )
    group.add_argument(
        "-m", "--model", dest="models", action="append", metavar="NAME", help="score only these"
    )
    group.add_argument("--window", type=int, metavar="N", help="scale MASE by the last N values")
    options.add_reading(parser)
    options.add_scoring(parser)
    scores.add_show(parser)
    options.add_format(parser)


def run(arguments: Namespace) -> int:
    files.check_outputs(arguments)
    scores.chosen_scores(arguments)
    forecasts, history = files.read_dated_table(arguments, arguments.file, arguments.origin), None
    if arguments.history is not None:
        history = files.read_panel(arguments, arguments.history, value=arguments.value)
    given = {name: getattr(arguments, name) for name in _PASSED_ON}
    backtest = pt.Backtest.from_frame(forecasts, history, **given)
    scores.require_model("--benchmark", arguments.benchmark, backtest.predictions)
    scores.write_files(backtest, arguments)
    scores.show_scores(backtest, arguments)
    return exits.FINE
