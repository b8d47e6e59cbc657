"""`parity leaks`."""

import runpy
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import parity as pt
from parity.cli import exits, files, options
from parity.cli.output import say, show
from parity.errors import InputError, ParityError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "function",
        metavar="SCRIPT.R:FUNCTION",
        help="a function f(y, n), in R or Python, that may use only the first n values of y. "
        "The script runs with your rights",
    )
    options.add_file(parser)
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--origins", type=_origins, metavar="K", help="how many to try, or dates as in 1974-03"
    )
    where.add_argument(
        "-n", type=options.whole_numbers, metavar="N,N", help="or the values of n to try"
    )
    parser.add_argument("--seed", type=int, help="for R's random stream, before each call")
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="for each call of R")
    options.add_format(parser)


def run(arguments: Namespace) -> int:
    from parity.data.files.series import as_series

    panel = files.read_panel(arguments)
    if len(panel) > 1:
        raise InputError(f"The file has {len(panel):,} series. Give one, or pick it with --value.")
    y = as_series(panel)
    if arguments.period is not None:
        y.attrs["period"] = arguments.period  # the frequency of the ts that R gets
    with redirect_stdout(sys.stderr):  # what a Python script prints is no part of the result
        result = _tested(_function(arguments), y, arguments)
    say(result, arguments.format)
    if arguments.format != "table":
        show(result.table, arguments.format)
    return exits.DIFFERENT if result.leaks else exits.FINE if result.ok else exits.NOT_CHECKED


def _origins(text: str) -> int | list[str]:
    return int(text) if text.isdecimal() else options.names(text)


def _tested(function: Any, y: Any, arguments: Namespace) -> Any:
    try:
        return pt.find_leaks(function, y, origins=arguments.origins, n=arguments.n)
    except ParityError:
        raise
    except (Exception, SystemExit) as error:  # whatever the user's own code raises
        raise ParityError(f"{arguments.function} failed: {error!r}.") from error


def _function(arguments: Namespace) -> Any:
    script, _, name = arguments.function.rpartition(":")
    if not script or not name:
        raise InputError(
            f"Name the script and its function, as in legacy.R:forecast, not {name!r}."
        )
    if Path(script).suffix != ".py":
        limit = {} if arguments.timeout is None else {"timeout": arguments.timeout}
        return pt.RFunction(script, name, seed=arguments.seed, **limit)
    try:
        function = runpy.run_path(script).get(name)
    except (Exception, SystemExit) as error:  # whatever the user's own code raises
        raise InputError(f"Cannot load {script}: {error!r}.") from error
    if not callable(function):
        raise InputError(f"{script} defines no function {name}.")
    return function
