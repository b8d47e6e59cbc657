"""Audit workbooks of live formulas: writing them, and verifying one that has come back."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
