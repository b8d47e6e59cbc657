from . import datasets as datasets
from . import rcompat as rcompat
from .errors import InputError as InputError
from .errors import ParityError as ParityError
from .errors import ParityWarning as ParityWarning
from .errors import RUnavailableError as RUnavailableError
from .models.baselines import Drift as Drift
from .models.baselines import LinearTrend as LinearTrend
from .models.baselines import Mean as Mean
from .models.baselines import Naive as Naive
from .models.baselines import SeasonalNaive as SeasonalNaive
from .models.fit import Fit as Fit

__version__: str
