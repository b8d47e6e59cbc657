from . import datasets as datasets
from . import rcompat as rcompat
from .errors import InputError as InputError
from .errors import ParityError as ParityError
from .errors import ParityWarning as ParityWarning
from .errors import RUnavailableError as RUnavailableError
from .models.fit import Fit as Fit

__version__: str
