"""The options that several commands share."""

import argparse
from argparse import ArgumentParser
from typing import Any

from parity.cli.specs import COSTS, MODELS


def whole_numbers(text: str) -> list[int]:
    return [int(part) for part in text.split(",")]


def numbers(text: str) -> list[float]:
    return [] if text.lower() == "none" else [float(part) for part in text.split(",")]


def names(text: str) -> list[str]:
    return [part.strip() for part in text.split(",")]


def count_or_date(text: str) -> int | str:
    return int(text) if text.lstrip("+-").isdecimal() else text


def add_file(parser: ArgumentParser, gaps: str = "error") -> None:
    parser.add_argument("file", metavar="FILE", help="CSV, TSV, xlsx or Parquet; - for stdin")
    group = add_columns(parser, gaps)
    group.add_argument("--value", metavar="COLUMN", help="the column of values")
    add_reading(parser)


def add_columns(parser: ArgumentParser, gaps: str = "error") -> argparse._ArgumentGroup:
    group = parser.add_argument_group("the data, where the file does not make it plain")
    group.add_argument("--id", metavar="COLUMN", help="the column that names each series")
    group.add_argument("--time", metavar="COLUMN", help="the column of dates")
    group.add_argument("--period", type=int, metavar="N", help="observations in a seasonal cycle")
    group.add_argument(
        "--gaps",
        choices=["error", "fill", "ignore"],
        default=gaps,
        help="at a gap in the calendar: stop, insert missing values, or treat the rows as "
        "consecutive (default: %(default)s)",
    )
    return group


def add_reading(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading, where the file is ambiguous")
    group.add_argument("--sep", metavar="CHAR", help="the separator, or the word tab")
    group.add_argument("--decimal", metavar="MARK", help='the decimal mark: "." or ","')
    order = group.add_mutually_exclusive_group()
    for option, dayfirst, date in (("--dayfirst", True, "1 Feb"), ("--monthfirst", False, "Jan 2")):
        order.add_argument(
            option, dest="dayfirst", action="store_const", const=dayfirst, help=f"01/02 is {date}"
        )
    group.add_argument("--timezone", metavar="ZONE", help="the times' zone, as in Europe/Paris")
    group.add_argument("--encoding", metavar="NAME", help="as in cp1250")
    group.add_argument("--sheet", metavar="NAME", help="a worksheet's name, or its number from 1")
    group.add_argument(
        "--na",
        action="append",
        default=[],
        metavar="TEXT",
        help="a further mark of a missing value",
    )


def add_models(parser: ArgumentParser, default: str) -> None:
    parser.add_argument(
        "-m",
        "--model",
        dest="models",
        action="append",
        metavar="SPEC",
        help='a model, as in "ets(AAN, damped=TRUE)" or "mine=arima(c(0,1,1))"; repeat for more. '
        f"One of {', '.join(MODELS)} (default: {default})",
    )


def add_horizon(parser: ArgumentParser, default: str, dates: bool = False) -> None:
    group = parser.add_mutually_exclusive_group()
    group.add_argument(
        "--horizon",
        dest="h",
        type=count_or_date if dates else int,
        metavar="H",
        help=f"steps 1 to H{', or through a date' * dates} (default: {default})",
    )
    group.add_argument(
        "--steps",
        dest="h",
        type=whole_numbers,
        nargs="+",
        action=Joined,
        metavar="N",
        help="only these steps, as in 4 or 1,3,12",
    )


def add_level(parser: ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--level",
        type=numbers,
        nargs="+",
        action=Joined,
        metavar="PERCENT",
        help=f"the intervals' levels, as in 80,95, or none (default: {default})",
    )


def add_regressors(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--xreg", type=names, action="extend", metavar="COLUMNS", help="columns of regressors"
    )


def add_scoring(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("scores")
    group.add_argument(
        "--metric",
        dest="metrics",
        type=names,
        action="extend",
        metavar="NAMES",
        help="the scores to show, as in RMSE,sMAPE, or all",
    )
    group.add_argument(
        "--cost",
        dest="costs",
        action="append",
        default=[],
        metavar="SPEC",
        help=f'a further score, as in "trading(threshold=0.05, cost=0.01)": {", ".join(COSTS)}',
    )
    group.add_argument(
        "--by", type=names, action="extend", metavar="KEYS", help="h, series, origin or target"
    )
    group.add_argument("--benchmark", metavar="MODEL", help="the model to beat (default: naive)")
    group.add_argument("--excel", metavar="OUT.xlsx", help="write the audit workbook")
    group.add_argument("--template", metavar="DIR", help="the workbook's own styles and captions")
    add_plot(parser)
    parser.add_argument(
        "--plot-kind",
        choices=["forecasts", "steps", "scores", "profit"],
        default="forecasts",
        help="what --plot draws (default: %(default)s)",
    )


def add_plot(parser: ArgumentParser) -> None:
    parser.add_argument("--plot", metavar="FILE", help="draw it, as .png, .svg, .pdf or .jpg")


def add_workers(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("workers")
    group.add_argument(
        "-j", "--n-jobs", "--jobs", type=int, metavar="N", help="how many (default: all cores)"
    )
    group.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def add_report(parser: ArgumentParser) -> None:
    parser.add_argument("--report", metavar="FILE", help="save the report, as .json or .xlsx")


def add_format(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--format",
        choices=["table", "csv", "json"],
        default="table",
        help="of standard output; csv and json keep every digit (default: %(default)s)",
    )


class Joined(argparse.Action):
    """Makes one list of `80 95`, `80,95`, and the option given twice."""

    def __call__(self, parser: Any, arguments: Any, lists: Any, option: Any = None) -> None:
        earlier = getattr(arguments, self.dest)
        joined = [item for items in lists for item in items]
        setattr(arguments, self.dest, earlier + joined if isinstance(earlier, list) else joined)
