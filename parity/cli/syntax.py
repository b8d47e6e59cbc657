"""A call written as in R, such as `arima(c(1,1,1), lambda=0)`. Parsed, never evaluated."""

import re
from typing import Any, NamedTuple

from parity.errors import InputError

MAX_LENGTH = 10_000
_MAX_DEPTH = 8
_MAX_RANGE = 1000
_TOKEN = re.compile(
    r"""\s*(?:(?P<number>[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)L?(?![\w.])
    |(?P<text>"[^"]*"|'[^']*')
    |(?:\w+::)?(?P<word>[^\W\d][\w.-]*)
    |(?P<mark>\S))""",
    re.VERBOSE,
)
_CONSTANTS: dict[str, Any] = {
    **dict.fromkeys(["TRUE", "T", "True", "true"], True),
    **dict.fromkeys(["FALSE", "F", "False", "false"], False),
    **dict.fromkeys(["NULL", "NA", "None"], None),
}
_CLOSING = {"(": ")", "[": "]"}


class Call(NamedTuple):
    label: str | None  # the `mine` of `mine=ets(AAN)`
    name: str
    positional: list[Any]
    named: dict[str, Any]  # under Python's names: `opt.crit` is `opt_crit`


def parse_call(spec: str) -> Call:
    """A bare word is text; `c(..)`, `(..)`, `[..]` and `1:3` are tuples; `list(a=1)` a dict."""
    if len(spec) > MAX_LENGTH:
        raise InputError(f"A SPEC of {len(spec):,} characters is past the limit of {MAX_LENGTH:,}.")
    return _Parser(spec).call()


class _Parser:
    def __init__(self, spec: str) -> None:
        self.spec = spec
        self.tokens = [
            (str(match.lastgroup), match[str(match.lastgroup)]) for match in _TOKEN.finditer(spec)
        ]

    def call(self) -> Call:
        label = self._key()
        name = self._take("a name", "word")
        positional, named = self._arguments(")", 1) if self._skip("(") else ([], {})
        if self.tokens:
            raise self._expected("the end")
        return Call(label, name, positional, named)

    def _arguments(self, closing: str, depth: int) -> tuple[list[Any], dict[str, Any]]:
        if depth > _MAX_DEPTH:
            raise self._expected("fewer brackets")
        positional: list[Any] = []
        named: dict[str, Any] = {}
        while not self._skip(closing):
            if (key := self._key()) is None:
                positional.append(self._value(depth))
            elif (key := key.replace(".", "_").replace("-", "_")) in named:
                raise InputError(f"{self.spec!r} sets {key} twice. Keep one.")
            else:
                named[key] = self._value(depth)
            if self._next() != ("mark", closing) and not self._skip(","):
                raise self._expected(f'"," or "{closing}"')
        return positional, named

    def _key(self) -> str | None:
        if self._next()[0] not in ("word", "text") or self._next(1) != ("mark", "="):
            return None
        (kind, key), _, *self.tokens = self.tokens
        return key[1:-1] if kind == "text" else key

    def _value(self, depth: int) -> Any:
        kind, token = self._next()
        if kind == "word" and token in ("c", "list") and self._next(1) == ("mark", "("):
            self.tokens.pop(0)
            kind, token = self._next()
        if kind == "mark" and token in _CLOSING:
            self.tokens.pop(0)
            positional, named = self._arguments(_CLOSING[token], depth + 1)
            if positional and named:
                raise InputError(f"{self.spec!r} names some items of a list. Name all, or none.")
            return named or tuple(positional)
        if kind == "number":
            return self._number_or_range()
        token = self._take("a value", "word", "text")
        return token[1:-1] if kind == "text" else _CONSTANTS.get(token, token)

    def _number_or_range(self) -> Any:
        first = _number(self._take("a number", "number"))
        if not self._skip(":"):
            return first
        last = _number(self._take("a number", "number"))
        if not (
            isinstance(first, int) and isinstance(last, int) and 0 <= last - first < _MAX_RANGE
        ):
            raise InputError(f"{self.spec!r} has the range {first}:{last}. Give one such as 1:3.")
        return tuple(range(first, last + 1))

    def _next(self, ahead: int = 0) -> tuple[str, str]:
        return self.tokens[ahead] if ahead < len(self.tokens) else ("end", "")

    def _skip(self, mark: str) -> bool:
        if found := self._next() == ("mark", mark):
            self.tokens.pop(0)
        return found

    def _take(self, wanted: str, *kinds: str) -> str:
        if self._next()[0] not in kinds:
            raise self._expected(wanted)
        return self.tokens.pop(0)[1]

    def _expected(self, wanted: str) -> InputError:
        found = f'"{self.tokens[0][1]}"' if self.tokens else "the end"
        return InputError(
            f"Cannot read {self.spec!r}: expected {wanted}, but found {found}. "
            'Write it as in "ets(AAN, damped=TRUE)".'
        )


def _number(text: str) -> int | float:
    return int(text) if re.fullmatch(r"[-+]?\d{1,18}", text) else float(text)
