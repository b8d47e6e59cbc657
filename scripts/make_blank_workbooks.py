"""Generate the two blank workbooks in excel_templates/ again. A test says when that is due."""

from pathlib import Path

from parity.excel.blanks import write_blanks

if __name__ == "__main__":
    for path in write_blanks(Path(__file__).parent.parent / "excel_templates"):
        print(path)
