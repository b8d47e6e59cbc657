"""How much data is accepted. Each limit lies far above real use, and is checked before the work."""

from parity.errors import InputError

MAX_ROWS = 200_000_000
MAX_SERIES = 2_000_000
MAX_COLUMNS = 200_000
MAX_FILE_BYTES = 8 * 2**30
MAX_UNPACKED_XLSX_BYTES = 2**30


def within_limit(what: str, count: int, limit: int, fix: str = "Split it into parts.") -> None:
    if count > limit:
        raise InputError(f"{what}: {count:,} is past the limit of {limit:,}. {fix}")
