"""Draw docs/summary.png: the Summary of the demo's workbook, as LibreOffice prints it.

It needs `soffice` and `pdftoppm`.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageOps

PICTURE = Path(__file__).parent.parent / "docs" / "summary.png"
FOOTER = 0.12  # of the page's height


def main() -> None:
    with TemporaryDirectory() as folder:
        profile = f"-env:UserInstallation={Path(folder, 'profile').as_uri()}"
        for command in (
            [Path(sys.executable).with_name("parity"), "demo", "--out", folder],
            ["soffice", profile, "--headless", "--convert-to", "pdf", "audit.xlsx"],
            ["pdftoppm", "-png", "-r", "150", "-singlefile", "audit.pdf", "page"],
        ):
            subprocess.run(command, cwd=folder, check=True)
        page = Image.open(Path(folder, "page.png")).convert("RGB")
    page = page.crop((0, 0, page.width, round(page.height * (1 - FOOTER))))
    content = page.crop(ImageOps.invert(page).getbbox())
    ImageOps.expand(content, 24, "white").save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
