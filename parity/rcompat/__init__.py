"""R's building blocks with R's exact results, for porting a script line by line."""

# Names load on first use, so that only `nnet` costs numba.
import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
