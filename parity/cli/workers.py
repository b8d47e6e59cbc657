"""Where the work runs: on threads here, or on a Dask cluster."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from parity.errors import InputError
from parity.parallel import using

CONNECT_SECONDS = 10


@contextmanager
def workers(arguments: Namespace) -> Iterator[None]:
    with using(arguments.n_jobs):
        if arguments.scheduler is None:
            yield
        else:
            with _cluster(arguments.scheduler):
                yield


@contextmanager
def _cluster(address: str) -> Iterator[None]:
    import joblib

    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            "--scheduler needs Dask. Add it with `pip install 'forecast-parity[dask]'`."
        ) from error
    if not address.strip():
        raise InputError("--scheduler is empty. Give an address such as tcp://10.0.0.5:8786.")
    try:
        client = Client(address, timeout=CONNECT_SECONDS)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address}: {error}. Check that it is running."
        ) from error
    with client, joblib.parallel_config(backend="dask"):
        yield
