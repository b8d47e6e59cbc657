"""A metric on a sheet: a column for each of its terms, and a cell that reduces them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from parity.arrays import BoolArray, IntArray
from parity.excel.cells import Table, first_that_holds, if_numbers, literal
from parity.excel.formulas import holds, is_whole, printed
from parity.metrics.catalogue import NOTHING_SCORED, catalogue, rows_scored
from parity.metrics.expression import (
    Column,
    Constant,
    Expression,
    Operation,
    Previous,
    Reduction,
    Running,
    Setting,
    Term,
)
from parity.metrics.metric import Metric, has_a_value_per_row
from parity.metrics.scoring import NOT_A_NUMBER
from parity.metrics.terms import actual, error, forecast

INFINITE = '"infinite"'
_REDUCTIONS = {"mean": "AVERAGE", "sum": "SUM", "count": "COUNT", "max": "MAX"}
_GIVEN: dict[Expression, str] = {actual: "B", forecast: "C"}
_HEADERS = {"mean": "Mean", "sum": "Total", "count": "Count", "max": "Largest"}


def _own_parts(expression: Expression) -> Iterator[Expression]:
    """The parts that one cell works out or reads, each after its own parts."""
    if isinstance(expression, Operation):
        for operand in expression.operands:
            yield from _own_parts(operand)
    yield expression


def _divisions(expression: Expression) -> list[tuple[Expression, ...]]:
    """The quotients of one cell whose divisor may be 0."""
    return [
        part.operands
        for part in _own_parts(expression)
        if isinstance(part, Operation)
        and part.operator == "divide"
        and not isinstance(part.operands[1], Constant)
    ]


def _quotient_columns(expression: Expression) -> Iterator[Expression]:
    """The columns behind a score in which a division by 0 can leave the word "infinite"."""
    for part in expression.walk():
        is_column = isinstance(part, Term | Reduction) and has_a_value_per_row(*part.children())
        if is_column and _divisions(*part.children()):
            yield part.operand if isinstance(part, Reduction) else part


def _is_infinite(caveat: str) -> bool:
    return caveat.startswith("infinite")


def _may_fail(part: Expression) -> bool:
    return isinstance(part, Operation) and (
        part.operator == "sqrt" or (part.operator == "power" and part.operands[1] != Constant(2))
    )


def is_by_row(metric: Metric) -> bool:
    """Whether each row's terms are the same however rows are grouped, and can be summed if."""
    return isinstance(metric.definition, Expression) and not any(
        isinstance(part, Previous | Running)
        or (isinstance(part, Reduction) and part.kind == "max")
        or (isinstance(part, Reduction) and _reduces(part.operand))
        for whole in (metric.definition, *(caveat.when for caveat in metric.caveats))
        for part in whole.walk()
    )


def _reduces(expression: Expression) -> bool:
    return any(isinstance(part, Reduction) for part in expression.walk())


class Source(NamedTuple):
    """Where the values of a given column are: a cell, and the rows that it names."""

    header: str
    cell: str = ""
    references: Mapping[str, IntArray] = {}


@dataclass(frozen=True)
class Scope:
    """The rows of a reduction: a span, and pairs of a span of keys and the value that they need.

    `span` has {0} for a column's letter.
    """

    span: str
    conditions: tuple[tuple[str, str], ...] = ()

    @property
    def is_one_of_many(self) -> bool:
        """Whether its rows differ from one row of a table of scores to the next."""
        return "[" in self.span

    def reduced(self, kind: str, letter: str) -> str:
        if not self.conditions or kind == "max":
            return f"{_REDUCTIONS[kind]}({self.span.format(letter)})"
        if kind == "count":
            return self.counted(letter, '">-1E+307"')
        return f"{_REDUCTIONS[kind]}IFS({self.span.format(letter)},{self._tests()})"

    def counted(self, letter: str, criterion: str) -> str:
        if not self.conditions:
            return f"COUNTIF({self.span.format(letter)},{criterion})"
        return f"COUNTIFS({self.span.format(letter)},{criterion},{self._tests()})"

    def _tests(self) -> str:
        return ",".join(f"{keys},{value}" for keys, value in self.conditions)


