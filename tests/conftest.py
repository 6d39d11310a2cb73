import os
from pathlib import Path

import pytest
from hypothesis import settings

import mctn

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora."""
    if "MCTN_DATA" not in os.environ:
        pytest.skip("MCTN_DATA is not set")
    return Path(os.environ["MCTN_DATA"])


@pytest.fixture(scope="session")
def fast():
    return mctn.load("fast", "cpu")


@pytest.fixture(scope="session")
def base():
    return mctn.load("base", "cpu")
