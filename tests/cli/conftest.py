import io
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pytest

import parity as pt
from parity.cli.main import main


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def table(self):
        assert self.code == 0, self.err
        return pd.read_csv(io.BytesIO(self.out.encode()), engine="pyarrow")


@pytest.fixture
def y():
    return pt.datasets.nonfarm_payrolls()[-48:]


@pytest.fixture
def folder(tmp_path, monkeypatch, y):
    """The working folder, holding one series, two series, and a series with a regressor."""
    monkeypatch.chdir(tmp_path)
    y.to_csv("y.csv")
    pd.DataFrame({"north": y, "south": y[6:] / 7}).to_csv("two.csv")
    price = pd.Series(range(51), pd.period_range(y.index[0], periods=51), name="price") % 5
    pd.concat([y, price[:48]], axis=1).to_csv("priced.csv")
    price[::-1].to_csv("future.csv")
    return Path(tmp_path)


@pytest.fixture
def parity(folder, capsys, monkeypatch):
    """Runs a command in this process: the words of the first argument, then the others whole."""
    monkeypatch.setenv("PARITY_DEBUG", "1")

    def run(words, *others):
        return Outcome(main([*words.split(), *others]), *capsys.readouterr())

    return run
