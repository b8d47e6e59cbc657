"""What `backtest`, `check`, `audit` and `demo` do with a finished backtest."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

import parity as pt
from parity.cli.files import save_plot
from parity.cli.notes import note
from parity.cli.output import say, show
from parity.cli.specs import costs_from
from parity.errors import InputError

if TYPE_CHECKING:
    from parity.check.report import Report
    from parity.evaluate.result import Backtest

TABLES = ("accuracy", "verdict", "forecasts", "folds", "failures")
_GROUPS = ("h", "series", "origin", "target")


def add_show(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--show",
        choices=TABLES,
        help="print this table alone (default: accuracy, and in a table the verdict too)",
    )


def chosen_scores(arguments: Namespace) -> list[Any]:
    """The metrics and costs asked for. Before the work, it serves to find what is misspelt."""
    from parity.data.options import as_levels, one_of
    from parity.metrics.catalogue import DEFAULT
    from parity.metrics.scoring import resolve_metrics

    keys = [one_of("--by", key, _GROUPS) for key in arguments.by or ()]
    if len(set(keys)) < len(keys):
        raise InputError(f"--by {','.join(keys)} repeats a key. Give each once.")
    scores = [*(arguments.metrics or DEFAULT), *costs_from(arguments.costs)]
    if "level" in arguments:  # otherwise only the data knows which intervals there are
        resolve_metrics(scores, as_levels(arguments.level))
    return scores


def require_model(option: str, name: str | None, models: Any) -> None:
    if name is not None and name not in models:
        raise InputError(f"{option} {name} is none of the models: {', '.join(models)}.")


def write_files(backtest: "Backtest", arguments: Namespace, check: "Report | None" = None) -> None:
    costs = costs_from(arguments.costs)
    if arguments.excel is not None:
        metrics = arguments.metrics or ()
        options = {"benchmark": arguments.benchmark, "template": arguments.template}
        pt.write_excel(
            backtest, arguments.excel, check=check, costs=costs, metrics=metrics, **options
        )
        note(f"Wrote {arguments.excel}")
    if arguments.plot is not None:
        trading = [cost for cost in costs if isinstance(cost, pt.Trading)]
        extra = {"trading": trading[0]} if trading and arguments.plot_kind == "profit" else {}
        save_plot(backtest.plot(arguments.plot_kind, **extra), arguments.plot)


def show_scores(backtest: "Backtest", arguments: Namespace) -> None:
    form, benchmark = arguments.format, arguments.benchmark
    wanted = vars(arguments).get("show")
    if wanted in (None, "accuracy"):
        table = backtest.accuracy(chosen_scores(arguments), arguments.by, benchmark=benchmark)
    else:
        table = backtest.verdict(benchmark) if wanted == "verdict" else getattr(backtest, wanted)
    whole = wanted is None and form == "table"
    if whole:
        print(backtest.describe(), end="\n\n")
    show(table, form)
    if whole:
        print()
        show(backtest.verdict(benchmark), form)
    for caution in backtest.cautions():
        say(caution, form)
