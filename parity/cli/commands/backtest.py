"""`parity backtest`."""

import argparse
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

import parity as pt
from parity.cli import exits, files, options, scores
from parity.cli.output import say, show
from parity.cli.specs import models_from
from parity.cli.workers import workers
from parity.errors import InputError

if TYPE_CHECKING:
    from parity.evaluate.result import Backtest

_SPLIT = ("window", "first_origin", "folds", "step", "gap", "holdout", "refit", "level")
_REFIT = {"always": True, "true": True, "never": False, "false": False}


def add_arguments(parser: ArgumentParser) -> None:
    add_backtest_options(parser)
    scores.add_show(parser)
    parser.add_argument(
        "--final-trial", metavar="MODEL", help="score it on the holdout, refitted and frozen"
    )


def add_backtest_options(parser: ArgumentParser) -> None:
    options.add_file(parser)
    options.add_models(parser, default="naive and ets")
    options.add_horizon(parser, default="1")
    options.add_level(parser, default="none")
    group = parser.add_argument_group("origins and windows")
    group.add_argument("--window", type=int, metavar="N", help="roll a window (default: expand)")
    group.add_argument("--first-origin", metavar="DATE", help="the first origin")
    group.add_argument("--folds", type=int, metavar="K", help="or only the last K origins")
    group.add_argument("--step", type=int, default=1, metavar="N", help="origins lie N apart")
    group.add_argument(
        "--gap", type=int, default=0, metavar="N", help="end estimation N before the origin"
    )
    group.add_argument(
        "--holdout", type=int, default=0, metavar="N", help="keep the last N for a final trial"
    )
    group.add_argument(
        "--refit",
        type=_refit,
        default=True,
        metavar="WHEN",
        help="always, never, or every K origins",
    )
    options.add_regressors(parser)
    parser.add_argument(
        "--xreg-known", action="store_true", help="the regressors were known at each origin"
    )
    options.add_scoring(parser)
    options.add_format(parser)
    options.add_workers(parser)


def run(arguments: Namespace) -> int:
    if arguments.final_trial is not None and not arguments.holdout:
        raise InputError("--final-trial needs observations that were set aside with --holdout.")
    if arguments.final_trial is not None and arguments.show and arguments.format != "table":
        raise InputError(f"--format {arguments.format} holds one table: --show or --final-trial.")
    backtest = run_backtest(arguments)
    scores.write_files(backtest, arguments)
    if arguments.final_trial is None or arguments.format == "table":
        scores.show_scores(backtest, arguments)
    if arguments.final_trial is not None:
        chosen = scores.chosen_scores(arguments)
        with workers(arguments):
            trial = backtest.final_trial(arguments.final_trial, chosen, arguments.by)
        say(f"\nFinal trial of {arguments.final_trial}, on the holdout:", arguments.format)
        show(trial, arguments.format)
    return exits.FINE


def run_backtest(arguments: Namespace) -> "Backtest":
    """Check every option that can be checked, and only then do the work."""
    files.check_outputs(arguments)
    models = models_from(arguments.models or ["naive", "ets"], bool(arguments.xreg))
    scores.chosen_scores(arguments)
    scores.require_model("--benchmark", arguments.benchmark, models)
    scores.require_model("--final-trial", vars(arguments).get("final_trial"), models)
    if arguments.xreg and not arguments.xreg_known:
        raise InputError(
            "A forecast uses the regressors' values after its origin. If those were really known "
            "then, say so with --xreg-known. Otherwise the backtest would look into the future."
        )
    panel, h = files.read_panel(arguments), 1 if arguments.h is None else arguments.h
    split = {name: getattr(arguments, name) for name in _SPLIT}
    with workers(arguments):
        return pt.backtest(panel, models, h, xreg_known=arguments.xreg_known, **split)


def _refit(text: str) -> bool | int:
    if not text.isdecimal() and text.lower() not in _REFIT:
        raise argparse.ArgumentTypeError(f"give always, never or a number, not {text!r}")
    return int(text) if text.isdecimal() else _REFIT[text.lower()]
