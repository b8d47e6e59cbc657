"""Styles and captions: the shipped ones, with a user's own laid over them."""

import os
import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from parity.errors import InputError

SHIPPED = files("parity.excel_templates")
TEMPLATE_FILES = ("styles.toml", "captions.toml")
_ANY_ROLE = {
    **dict.fromkeys(("colour", "fill", "rule", "divider", "align"), ""),
    **dict.fromkeys(("bold", "italic", "underline", "wrap"), False),
    "size": 0,
}
_COLOURS = ("colour", "fill", "rule", "divider", "actual", "grid", "models")


@dataclass(frozen=True)
class Template:
    styles: dict[str, Any]
    captions: dict[str, dict[str, str]]

    @staticmethod
    def load(folder: str | os.PathLike[str] | None = None) -> "Template":
        parts = [tomllib.loads((SHIPPED / name).read_text("utf-8")) for name in TEMPLATE_FILES]
        if folder is not None:
            paths = [Path(folder).expanduser() / name for name in TEMPLATE_FILES]
            if not any(path.is_file() for path in paths):
                raise InputError(
                    f"The template {folder} is not a folder with {' or '.join(TEMPLATE_FILES)}. "
                    "`parity templates DIR` makes one."
                )
            for part, path in zip(parts, paths, strict=True):
                if path.is_file():
                    _overlay(part, _read(path), path, ())
        return Template(*parts)


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}. It must be TOML, in UTF-8.") from error


def _overlay(shipped: dict[str, Any], own: dict[str, Any], path: Path, at: tuple[str, ...]) -> None:
    known = _ANY_ROLE if len(at) == 2 else shipped
    for key, value in own.items():
        place = f"{'.'.join((*at, key))} in {path}"
        if key not in known:
            raise InputError(f"{place} is not a setting. Choose from: {', '.join(known)}.")
        if need := _unmet_need(key, value, known[key]):
            raise InputError(f"{place} must be {need}, not {value!r}.")
        if isinstance(value, dict):
            _overlay(shipped[key], value, path, (*at, key))
        else:
            shipped[key] = value


def _unmet_need(key: str, value: Any, example: Any) -> str | None:
    if key == "size":
        return None if type(value) in (int, float) and 1 <= value <= 409 else "from 1 to 409"
    if type(value) is not type(example):
        kinds = {str: "text", bool: "true or false", list: "a list", dict: "a table"}
        return kinds[type(example)]
    if key == "align" and value not in ("left", "center", "right"):
        return "left, center or right"
    if key in _COLOURS:
        colours = value if isinstance(value, list) else [value]
        if not colours or not all(re.fullmatch("[0-9A-Fa-f]{6}", str(each)) for each in colours):
            return 'in the form "RRGGBB"'
    return None
