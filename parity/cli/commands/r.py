"""`parity r install` and `parity r status`."""

import json
from argparse import ArgumentParser, Namespace

from parity.cli import exits, options
from parity.cli.output import show


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    install = actions.add_parser("install", help="put R and its packages in your cache folder")
    install.add_argument("packages", nargs="*", metavar="PACKAGE", help="further R packages")
    options.add_format(install)
    options.add_format(actions.add_parser("status", help="say which R is used, or what is missing"))


def run(arguments: Namespace) -> int:
    from parity import r

    status = r.install(arguments.packages) if arguments.action == "install" else r.status()
    if arguments.format == "csv":
        import pandas as pd

        show(pd.DataFrame([status.to_dict()]), "csv")
    else:
        print(json.dumps(status.to_dict(), indent=2) if arguments.format == "json" else status)
    return exits.FINE if status.ok else exits.NOT_CHECKED
