"""The shell examples and SPECs of docs/commands.md work as written."""

import io
import re
import shlex
import sys
from pathlib import Path

import pytest

from parity.cli.main import COMMANDS, build_parser
from parity.cli.specs import costs_from, models_from

PAGE = (Path(__file__).parents[2] / "docs" / "commands.md").read_text(encoding="utf-8")
LINES = "".join(re.findall(r"^```sh\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)).splitlines()


def run_line(line, parity, monkeypatch):
    """As a shell would, but in this process, which has the kernels loaded."""
    program, *words = shlex.split(line, comments=True)
    redirect, file = words[-2:] if words[-2:-1] in (["<"], [">"]) else (None, None)
    words = words[:-2] if redirect else words
    if redirect == "<":
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path(file).read_bytes())))
    if program == "python":
        return exec(words[1], {})
    code, out, err = parity("", *words) if program == "parity" else (0, words[0] + "\n", "")
    assert code == 0, f"{line}\n{out}\n{err}"
    return Path(file).write_text(out, encoding="utf-8") if redirect == ">" else None


@pytest.mark.parametrize("with_r", [False, pytest.param(True, marks=pytest.mark.live_r)])
def test_the_examples_run(parity, monkeypatch, with_r):
    for line in LINES:
        if not line.startswith("parity") or ("# needs R" in line) == with_r:
            run_line(line, parity, monkeypatch)


def test_the_specs_parse():
    models, costs = re.findall(r"^\| (?:`--cost` )?SPEC .*?\n\n", PAGE, re.MULTILINE | re.DOTALL)
    for table, build in ((models, models_from), (costs, costs_from)):
        first_cells = "".join(row.split("|")[1] for row in table.strip().splitlines()[2:])
        specs = re.findall(r"`(.+?)`", first_cells)
        assert len(build(specs)) == len(specs) > 0


def test_every_option_on_the_page_exists(capsys):
    for command in COMMANDS:
        with pytest.raises(SystemExit):
            build_parser(command).parse_args([command, "--help"])
    option = re.compile(r"(?<![\w-])--[a-z][a-z-]+")
    assert set(option.findall(PAGE)) <= set(option.findall(capsys.readouterr().out))
