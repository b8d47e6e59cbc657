"""A Report as text and as HTML."""

from dataclasses import replace
from html import escape
from itertools import groupby
from typing import TYPE_CHECKING

from parity.check.findings import (
    DIFFERENT,
    IDENTICAL,
    NOT_CHECKED,
    WITHIN_TOLERANCE,
    Difference,
    Finding,
    pooled,
)

if TYPE_CHECKING:
    from parity.check.report import Report

FOLD_FROM = 4  # this many agreeing quantities of one stage and model print as one line
ROWS_SHOWN = 60
QUANTITIES_EXPLAINED = 8
ELEMENTS_SHOWN = 3
_HEADER = ("stage", "model", "quantity", "verdict", "agree", "worst gap", "tolerance")
_COLOURS = {
    IDENTICAL: "#1a7f37",
    WITHIN_TOLERANCE: "#1a7f37",
    NOT_CHECKED: "#9a6700",
    DIFFERENT: "#cf222e",
}


def just_enough_digits(left: float | str, right: float | str) -> tuple[str, str]:
    """Two values with the fewest digits that tell them apart, and no fewer than four."""
    if isinstance(left, str) or isinstance(right, str):
        return str(left), str(right)
    for digits in range(4, 17):
        first, second = (repr(float(f"{each:.{digits}g}")) for each in (left, right))
        # Rounding 123456.7 to four digits would print zeros that it does not have.
        if first != second and not any(10**digits <= abs(each) < 1e16 for each in (left, right)):
            return first.removesuffix(".0"), second.removesuffix(".0")
    return repr(left), repr(right)


def headline(report: "Report") -> str:
    left, right = report.sides
    values = sum(each.compared for each in report.findings)
    if (first := report.first_difference) is not None:
        return f"Different: {left} and {right} first differ in {_name(first)}."
    if report.verdict == IDENTICAL:
        return f"Identical: {left} and {right} agree to the last bit ({_count(values, 'value')})."
    if report.verdict == WITHIN_TOLERANCE:
        return f"Within tolerance: {left} and {right} agree ({_count(values, 'value')})."
    reason = next((each.note for each in report.findings if each.verdict == NOT_CHECKED), "")
    if values:
        return f"Not checked in full, though what was checked agrees. {reason}".strip()
    return f"Not checked. {reason or 'There was nothing to compare.'}"


def as_text(report: "Report") -> str:
    rows = _table(report)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    blocks = [[report.title, report.headline], table, _explanations(report), _footer(report)]
    return "\n\n".join("\n".join(lines) for lines in blocks if lines)


def as_html(report: "Report") -> str:
    def cell(text: str, tag: str) -> str:
        colour = f";color:{_COLOURS[text]}" if text in _COLOURS else ""
        return f'<{tag} style="text-align:left{colour}">{escape(text)}</{tag}>'

    table = "".join(
        f"<tr>{''.join(cell(text, 'td' if number else 'th') for text in row)}</tr>"
        for number, row in enumerate(_table(report))
    )
    details = escape("\n".join([*_explanations(report), *_footer(report)]))
    outcome = f'<b style="color:{_COLOURS[report.verdict]}">{escape(report.headline)}</b>'
    return (
        f"<p>{escape(report.title)}<br>{outcome}</p><table>{table}</table>"
        f'<pre style="white-space:pre-wrap">{details}</pre>'
    )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _name(finding: Finding) -> str:
    """Such as "forecasts (ets: lo80)"."""
    quantity = "" if finding.quantity == finding.stage else finding.quantity
    detail = ": ".join(filter(None, [finding.model, quantity]))
    return f"{finding.stage} ({detail})" if finding.stage and detail else finding.stage or detail


def _table(report: "Report") -> list[tuple[str, ...]]:
    """The header and rows, without the columns that are empty."""
    findings = _folded(report)
    rows = [_cells(each) for each in findings[:ROWS_SHOWN]]
    if hidden := len(findings[ROWS_SHOWN:]):
        rows.append(("", "", f"and {hidden:,} more in report.table", "", "", "", ""))
    used = [column for column in zip(_HEADER, *rows, strict=True) if any(column[1:])]
    return list(zip(*used, strict=True))


def _folded(report: "Report") -> list[Finding]:
    shown = []
    for _, members in groupby(report.findings, lambda each: (each.stage, each.model)):
        group = list(members)
        agreeing = [each for each in group if each.verdict in (IDENTICAL, WITHIN_TOLERANCE)]
        if len(agreeing) >= FOLD_FROM:
            group = [each for each in group if each.verdict in (DIFFERENT, NOT_CHECKED)]
            name = f"{len(agreeing):,} {'other ' * bool(group)}quantities"
            group.append(replace(pooled(agreeing), quantity=name))
        shown += group
    return shown


def _cells(finding: Finding) -> tuple[str, ...]:
    agree = f"{finding.compared - finding.different:,} of {finding.compared:,}"
    measured = finding.differences and finding.differences[0].absolute is not None
    return (
        finding.stage,
        finding.model,
        finding.quantity,
        finding.verdict,
        agree if finding.compared else "",
        f"{finding.gap:.1e}" if measured else "",
        "" if finding.tolerance is None else f"{finding.tolerance or 'every bit':}",
    )


def _explanations(report: "Report") -> list[str]:
    differing = [each for each in report.findings if each.verdict == DIFFERENT]
    lines = []
    for finding in differing[:QUANTITIES_EXPLAINED]:
        lines.append(f"{_name(finding)}: {finding.different:,} of {finding.compared:,} differ.")
        lines += [f"  {_element(each, report)}" for each in finding.differences[:ELEMENTS_SHOWN]]
        if finding.r_spread is not None:
            lines.append(f"  {_spread(finding.r_spread)}")
        if finding.note:
            lines.append(f"  {finding.note}")
    if hidden := len(differing[QUANTITIES_EXPLAINED:]):
        lines.append(f"{hidden:,} more are in report.differences.")
    reasons = dict.fromkeys(each.note for each in report.findings if each.verdict == NOT_CHECKED)
    return lines + [f"Not checked: {each}" for each in reasons if each not in report.headline]


def _element(difference: Difference, report: "Report") -> str:
    left, right = just_enough_digits(difference.left, difference.right)
    text = f"{report.sides[0]} {left}, {report.sides[1]} {right}"
    if difference.absolute is not None and difference.ulps is not None:
        ulps = (
            _count(difference.ulps, "ULP")
            if difference.ulps < 1e6
            else f"{difference.ulps:.1e} ULPs"
        )
        text += f" (absolute {difference.absolute:.2g}, relative {difference.gap:.2g}, {ulps})"
    return f"{difference.where}: {text}" if difference.where else text


def _spread(spread: float) -> str:
    moves = "changes too" if spread == float("inf") else f"moves by {spread:.2g} (relative)"
    return f"With the data nudged by a last bit, R itself {moves if spread else 'stays the same'}."


def _footer(report: "Report") -> list[str]:
    facts = [
        f"{name.replace('_', ' ')} {value[:16] if name.endswith('_hash') else value}"
        for name, value in report.about.items()
        if isinstance(value, str) and name not in ("backtest_hash", "fit_hash")
    ]
    out_of_scope = [f"Out of scope: {each}" for each in report.out_of_scope]
    return [*out_of_scope, *report.notes, *filter(None, [", ".join(facts)])]
