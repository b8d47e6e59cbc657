"""`parity demo`."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

import parity as pt
from parity.cli import exits, files, options
from parity.cli.notes import note
from parity.cli.output import say, show
from parity.errors import InputError

_QUESTION = "Does anything beat the naive forecast of the 10-year less 1-year Treasury spread?"
_REPLAYED = (
    "This compared with R's recorded answers, not with live R. To check live, run "
    "`parity r install` once, and then `parity demo`."
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out", default="parity-demo", metavar="DIR", help="for audit.xlsx (default: %(default)s)"
    )
    parser.add_argument(
        "--replay", action="store_true", help="use R's recorded answers even if R is installed"
    )
    options.add_format(parser)


def run(arguments: Namespace) -> int:
    from parity.check.demo import demo_backtest, demo_recordings

    workbook, form = _workbook_in(Path(arguments.out).expanduser()), arguments.format
    backtest, recordings = demo_backtest(), demo_recordings()
    say(f"{_QUESTION}\n{backtest.describe()}\n", form)
    show(backtest.accuracy(), form)
    if form == "table":
        print()
        show(backtest.verdict(), form)
    if arguments.replay:
        recordings = replace(recordings, mode="replay")
    report = pt.check_r(backtest, recordings=recordings)
    say(f"\n{report}\n", form)
    if report.about.get("answers") != "live":
        say(_REPLAYED, form)
    pt.write_excel(backtest, workbook, check=report)
    note(f"Wrote {workbook}")
    return exits.DIFFERENT if report.exit_code == exits.DIFFERENT else exits.FINE


def _workbook_in(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    files.check_output(workbook := folder / "audit.xlsx")
    return workbook
