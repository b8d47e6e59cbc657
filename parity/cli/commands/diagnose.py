"""`parity diagnose`."""

from argparse import ArgumentParser, Namespace

import parity as pt
from parity.cli import exits, files, options
from parity.cli.output import show


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser, gaps="fill")
    parser.add_argument("--other", metavar="FILE", help="a second series, to cross-correlate")
    parser.add_argument("--lag-max", type=int, metavar="N", help="the correlations' last lag")
    options.add_plot(parser)
    options.add_format(parser)


def run(arguments: Namespace) -> int:
    files.check_outputs(arguments)
    # The diagnosis reports the gaps, so it must see them unfilled.
    panel = files.read_panel(arguments, gaps="error" if arguments.gaps == "error" else "ignore")
    other = None if arguments.other is None else files.read_panel(arguments, arguments.other)
    diagnosis = pt.diagnose(
        panel, arguments.period, other=other, lag_max=arguments.lag_max, gaps=arguments.gaps
    )
    if arguments.plot is not None:
        files.save_plot(diagnosis.plot(), arguments.plot)
    if arguments.format == "table":
        print(diagnosis)
    else:
        show(diagnosis.table, arguments.format)
    return exits.FINE
