"""`parity templates`."""

from argparse import ArgumentParser, Namespace

from parity.cli import exits


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="made if it does not exist")
    parser.add_argument("--overwrite", action="store_true", help="replace files that are there")


def run(arguments: Namespace) -> int:
    from parity.excel import copy_templates

    for path in copy_templates(arguments.folder, overwrite=arguments.overwrite):
        print(path)
    return exits.FINE
