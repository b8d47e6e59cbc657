"""Reading workbooks as their users do: with openpyxl, and through LibreOffice."""

import subprocess
from pathlib import Path

import numpy as np
import openpyxl
import pytest

# LibreOffice trusts stored results unless its profile says otherwise.
_ALWAYS_RECALCULATE = """<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode" oor:op="fuse"><value>0</value></prop></item></oor:items>"""


def recalculated(paths, folder: Path) -> list[Path]:
    """Copies that LibreOffice has recalculated in full and saved again."""
    (folder / "profile/user").mkdir(parents=True, exist_ok=True)
    (folder / "profile/user/registrymodifications.xcu").write_text(_ALWAYS_RECALCULATE)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", folder, *paths]
    subprocess.run(command, check=True, capture_output=True, timeout=600)
    return [folder / Path(path).name for path in paths]


def results(path):
    return openpyxl.load_workbook(path, data_only=True)


def table(sheet, corner="Model"):
    """The rows under the first header row that starts with `corner`, up to an empty row."""
    rows = sheet.iter_rows(values_only=True)
    header = next(row for row in rows if row[0] == corner)
    found = []
    for row in rows:
        if all(value is None for value in row):
            break
        found.append({name: value for name, value in zip(header, row, strict=True) if name})
    return found


def column(sheet, header):
    return [row[header] for row in table(sheet, sheet["A4"].value)]


def check_line(book, label):
    return next(row[1] for row in book["Summary"].iter_rows(values_only=True) if row[0] == label)


def edited(path, target, changes):
    """A copy with some cells changed, and with no stored results."""
    book = openpyxl.load_workbook(path)
    for address, value in changes.items():
        sheet, cell = address.split("!")
        book[sheet][cell] = value
    book.save(target)
    return target


def assert_scores(rows, expected, size=1.0):
    """Rows of a score table against those of `accuracy`, reasons included."""
    assert len(rows) == len(expected)
    for row, (label, scores) in zip(rows, expected.iterrows(), strict=True):
        for name in expected.columns.drop("n"):
            words = name.replace("_", " ")
            found = row[words.capitalize() if words.islower() else words]
            if np.isfinite(scores[name]):
                unit = size if name in ("ME", "MAE", "RMSE") else 1.0
                assert found == pytest.approx(scores[name], rel=1e-10, abs=1e-10 * unit), (
                    label,
                    name,
                )
            else:
                assert found == expected.attrs["reasons"][label, name]
        assert row.get("Rows scored", scores["n"]) == scores["n"]


def assert_verdict(book, verdict):
    assert book["Summary"]["A4"].value == verdict.attrs["notes"][0]
    for row, (_, python) in zip(table(book["Test"]), verdict.iterrows(), strict=True):
        assert row["Verdict"] == python["verdict"]
        for header, name, tolerance in [
            ("DM statistic", "DM", 1e-10),
            ("p-value", "p", 1e-6),
            ("Adjusted p-value", "p_adjusted", 1e-6),
        ]:
            wanted = pytest.approx(python[name], rel=tolerance, abs=1e-12)
            assert row[header] == ("no test" if np.isnan(python[name]) else wanted)
