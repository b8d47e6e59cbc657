"""R's forecast and nnet results in pure Python, proven against R and audited in Excel."""

# Names load on first use, so that `import parity` costs neither pandas nor numba.
import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__version__ = "0.1.0"
