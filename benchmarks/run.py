"""Every speed and memory benchmark but M3's, as Markdown tables. It needs Linux, R, and quiet."""

import runpy
import sys
from pathlib import Path

import commands
import harness
import library
import scale

if __name__ == "__main__":
    options = harness.peer_option(__doc__)
    for part in (library, commands, scale):
        part.main(options)
    sys.argv[1:] = []
    for script in ("workbook.py", "r_calls.py"):
        print(flush=True)
        runpy.run_path(str(Path(__file__).with_name(script)), run_name="__main__")
