from . import datasets as datasets
from . import metrics as metrics
from . import rcompat as rcompat
from .errors import InputError as InputError
from .errors import ParityError as ParityError
from .errors import ParityWarning as ParityWarning
from .errors import RUnavailableError as RUnavailableError
from .evaluate.ahead import forecast as forecast
from .evaluate.backtest import backtest as backtest
from .evaluate.result import Backtest as Backtest
from .metrics.costs import AsymmetricCost as AsymmetricCost
from .metrics.costs import Payoff as Payoff
from .metrics.costs import Trading as Trading
from .metrics.metric import Metric as Metric
from .metrics.plain import accuracy as accuracy
from .models.baselines import Drift as Drift
from .models.baselines import LinearTrend as LinearTrend
from .models.baselines import Mean as Mean
from .models.baselines import Naive as Naive
from .models.baselines import SeasonalNaive as SeasonalNaive
from .models.fit import Fit as Fit
from .stats.comparison import dm_test as dm_test
from .stats.comparison import pt_test as pt_test

__version__: str
