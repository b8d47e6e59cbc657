"""The verdict as formulas. It follows parity.evaluate.significance and parity.stats.comparison."""

from collections.abc import Sequence

import numpy as np

from parity.arrays import FloatArray
from parity.evaluate import significance as words
from parity.excel.cells import Table, first_that_holds, if_numbers, literal, phrase
from parity.excel.sheets.inputs import Inputs
from parity.excel.sheets.models import Models
from parity.excel.subject import Subject
from parity.excel.template import Template
from parity.metrics.expression import Setting, count, sign, total
from parity.metrics.terms import benchmark, benchmark_error, forecast, squared_error
from parity.stats.comparison import loss_differences

ALPHA = Setting("Significance level", 0.05)
TEST_TOLERANCE = 1e-6
NO_TEST = "no test"
_LOSS = (squared_error - benchmark_error**2).named("Loss difference")
_DIFFERS = abs(sign(forecast - benchmark)).named("Differs from the benchmark")
_NOISE = 1e-8  # of a loss difference, relative to the size of the data times that of an error


class Losses(Table):
    """A row for each unit of the test, and three columns a model."""

    def __init__(self, subject: Subject, models: Models, sample: words.Sample, template: Template):
        super().__init__(Table.new_sheet("Losses", template.captions["losses"]), sample.units.count)
        rows, units = subject.rows, np.arange(sample.units.count)
        firsts = np.searchsorted(sample.units.codes, units)
        if sample.across_series:
            self.labels("Series", subject.series_names[rows.series[firsts]])
        elif rows.origin_labels.isna().all():
            self.labels("Target", subject.period_names[rows.target[firsts]])
        else:
            self.labels("Origin", subject.origin_names[rows.fold[firsts]])
        lasts = np.append(firsts[1:], len(rows)) - 1
        self._span = {"first": firsts + self.first, "last": lasts + self.first}
        self._models, self._overlap = models, sample.overlap

    def add_differences(self, name: str) -> str:
        terms, pooled = self._models.terms[name], self._models.pooled
        formula = f'IFERROR(AVERAGE({terms.table.between(terms.letter(_LOSS))}),"")'
        if pooled:
            formula = f'IF({pooled[0].at(pooled[1], "first")}=1,{formula},"")'
        return self.formulas(f"{name}: loss difference", formula, "formula number", **self._span)

    def add_deviations(self, name: str, differences: str, mean: str) -> tuple[str, str]:
        """The centred differences, and beside each the sum of those whose forecasts overlap it."""
        formula = f"IF(ISNUMBER({differences}[r]),{differences}[r]-{mean},0)"
        centred = self.formulas(f"{name}: less its mean", formula)
        if self._overlap == 1:
            return self.whole(centred), ""
        earlier = self.column(f"{name}: sum of the {self._overlap - 1} before")
        reach = np.maximum(self.rows - self._overlap + 1, self.first)
        self.fill(earlier, "0", reach == self.rows)
        self.fill(
            earlier, f"SUM({centred}[reach]:{centred}[above])", reach < self.rows, reach=reach
        )
        return self.whole(centred), self.whole(earlier)


