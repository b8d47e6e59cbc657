"""The files that a command reads, and the checks on those that it will write."""

import os
from argparse import Namespace
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import parity as pt
from parity.cli.notes import note
from parity.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from parity.data.files.options import FileOptions
    from parity.data.panel import Panel

_ENDINGS: Mapping[str, Sequence[str]] = {"excel": [".xlsx"], "report": [".json", ".xlsx"]}
_INPUTS = ("file", "history", "future", "other", "left", "right")


def file_options(arguments: Namespace) -> "FileOptions":
    from parity.data.files.options import FileOptions

    given = {name: getattr(arguments, name) for name in FileOptions.__dataclass_fields__}
    if arguments.sep in ("tab", r"\t"):
        given["sep"] = "\t"
    return FileOptions(**given)


def read_panel(arguments: Namespace, path: str | None = None, **columns: Any) -> "Panel":
    """The command's FILE, with the columns that its options name, or another `path`."""
    from parity.data.files import series
    from parity.data.files.source import source_name
    from parity.data.validate import as_panel

    if path is None:
        named = {name: vars(arguments).get(name) for name in ("id", "time", "value", "xreg")}
        path, columns = arguments.file, named | columns
    panel = series.read_panel(path, file_options(arguments), **{"gaps": arguments.gaps} | columns)
    if arguments.period is None and panel.labels.dtype.kind == "i":
        # R's write.csv drops a ts's calendar, and a seasonal model would quietly lose its season.
        note(f"note: {source_name(path)} has no dates, so its period is 1. --period sets another.")
    return as_panel(panel, period=arguments.period)


def read_table(arguments: Namespace, path: str) -> "pd.DataFrame":
    from parity.data.files import table

    return table.read_table(path, **asdict(file_options(arguments)))


def read_dated_table(arguments: Namespace, path: str, origin: str | None = None) -> "pd.DataFrame":
    from parity.data.files.reshape import with_date_columns
    from parity.data.files.table import naming

    frame = read_table(arguments, path)
    with naming(path):
        return with_date_columns(frame, file_options(arguments), arguments.time, origin)


def check_outputs(arguments: Namespace) -> None:
    """Refuse now what could not be written after the work, or would replace an input."""
    given = vars(arguments)
    inputs = [given[name] for name in _INPUTS if given.get(name)]
    if inputs.count("-") > 1:
        raise InputError("Only one file can come from standard input.")
    if given.get("template") is not None and given["excel"] is None:
        raise InputError("--template styles a workbook. Name that with --excel.")
    taken: dict[str, str] = {}
    for option in ("excel", "report", "plot"):
        if (path := given.get(option)) is None:
            continue
        check_output(path, inputs)
        if option == "plot":
            from parity.plots.canvas import picture_format

            picture_format(path)
        elif Path(path).suffix.lower() not in _ENDINGS[option]:
            raise InputError(f"--{option} {path} must end in {' or '.join(_ENDINGS[option])}.")
        if (other := taken.setdefault(os.path.realpath(path), option)) != option:
            raise InputError(f"--{other} and --{option} both name {path}. Give each its own file.")


def check_output(path: str | Path, inputs: Sequence[str] = ()) -> None:
    target = Path(os.path.realpath(Path(path).expanduser()))
    if any(_is_same_file(target, source) for source in inputs):
        raise InputError(f"{path} is an input, and would be overwritten. Choose another name.")
    if not target.parent.is_dir():
        problem = f"the folder {target.parent} does not exist"
    elif target.exists() and not target.is_file():
        problem = "it is not a file"
    elif not os.access(target.parent, os.W_OK) or (
        target.exists() and not os.access(target, os.W_OK)
    ):
        problem = "permission is denied"
    else:
        return
    raise InputError(f"Cannot write {path}: {problem}. Choose another place.")


def _is_same_file(target: Path, source: str) -> bool:
    try:
        read = os.fstat(0) if source == "-" else Path(source).expanduser().stat()
        return os.path.samestat(target.stat(), read)
    except OSError:
        return False


def save_plot(axes: Any, path: str) -> None:
    pt.plots.save(axes, path)
    note(f"Wrote {path}")
