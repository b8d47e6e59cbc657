"""`parity compare`."""

from argparse import ArgumentParser, Namespace

import parity as pt
from parity.cli import files, options
from parity.cli.output import show_report


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("left", metavar="LEFT", help="a table of results, such as Python's")
    parser.add_argument("right", metavar="RIGHT", help="the table to judge it by, such as R's")
    parser.add_argument(
        "--key",
        "--keys",
        dest="keys",
        type=options.names,
        action="extend",
        metavar="COLUMNS",
        help="match rows by these (default: the shared columns that tell rows apart)",
    )
    parser.add_argument(
        "--tolerance", type=float, default=1e-10, help="relative (default: %(default)s)"
    )
    parser.add_argument("--atol", type=float, default=0.0, help="or absolute (default: 0)")
    options.add_reading(parser)
    options.add_report(parser)
    options.add_format(parser)


def run(arguments: Namespace) -> int:
    files.check_outputs(arguments)
    sides = (arguments.left, arguments.right)
    left, right = (files.read_table(arguments, path) for path in sides)
    given = {name: getattr(arguments, name) for name in ("keys", "tolerance", "atol")}
    report = pt.compare_tables(left, right, sides=sides, **given)
    return show_report(report, arguments)
