"""`parity templates`."""

from argparse import ArgumentParser, Namespace

from parity.cli import exits, options
from parity.cli.output import show


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="made if it does not exist")
    parser.add_argument("--overwrite", action="store_true", help="replace files that are there")
    options.add_format(parser)


def run(arguments: Namespace) -> int:
    import pandas as pd

    from parity.excel import copy_templates

    paths = list(map(str, copy_templates(arguments.folder, overwrite=arguments.overwrite)))
    if arguments.format == "table":
        print(*paths, sep="\n")
    else:
        show(pd.DataFrame({"path": paths}), arguments.format)
    return exits.FINE
