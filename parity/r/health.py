"""Starting R once, to say which R it is and whether it can do the checks."""

from dataclasses import dataclass
from importlib.util import find_spec
from os import environ
from pathlib import Path

from parity.errors import RUnavailableError
from parity.r.errors import RError
from parity.r.locate import Runtime, locate
from parity.r.process import Worker
from parity.r.replies import Session
from parity.r.requests import Call, encode_request

REQUIRED_PACKAGES = ("forecast", "nnet")

_PROBE = Call(Path(__file__).with_name("probe.R"), "probe", (REQUIRED_PACKAGES,), timeout=120)


@dataclass(frozen=True)
class Status:
    """Which R is used, or what is missing and the command that fixes it. Print it."""

    runtime: Runtime | None = None
    session: Session | None = None
    problem: str | None = None

    @property
    def ok(self) -> bool:
        return self.problem is None

    def to_dict(self) -> dict[str, str | bool | None]:
        """The same facts under fixed keys; None stands for what is not known."""
        runtime, session = self.runtime, self.session
        versions = session.packages if session else {}
        return {
            "ok": self.ok,
            "origin": runtime.origin if runtime else None,
            "R": session.r_version if session else None,
            **{name: versions.get(name) for name in REQUIRED_PACKAGES},
            "rpy2": session.rpy2_version if session else None,
            "platform": session.platform if session else None,
            "r_home": str(runtime.r_home) if runtime and runtime.r_home else None,
            "python": str(runtime.python) if runtime else None,
            "problem": self.problem,
        }

    def __str__(self) -> str:
        facts = {key: fact for key, fact in self.to_dict().items() if key not in ("ok", "problem")}
        lines = [self.problem or "R is ready."]
        lines += [f"  {key:<9} {fact}" for key, fact in facts.items() if fact]
        if environ.get("R_HOME") and self.runtime and self.runtime.prefix and not find_spec("rpy2"):
            lines.append("R_HOME is set, but needs rpy2: `pip install 'forecast-parity[r]'`.")
        return "\n".join(lines)


def status() -> Status:
    """Find R and start it. What is wrong is reported, not raised."""
    try:
        return examine(locate())
    except RUnavailableError as error:
        return Status(problem=str(error))


def examine(runtime: Runtime) -> Status:
    try:
        with Worker(runtime) as worker:
            reply = worker.ask(encode_request(_PROBE), _PROBE.title, _PROBE.timeout)
    except (RUnavailableError, RError) as error:
        return Status(runtime, problem=str(error))
    return Status(runtime, reply.session, reply.error_text())
