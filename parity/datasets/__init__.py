"""Three small public series. All are works of the US government, in the public domain."""

from importlib.resources import files

import pandas as pd

__all__ = ["nonfarm_payrolls", "treasury_spread", "us_inflation"]


def treasury_spread() -> "pd.Series[float]":
    """The 10-year less the 1-year US Treasury yield, in points, monthly from 1953-04 to 1999-09.

    Source: the Federal Reserve's constant-maturity yields, as in `tcm` of R's tseries package.
    The difference is not rounded, since a network's result depends on its last bit.
    """
    yields = _read("treasury_yields.csv", "M")
    return (yields["tcm10y"] - yields["tcm1y"]).rename("spread")


def nonfarm_payrolls() -> "pd.Series[float]":
    """US nonfarm payrolls, in thousands, not seasonally adjusted, monthly from 1939-01 to 2019-09.

    Source: the Bureau of Labor Statistics, series PAYNSA, as in `us_employment` of R's fpp3.
    """
    return _read("nonfarm_payrolls.csv", "M")["payrolls"]


def us_inflation() -> "pd.Series[float]":
    """US consumer price inflation, in percent a year, quarterly from 1959Q1 to 2009Q3.

    Source: the Bureau of Labor Statistics, as `infl` in statsmodels' macrodata.
    """
    return _read("us_inflation.csv", "Q")["infl"]


def _read(name: str, frequency: str) -> pd.DataFrame:
    with (files(__name__) / name).open("rb") as file:
        # Python's own parser reads every bit; that of some pandas versions does not.
        table = pd.read_csv(file, index_col=0, dtype=str).map(float)
    index = pd.period_range(table.index[0], periods=len(table), freq=frequency)
    return table.set_axis(index.rename(table.index.name))
