"""`parity select`."""

from argparse import ArgumentParser, Namespace

import parity as pt
from parity.cli import exits, files, options
from parity.cli.output import show
from parity.cli.specs import models_from, score_from
from parity.cli.workers import workers

_TABLES = {"ranking": "ranking", "rejected": "rejected", "winners": "table", "forecast": None}


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser)
    options.add_horizon(parser, default="two seasonal cycles, or 10")
    options.add_models(parser, default="the baselines, smoothing and ARIMA")
    parser.add_argument("--folds", type=int, default=3, metavar="K", help="(default: %(default)s)")
    parser.add_argument(
        "--metric",
        "--cost",
        default="RMSE",
        metavar="NAME",
        help="the metric or the cost's SPEC to rank by (default: %(default)s)",
    )
    options.add_level(parser, default="80,95")
    parser.add_argument(
        "--show",
        choices=list(_TABLES),
        help="print this table alone (default: ranking, and in a table the forecast too)",
    )
    options.add_plot(parser)
    options.add_format(parser)
    options.add_workers(parser)


def run(arguments: Namespace) -> int:
    from parity.data.horizon import default_horizon
    from parity.data.options import as_levels

    files.check_outputs(arguments)
    level = {} if arguments.level is None else {"level": as_levels(arguments.level)}
    candidates = models_from(arguments.models) if arguments.models else None
    contest = {"folds": arguments.folds, "metric": score_from(arguments.metric)}
    panel = files.read_panel(arguments)
    h = default_horizon(int(panel.periods.max())) if arguments.h is None else arguments.h
    with workers(arguments):
        choice = pt.select(panel, h, candidates, period=arguments.period, **contest)
    if arguments.plot is not None:
        files.save_plot(choice.plot(), arguments.plot)
    wanted = ["ranking"] if arguments.show is None else [arguments.show]
    if arguments.show is None and arguments.format == "table":
        print(choice.describe(), end="\n\n")
        rejected = ["rejected"] if len(choice.rejected) else []
        wanted = ["winners"] if len(panel) > 1 else ["ranking", *rejected, "forecast"]
    for number, name in enumerate(wanted):
        print(end="\n" * bool(number))
        if (attribute := _TABLES[name]) is not None:
            show(getattr(choice, attribute), arguments.format)
        else:
            table = choice.forecast(**level)
            show(table if len(panel) > 1 else table.rename_axis("target"), arguments.format)
    return exits.FINE
