"""What all models share: frozen options, one batch method, and `fit`."""

import inspect
import warnings
from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np

from parity.arrays import FloatArray, IntArray
from parity.data.panel import Panel
from parity.data.validate import as_panel
from parity.data.windows import Windows
from parity.errors import InputError, ParityWarning
from parity.models.batch import Estimates
from parity.models.fit import Fit
from parity.parallel import interruptibly

QUICK_SECONDS = 0.005  # far below a wait, since a hard fit can take a hundred times its estimate


class Model(ABC):
    """Options with no data. A family is a `@dataclass(frozen=True, repr=False)` subclass."""

    r_family: ClassVar[str | None] = None  # its entry in reference_r/models, if R has one
    takes_xreg: ClassVar[bool] = False
    default_level: ClassVar[tuple[float, ...]] = (80, 95)

    _given: dict[str, Any]

    def __new__(cls, *positional: Any, **named: Any) -> Self:
        known = _option_names(cls)
        for name in named:
            if name not in known:
                raise InputError(
                    f"{cls.__name__} has no option {name!r}. "
                    f"Its options are: {', '.join(known) or 'none'}."
                )
        model = super().__new__(cls)
        object.__setattr__(model, "_given", dict(zip(known, positional, strict=False)) | named)
        return model

    def given_options(self) -> dict[str, Any]:
        """The options that the user set. Only these go to R, so that a wrong default shows."""
        return dict(self._given)

    def with_options(self, **changes: Any) -> Self:
        return type(self)(**self._given | changes)

    def __repr__(self) -> str:
        options = ", ".join(f"{name}={value!r}" for name, value in self._given.items())
        return f"{type(self).__name__}({options})"

    @abstractmethod
    def estimate(self, panel: Panel, windows: Windows) -> Estimates:
        """Fit every window. One that cannot be fitted goes into `failures`, and does not raise."""

    def run_estimate(self, panel: Panel, windows: Windows) -> Estimates:
        """`estimate`, such that Ctrl-C gets through even the one long fit of a compiled model."""
        in_one_kernel = self.r_family is not None and not self.needs_whole_series(False)
        if in_one_kernel and len(panel.values) * self.seconds_per_observation() > QUICK_SECONDS:
            return interruptibly(lambda: self.estimate(panel, windows))
        return self.estimate(panel, windows)

    def restore(self, panel: Panel, params: Mapping[str, float]) -> Estimates:
        """Estimates of one row that hold these parameters, for a one-series panel."""
        raise InputError(f"{type(self).__name__} cannot be loaded from parameters. Use fit().")

    def for_steps(self, steps: IntArray) -> Self:
        """The model to run when these steps will be forecast."""
        return self

    def seconds_per_observation(self) -> float:
        """Roughly what a fit costs. It sizes parallel tasks, and changes no result."""
        return 1e-5

    def seconds(self, windows: Windows) -> FloatArray:
        """Roughly what each window costs."""
        return windows.lengths.astype(np.float64) * self.seconds_per_observation()

    def needs_whole_series(self, with_intervals: bool) -> bool:
        """Whether a series' windows must share a batch, as when one random stream feeds them."""
        return False

    def fit(
        self, y: Any, period: int | None = None, *, xreg: Any = None, gaps: str = "error"
    ) -> Fit:
        """Fit one series. The period comes from its index unless it is given."""
        panel = self._one_series(y, period, xreg, gaps)
        return self._as_fit(panel, self.run_estimate(panel, Windows.whole(panel)))

    def load(
        self,
        params: Mapping[str, float],
        y: Any,
        period: int | None = None,
        *,
        xreg: Any = None,
        gaps: str = "error",
    ) -> Fit:
        """Apply parameters that were estimated elsewhere, such as R's `coef(fit)`, to `y`."""
        panel = self._one_series(y, period, xreg, gaps)
        return self._as_fit(panel, self.restore(panel, dict(params)), loaded=True)

    def _one_series(self, y: Any, period: int | None, xreg: Any, gaps: str) -> Panel:
        if xreg is not None and not self.takes_xreg:
            raise InputError(f"{type(self).__name__} takes no regressors. Use ARIMA or NNetAR.")
        panel = as_panel(y, period=period, xreg=xreg, gaps=gaps)
        if len(panel) != 1:
            raise InputError(f"fit takes one series, not {len(panel)}. Use forecast(y, models, h).")
        return panel

    def _as_fit(self, panel: Panel, estimates: Estimates, loaded: bool = False) -> Fit:
        if estimates.failures:
            raise InputError(estimates.failures[0].message)
        if estimates.notes:
            warnings.warn(estimates.notes[0], ParityWarning, stacklevel=3)
        return Fit(self, panel, estimates, loaded=loaded)


@cache
def _option_names(family: type) -> tuple[str, ...]:
    if family.__init__ is object.__init__:  # type: ignore[misc]
        return ()
    return tuple(inspect.signature(family.__init__).parameters)[1:]  # type: ignore[misc]
