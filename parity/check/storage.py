"""A Report as JSON. Numbers keep every digit, and one that is not finite is a string."""

import json
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from parity.check.findings import VERDICTS, Difference, Finding

if TYPE_CHECKING:
    from parity.check.report import Report

FORMAT_VERSION = 1
_PARTS = ("title", "headline", "sides", "out_of_scope", "notes", "about", "scores")


def dumps(report: "Report") -> str:
    findings = [
        vars(each) | {"differences": [one._asdict() for one in each.differences]}
        for each in report.findings
    ]
    outcome = {"format": FORMAT_VERSION, "ok": report.ok, "verdict": report.verdict}
    content = outcome | {name: getattr(report, name) for name in _PARTS} | {"findings": findings}
    return json.dumps(_finite(content), indent=2, allow_nan=False)


def loads(text: str) -> dict[str, Any]:
    """The fields of a Report."""
    content = json.loads(text)
    if content["format"] != FORMAT_VERSION:
        raise ValueError(f"its format, {content['format']}, needs a later release of parity")
    return {
        "title": content["title"],
        "findings": [_finding(each) for each in content["findings"]],
        "sides": tuple(content["sides"]),
        "out_of_scope": content["out_of_scope"],
        "notes": content["notes"],
        "about": content["about"],
        "scores": {
            model: {name: float(value) for name, value in scores.items()}
            for model, scores in content["scores"].items()
        },
    }


def _finite(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _finite(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(each) for each in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _finding(fields: dict[str, Any]) -> Finding:
    if fields["verdict"] not in VERDICTS:
        raise ValueError(f"{fields['verdict']!r} is not a verdict")
    differences = [Difference(**_numbers(one, "gap", "absolute")) for one in fields["differences"]]
    return replace(Finding(**_numbers(fields, "r_spread")), differences=tuple(differences))


def _numbers(fields: dict[str, Any], *names: str) -> dict[str, Any]:
    return fields | {name: float(fields[name]) for name in names if fields[name] is not None}
