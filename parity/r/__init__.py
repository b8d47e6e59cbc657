"""Live R: finding or installing it, calling scripts in a worker process, and recorded answers."""

# Names load on first use, so that `available()` costs neither NumPy nor pandas.
import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
