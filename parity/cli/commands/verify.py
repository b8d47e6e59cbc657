"""`parity verify`."""

from argparse import ArgumentParser, Namespace

import parity as pt
from parity.cli import files, options
from parity.cli.output import show_report


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="WORKBOOK.xlsx", help="a workbook that parity wrote")
    options.add_report(parser)
    options.add_format(parser)


def run(arguments: Namespace) -> int:
    files.check_outputs(arguments)
    return show_report(pt.verify_workbook(arguments.file), arguments)