class Test(Table):
    """A row a model. `ratios` are the cells with each model's RelMAE, and `counts` its rows."""

    def __init__(
        self,
        subject: Subject,
        models: Models,
        inputs: Inputs,
        template: Template,
        ratios: Sequence[str],
        counts: Sequence[str],
    ) -> None:
        super().__init__(Table.new_sheet("Test", template.captions["test"]), len(ratios))
        self._subject, self._sample = subject, words.Sample.of(subject.rows)
        self.losses = Losses(subject, models, self._sample, template)
        self.labels("Model", subject.names)
        rounded = [if_numbers([each], f"ROUND({each},{words.RATIO_DECIMALS})") for each in ratios]
        self._ratio = self._by_model("RelMAE", rounded)
        same = [
            f"IF(AND({rows}>0,{terms.reduced(count(_DIFFERS), terms.overall)}={rows},"
            f"{terms.reduced(total(_DIFFERS), terms.overall)}=0),1,0)"
            for terms, rows in zip(models.terms.values(), counts, strict=True)
        ]
        self._same = self._by_model("Same as the benchmark", same, "formula count")
        self._add_moments()
        self._add_holm()
        self._add_words(inputs.cell(ALPHA))
        self.python = subject.board.verdict(subject.benchmark, alpha=ALPHA.value)
        self.is_comparable = not any(map(self._hangs_on_rounding, subject.names))
        if self.is_comparable:
            self._expect()

    def _by_model(self, header: str, formulas: Sequence[str], style: str = "formula number") -> str:
        letter = self.column(header, style)
        for index, formula in enumerate(formulas):
            self.compute(letter, index, formula)
        return letter

    def _add_moments(self) -> None:
        losses, sample, names = self.losses, self._sample, self._subject.names
        unit = "Series" if sample.across_series else "Origins"
        n = self.column(f"{unit} tested", "formula count")
        overlap = self.values("Overlap", [sample.overlap] * len(names), "label count", 10)
        mean, variance = self.column("Mean loss difference"), self.column("Its variance")
        widened = self.column("Variance with overlap")
        # Without origins, the overlap is unknown.
        is_possible = sample.across_series or self._subject.rows.h.all()
        for index, (name, row) in enumerate(zip(names, self.rows.tolist(), strict=True)):
            letter = losses.add_differences(name)
            own = losses.whole(letter)
            centred, earlier = losses.add_deviations(name, letter, self.cell(mean, index))
            self.compute(n, index, f"COUNT({own})")
            self.compute(mean, index, f'IF({n}{row}>0,AVERAGE({own}),"")')
            testable = (
                f"AND(ISNUMBER({self._ratio}{row}),{self._same}{row}=0,"
                f"{n}{row}>=MAX(2,{overlap}{row}),SIGN(MAX({own})-MIN({own}))>0)"
            )
            spread = f'IF({testable},SUMSQ({centred})/{n}{row},"")'
            self.compute(variance, index, spread if is_possible else '""')
            covariances = f"+2*SUMPRODUCT({centred},{earlier})/{n}{row}" if earlier else ""
            self.compute(
                widened, index, if_numbers([f"{variance}{row}"], f"{variance}{row}{covariances}")
            )
        self._add_pvalues(n, overlap, mean, variance, widened)

    def _add_pvalues(self, n: str, overlap: str, mean: str, variance: str, widened: str) -> None:
        n, is_positive = f"{n}[r]", f"SIGN({widened}[r])>0"
        used = if_numbers([f"{widened}[r]"], f"IF({is_positive},{overlap}[r],1)")
        h = self.formulas("Overlap used (1 if that is not positive)", used, "formula count") + "[r]"
        correction = f"MAX(0,{n}+1-2*{h}+{h}/{n}*({h}-1))"
        statistic = f"{mean}[r]*SQRT({correction}/IF({is_positive},{widened}[r],{variance}[r]))"
        self.statistic = self.formulas("DM statistic", f'IF(ISNUMBER({h}),{statistic},"{NO_TEST}")')
        tails = f"TDIST(ABS({self.statistic}[r]),{n}-1,2)"
        self.pvalue = self.formulas("p-value", f'IF(ISNUMBER({h}),{tails},"{NO_TEST}")')

    def _add_holm(self) -> None:
        """The steps of the adjustment have a table of their own, beneath."""
        self.sheet.put(f"A{self.last + 2}", "Holm's adjustment", "section text")
        holm, pvalues = Table(self.sheet, len(self.rows), self.last + 3), self.own(self.pvalue)
        holm.values("Rank", np.arange(len(self.rows)) + 1, "label count")
        holm.formulas("p-value", f'IF(A[r]<=COUNT({pvalues}),SMALL({pvalues},A[r]),"")')
        scaled = f"MIN(1,MAX(N(C[above]),B[r]*(COUNT({pvalues})-A[r]+1)))"
        holm.formulas("Adjusted", if_numbers(["B[r]"], scaled))
        found = f"INDEX({holm.own('C')},MATCH({self.pvalue}[r],{holm.own('B')},0))"
        formula = f'IF(ISNUMBER({self.pvalue}[r]),{found},"{NO_TEST}")'
        self.adjusted = self.formulas("Adjusted p-value", formula)

    def _add_words(self, alpha: str) -> None:
        ratio, statistic = f"{self._ratio}[r]", f"{self.statistic}[r]"

        def either(better: str, worse: str) -> str:
            return f"IF({ratio}<1,{literal(better)},{literal(worse)})"

        cases = [
            (f"{self._same}[r]=1", literal(words.SAME)),
            (f"NOT(ISNUMBER({ratio}))", literal(words.UNDEFINED)),
            (f"NOT(ISNUMBER({statistic}))", either(words.BETTER_UNTESTED, words.WORSE_UNTESTED)),
            (f"{self.adjusted}[r]>={alpha}", either(words.BETTER_BY_LUCK, words.WORSE_BY_LUCK)),
            (f"IF({ratio}<1,1,0)<>IF({statistic}<0,1,0)", literal(words.MIXED)),
        ]
        self.words = self.column("Verdict", "formula text", 42)
        self.fill(self.words, first_that_holds(cases, either(words.BEATS, words.LOSES)))
        beats = f"COUNTIF({self.own(self.words)},{literal(words.BEATS)})"
        in_the_running = f"OR({beats}=0,{self.words}[r]={literal(words.BEATS)})"
        self._contenders = self.formulas("RelMAE of contenders", f'IF({in_the_running},{ratio},"")')

    def headline(self) -> str:
        """The formula of the verdict's sentence."""
        contenders, name = self.whole(self._contenders), self._subject.benchmark
        named = name in self._subject.names
        parts = {
            "benchmark": self.cell("A", self._subject.names.index(name))
            if name and named
            else literal(name or words.DEFAULT_BENCHMARK),
            "best": f"INDEX({self.whole('A')},MATCH(MIN({contenders}),{contenders},0))",
            "margin": f'FIXED(100*(1-MIN({contenders})),1)&"%"',
        }
        beats = f"COUNTIF({self.whole(self.words)},{literal(words.BEATS)})>0"
        cases = [
            (f"COUNT({contenders})=0", phrase(words.NONE_COMPARABLE, **parts)),
            (f"MIN({contenders})>=1", phrase(words.NONE_BETTER, **parts)),
            (beats, phrase(words.ONE_BEATS, **parts)),
        ]
        return first_that_holds(cases, phrase(words.ONE_CLOSEST, **parts))

    def _hangs_on_rounding(self, name: str) -> bool:
        """Whether the variance that the test divides by is 0 but for rounding."""
        board, sample = self._subject.board, self._sample
        actual = np.where(board.scored_overall, board.rows.actual, np.nan)
        own, other = (actual - board.forecast_of(each) for each in (name, self._subject.benchmark))
        differences = sample.unit_means(loss_differences(own, other, 2))
        present = np.flatnonzero(~np.isnan(differences))
        if len(present) < 2 or not np.nanmax(np.abs(own - other)):
            return False
        # Covariances at every lag cancel the variance exactly.
        cancels = len(present) == sample.overlap == np.ptp(present) + 1
        noise = _NOISE * np.nanmax((np.abs(actual) + np.abs(own)) * (np.abs(own) + np.abs(other)))
        return cancels or bool(np.ptp(differences[present]) <= noise)

    def _expect(self) -> None:
        for column, letter in self.letters.items():
            self.sheet.expect(letter, self.rows, self.shown(column), self.allowed(column))
        self.sheet.expect(self.words, self.rows, self.python["verdict"].tolist())

    @property
    def letters(self) -> dict[str, str]:
        """The sheet's column for each of those in Python's verdict."""
        return {"DM": self.statistic, "p": self.pvalue, "p_adjusted": self.adjusted}

    def allowed(self, column: str) -> FloatArray:
        return TEST_TOLERANCE * np.fmax(1, self.python[column].abs().to_numpy())

    def shown(self, column: str) -> list[float | str]:
        """Python's figures, as the sheet shows them."""
        return [NO_TEST if each != each else each for each in self.python[column].tolist()]
