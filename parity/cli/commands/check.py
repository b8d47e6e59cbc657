"""`parity check`."""

from argparse import ArgumentParser, Namespace
from typing import Any

import parity as pt
from parity.cli import options, scores
from parity.cli.commands.backtest import add_backtest_options, run_backtest
from parity.cli.output import show_report


def add_arguments(parser: ArgumentParser) -> None:
    add_backtest_options(parser)
    options.add_report(parser)
    group = parser.add_argument_group("the check")
    group.add_argument("--sample", type=int, metavar="N", help="check N series, drawn at random")
    group.add_argument("--seed", type=int, default=1, help="of that draw (default: %(default)s)")
    group.add_argument(
        "--nudge", action="store_true", help="where R differs, show how far R moves by itself"
    )
    answers = group.add_mutually_exclusive_group()
    answers.add_argument("--record", metavar="DIR", help="keep R's answers in this folder")
    answers.add_argument("--replay", metavar="DIR", help="use those answers, and start no R")


def run(arguments: Namespace) -> int:
    from parity.data.options import whole_number

    if arguments.sample is not None:
        whole_number("--sample", arguments.sample)
    backtest = run_backtest(arguments)
    given = {name: getattr(arguments, name) for name in ("sample", "seed", "nudge", "n_jobs")}
    report = pt.check_r(backtest, recordings=_recordings(arguments), **given)
    scores.write_files(backtest, arguments, report)
    if arguments.format == "table":
        scores.show_scores(backtest, arguments)
        print()
    return show_report(report, arguments)


def _recordings(arguments: Namespace) -> Any:
    from parity.r import Recordings

    if arguments.replay is not None:
        remedy = "Record it with --record on a machine that has R."
        return Recordings(arguments.replay, "replay", remedy)
    return None if arguments.record is None else Recordings(arguments.record, "record")
