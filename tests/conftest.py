import os
import shutil
import signal

import pytest
from hypothesis import HealthCheck, settings

import parity.r

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# A background job ignores Ctrl-C, and so would the programs that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_runtest_setup(item):
    """A missing R or LibreOffice skips a test on a developer's machine, and fails it in CI."""
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    if item.get_closest_marker("live_r") and not parity.r.available():
        give_up("R is not installed: run `parity r install`")
    if item.get_closest_marker("libreoffice") and not shutil.which("soffice"):
        give_up("LibreOffice is not installed")