class Terms:
    """A table with the actual in B and the forecast in C, which gains a column for each term.

    A row is scored where its error is a number. Other rows hold the empty text, which sums skip.
    """

    def __init__(
        self,
        table: Table,
        source: Callable[[str], Source],
        setting: Callable[[Setting], str],
        series_starts: BoolArray,
        previous: IntArray,
        scored: str = "",
        pooled: tuple[Table, str] | None = None,
    ) -> None:
        """`scored` is a cell that is 1 on common rows, `pooled` a column that is on pooled ones."""
        self.table = table
        self._source, self._setting, self._scored, self._pooled = source, setting, scored, pooled
        self._starts, self._previous = series_starts, previous
        self._letters: dict[Expression, str] = {}
        self._source_letters: dict[str, str] = {}
        conditions = ((pooled[0].whole(pooled[1]), "1"),) if pooled else ()
        self.overall = Scope(table.whole("{0}"), conditions)

    def letter(self, term: Expression) -> str:
        """The column of a term, which is written when it is first asked for."""
        if term not in self._letters:
            self._letters[term] = self._written(term, "Step in a score")
        return self._letters[term]

    def score(self, metric: Metric, scope: Scope, count: str) -> str:
        """A metric's formula, caveats first. `count` is the cell with the number of rows scored."""
        assert isinstance(metric.definition, Expression)

        def leaf(part: Expression) -> str:
            return count if part == rows_scored else self.reduced(part, scope)

        is_own = metric not in catalogue().values()  # a user's caveats may not cover every case
        caveats = (NOTHING_SCORED, *metric.caveats)
        quotients = dict.fromkeys(map(self.letter, _quotient_columns(metric.definition)))
        any_infinite = "+".join(scope.counted(letter, INFINITE) for letter in quotients) + ">0"
        # Counting the word spares a helper column. But each COUNTIF costs ironcalc a pass over the
        # whole sheet, which a table of many short spans cannot afford.
        counts_word = bool(quotients) and not scope.is_one_of_many
        cases = [
            (
                any_infinite if counts_word and _is_infinite(text) else holds(when, leaf),
                literal(text),
            )
            for when, text in caveats
        ]
        if quotients and not any(_is_infinite(caveat.text) for caveat in caveats) and is_own:
            cases.append((any_infinite, literal(NOT_A_NUMBER)))
        value = printed(metric.definition, leaf)
        if is_own:
            value = f"IFERROR({value},{literal(NOT_A_NUMBER)})"
        return first_that_holds(cases, value)

    def reduced(self, part: Expression, scope: Scope) -> str:
        if isinstance(part, Setting):
            return self._setting(part)
        assert isinstance(part, Reduction)
        letter = self.letter(part.operand)
        if part.kind == "max" and self._pooled:  # Excel 2016 has no MAXIFS
            flag = self._pooled[0].at(self._pooled[1])
            letter = self.table.formulas("On pooled rows", f'IF({flag}=1,{letter}[r],"")')
        return scope.reduced(part.kind, letter)

    def _written(self, term: Expression, header: str) -> str:
        match term:
            case Term(name, operand):
                return self._letters.get(operand) or self._written(operand, name)
            case Column(name):
                return self._given(term, name)
            case Previous(operand):
                earlier = f"{self.letter(operand)}[previous]"
                letter = self.table.column(header)
                rows = self._previous + self.table.first
                self.table.fill(letter, earlier, self._previous >= 0, previous=rows)
                return letter
            case Running(kind, operand):
                value, letter = f"N({self.letter(operand)}[r])", self.table.column(header)
                for before, where in (("0", self._starts), (f"{letter}[above]", ~self._starts)):
                    step = f"{before}+{value}" if kind == "sum" else f"MAX({before},{value})"
                    self.table.fill(letter, step.removeprefix("0+"), where)
                return letter
            case Reduction(kind, operand):
                overall = f'IFERROR({self.reduced(term, self.overall)},"")'
                letter = self.table.column(f"{_HEADERS[kind]} of {getattr(operand, 'name', 'it')}")
                self.table.compute(letter, 0, overall)
                rest = self.table.rows > self.table.first
                self.table.fill(letter, f"${letter}${self.table.first}", rest)
                return letter
        style = "formula count" if is_whole(term) else "formula number"
        return self.table.formulas(header, self._row_formula(term), style)

    def _given(self, column: Expression, name: str) -> str:
        """A given column, on scored rows alone."""
        is_own = column in _GIVEN
        source = Source(f"Scored {name}", f"{_GIVEN[column]}[r]") if is_own else self._source(name)
        if source.cell not in self._source_letters:
            needs = [f"{self.letter(error)}[r]", *[source.cell] * (not is_own)]
            formula = if_numbers(needs, source.cell)
            letter = self.table.formulas(
                source.header, formula, "formula number", **source.references
            )
            self._source_letters[source.cell] = letter
        return self._source_letters[source.cell]

    def _cell(self, part: Expression) -> str:
        if isinstance(part, Setting):
            return self._setting(part)
        return f"{_GIVEN.get(part) or self.letter(part)}[r]"

    def _row_formula(self, term: Expression) -> str:
        cases = [
            (
                holds(divisor.equals(0), self._cell),
                f'IF({holds(top.equals(0), self._cell)},"",{INFINITE})',
            )
            for top, divisor in _divisions(term)
        ]
        value = printed(term, self._cell)
        if any(map(_may_fail, _own_parts(term))):
            value = f'IFERROR({value},"")'
        value = first_that_holds(cases, value)
        if term == error.operand:
            value = f'IF({self._scored}=1,{value},"")' if self._scored else value
            return if_numbers(["B[r]", "C[r]"], value)
        read = [
            part
            for part in _own_parts(term)
            if not isinstance(part, Operation)
            and (has_a_value_per_row(part) or isinstance(part, Reduction))
        ]
        needed = [part for part in read if part not in _GIVEN]
        if len(needed) < len(read) and not any(map(_only_on_scored_rows, needed)):
            needed.append(error)
        return if_numbers(list(dict.fromkeys(map(self._cell, needed))), value)


def _only_on_scored_rows(term: Expression) -> bool:
    if isinstance(term, Previous | Running | Reduction):
        return False
    return isinstance(term, Column) or any(map(_only_on_scored_rows, term.children()))
