"""The decorators that compile kernels, and their cache in the user's cache folder."""

import hashlib
import logging
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import caching, codegen, compiler, serialize
from numba.core.runtime import rtsys

from parity.atomic import replacing
from parity.errors import InputError

Function = TypeVar("Function", bound=Callable[..., Any])

_KERNELS = Path(__file__).parent
_KERNEL_IMPORT = re.compile(r"^from parity\.kernels\.([\w.]+) import", re.MULTILINE)
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

log = logging.getLogger("parity.compile")


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    compiled = numba.njit(**_OPTIONS)(function)
    if not numba.config.DISABLE_JIT:
        compiled._cache = _KernelCache(function)
    return cast(Function, compiled)


def step(function: Function) -> Function:
    """Compile a function that only kernels call. It is cached as a part of them."""
    return _internal(function)


def inlined(function: Function) -> Function:
    """A small `step` that is always merged into its caller, so that loops around it vectorise."""
    return _internal(function, forceinline=True)


def _internal(function: Function, **options: Any) -> Function:
    options |= {**_OPTIONS, "no_cpython_wrapper": True}
    compiled = numba.njit(pipeline_class=_StepCompiler, **options)(function)
    if not numba.config.DISABLE_JIT:
        # numba would compile another copy for each constant that is passed.
        template = compiled.get_call_template
        compiled.get_call_template = lambda kinds, named: template(
            tuple(map(numba.types.unliteral, kinds)), named
        )
    return cast(Function, compiled)


class _LinkedOnly(codegen.JITCodeLibrary):  # type: ignore[misc]
    """A step's code, which is optimised and assembled only as a part of a kernel.

    numba would do both again at each level of calls, which more than doubles the compile time.
    """

    codegen = SimpleNamespace(set_env=lambda *_: None)  # there is no machine code to hand one to

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _StepCompiler(compiler.Compiler):  # type: ignore[misc]
    def __init__(self, *arguments: object) -> None:
        super().__init__(*arguments)
        self.state.library = _LinkedOnly(self.state.targetctx.codegen(), "step")


@cache
def _fingerprint(file: Path) -> str:
    """A hash of a module and of every kernel module that it imports, however indirectly.

    numba alone watches only the file that defines a function, and so misses an edit to a callee.
    Kernels therefore import each other in one form: `from parity.kernels.module import name`.
    """
    source = file.read_text(encoding="utf-8")
    imported = [
        _fingerprint(_KERNELS.joinpath(*module.split(".")).with_suffix(".py"))
        for module in _KERNEL_IMPORT.findall(source)
    ]
    return hashlib.sha256("".join([source, *imported]).encode()).hexdigest()[:16]


class _KernelCache(caching.NullCache):  # type: ignore[misc]
    """A file for each compiled form, which says when it misses. Trouble with it only costs time.

    numba's cache lists the forms in an index file, which two processes can garble between them.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._py_func = function
        self._source = _fingerprint(Path(function.__code__.co_filename))

    def _file(self, signature: object, code_generator: object) -> Path:
        # The key covers the argument types, the processor, and the values that a closure holds.
        key = caching.Cache._index_key(self, signature, code_generator)
        place = self._py_func.__code__.co_firstlineno, self._source, sys.implementation.cache_tag
        digest = hashlib.sha256(repr((key, place)).encode()).hexdigest()[:24]
        folder = platformdirs.user_cache_path("parity") / f"numba-{numba.__version__}"
        return folder / f"{self._py_func.__name__}-{digest}.nbc"

    def load_overload(self, signature: object, context: Any) -> object:
        try:
            parts = pickle.loads(self._file(signature, context.codegen()).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            log.info("Compiling %s", self._py_func.__qualname__)
            return None
        # Finished code needs only the runtime, not the many imports that compiling does.
        rtsys.initialize(context)
        return compiler.CompileResult._rebuild(context, *parts)

    def save_overload(self, signature: object, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:
            return  # it holds addresses, which mean nothing to another process
        file = self._file(signature, compiled.codegen)
        with suppress(OSError, InputError):
            file.parent.mkdir(parents=True, exist_ok=True)
            with replacing(file) as scratch:
                scratch.write_bytes(serialize.dumps(compiled._reduce()))
