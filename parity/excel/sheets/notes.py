"""Notes: what each score means, the settings, the versions and the hash of the data."""

import platform
from collections.abc import Mapping
from dataclasses import asdict

import ironcalc
import numpy as np
import openpyxl
import pandas as pd

import parity
from parity.check.hashes import data_hash
from parity.evaluate.significance import DEFAULT_BENCHMARK
from parity.excel.cells import Sheet
from parity.excel.seal import FORMAT
from parity.excel.sheets.report import paragraphs
from parity.excel.subject import Subject, header_of, is_a_tally
from parity.excel.template import Template

_TERMS = {
    "Origin": "The last period whose observation a forecast may use.",
    "Target": "The period that a forecast is for.",
    "Step": "The number of periods from the origin to the target.",
    "Error": "The actual minus the forecast.",
    "Rows scored": "The rows that have an actual and every model's forecast.",
    "Naive forecast": "The last value observed at or before the origin.",
    "p-value": "How often luck alone would give a gap this large between equally good forecasts.",
    "Tie tolerance": "A change smaller than this share of the values is rounding, and no change.",
}
_SETTINGS = {
    "steps": "Steps ahead",
    "window": "Training window",
    "step": "Periods between origins",
    "gap": "Gap before the origin",
    "holdout": "Periods held out",
}
_BETTER = {
    "lower": "Lower is better.",
    "higher": "Higher is better.",
    "zero": "Nearer 0 is better.",
}


def notes_sheet(subject: Subject, template: Template) -> Sheet:
    captions = template.captions["notes"]
    sheet = Sheet("Notes", widths={"A": 28, "B": 120})
    sheet.heading(captions["title"], captions["note"])
    scores = {
        header_of(each): (each.description or "Defined by the user.")
        + f" {_BETTER[each.better]}" * (not is_a_tally(each))
        for each in subject.all_metrics
    }
    sections = {
        "Scores": scores,
        "Terms": _TERMS,
        "Models": {name: repr(model) for name, model in subject.models.items()},
        "Settings": _settings(subject),
        "Provenance": _provenance(subject) | {"Seal": captions["seal"]},
    }
    row = 4
    for title, entries in sections.items():
        if entries:
            row = _section(sheet, row, title, entries) + 1
    return sheet


def _section(sheet: Sheet, row: int, title: str, entries: Mapping[str, str]) -> int:
    sheet.put(f"A{row}", title, "header text", until="B")
    for offset, name in enumerate(entries, 1):
        sheet.put(f"A{row + offset}", name, "paragraph text")
    return paragraphs(sheet, row + 1, entries.values(), "B", "B")


def _settings(subject: Subject) -> dict[str, str]:
    split = asdict(subject.board.split) if subject.board.split else {}
    if split:
        split |= {
            "steps": ", ".join(map(str, split["steps"])),
            "window": split["window"] or "expanding",
        }
    split["seasonal period"] = ", ".join(map(str, np.unique(subject.panel.periods)))
    split["benchmark"] = subject.benchmark or DEFAULT_BENCHMARK
    return {
        _SETTINGS.get(name, name.replace("_", " ").capitalize()): str(value)
        for name, value in split.items()
        if value is not None
    }


def _provenance(subject: Subject) -> dict[str, str]:
    libraries = (parity, np, pd, openpyxl, ironcalc)
    versions = ", ".join(f"{each.__name__} {each.__version__}" for each in libraries)
    return {
        "Data": f"{len(subject.panel.values):,} observations of {len(subject.panel):,} series",
        "SHA-256 of the data": data_hash(subject.panel),
        "Versions": f"Python {platform.python_version()}, {versions}",
        "Platform": f"{platform.system()} {platform.machine()}",
        "Workbook format": str(FORMAT),
    }
