"""The `parity` command: finds the subcommand, and turns every ending into an exit code."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

import parity
from parity.cli import exits
from parity.cli.notes import note, notes_on_stderr
from parity.errors import InputError, ParityError

COMMANDS = {
    "demo": "backtest a Treasury spread, check it against R, and write the workbook",
    "forecast": "forecast the series in a file",
    "backtest": "score models by forecasting from past origins",
    "check": "backtest, then have R redo it and compare",
    "select": "choose a model by cross-validation, and forecast with it",
    "diagnose": "describe a series: calendar, persistence, season and trend",
    "audit": "score forecasts that were made elsewhere, and write the workbook",
    "compare": "compare two saved tables of results",
    "leaks": "test whether a forecasting function looks past its origin",
    "verify": "recalculate a workbook, and name any cell that was changed",
    "templates": "copy out the blank workbooks, styles and captions",
    "r": "install R, or say which R is used",
}
_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000


def build_parser(command: str | None = None) -> argparse.ArgumentParser:
    """The parser, with the options of that one command."""
    parser = argparse.ArgumentParser(
        prog="parity",
        description=parity.__doc__,
        epilog=f"`parity COMMAND --help` lists a command's options. {exits.HELP}",
    )
    parser.add_argument("--version", action="version", version=f"parity {parity.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        description = f"{purpose[0].upper()}{purpose[1:]}."
        own = commands.add_parser(name, help=purpose, description=description, allow_abbrev=False)
        if name == command:
            module = import_module(f"parity.cli.commands.{name}")
            module.add_arguments(own)
            own.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. With no `argv`, this is the whole process, and reads `sys.argv`."""
    if argv is not None:
        return _exit_code(argv)
    _prepare_process()
    code = _exit_code(sys.argv[1:])
    gc.freeze()  # spares the interpreter a last sweep of everything that numba and pandas built
    return code


def _prepare_process() -> None:
    # Importing numba and pandas makes a million objects that are never garbage.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    # Work is spread over series and windows. BLAS's own threads would only be slow to start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A file or a program gets UTF-8 whatever the locale, so that no name is lost.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def _exit_code(argv: Sequence[str]) -> int:
    try:
        code = _run(argv)
        sys.stdout.flush()
    except KeyboardInterrupt:
        note("Stopped.")
        return exits.INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return exits.CLOSED_PIPE
    except ParityError as error:
        note(f"error: {error}")
        return exits.BAD_INPUT if isinstance(error, InputError) else exits.NOT_CHECKED
    except MemoryError:
        note("error: There is not enough memory. Use fewer series, origins or steps at a time.")
        return exits.BAD_INPUT
    except OSError as error:
        _discard_output()
        note(f"error: {error}")
        return exits.BAD_INPUT
    except Exception as error:
        if os.environ.get("PARITY_DEBUG"):
            raise
        note(f"error: A fault in parity: {error!r}. Set PARITY_DEBUG=1 to see where.")
        return exits.FAULT
    return code


def _run(argv: Sequence[str]) -> int:
    parser = build_parser(argv[0] if argv else None)
    try:
        arguments = parser.parse_args(argv)
    except SystemExit as leaving:  # after help, or a complaint about the options
        return int(leaving.code or 0)
    if "run" not in arguments:
        parser.print_help(sys.stderr)
        return exits.BAD_INPUT
    with notes_on_stderr():
        return int(arguments.run(arguments))


def _discard_output() -> None:
    """What could not be written would otherwise be tried again at exit, with a complaint."""
    if (stream := sys.__stdout__) is not None and stream is sys.stdout:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
