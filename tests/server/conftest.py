from contextlib import asynccontextmanager

import httpx
import numpy as np
import pytest
from serving import serving

from mctn.server.app import App
from mctn.server.catalogue import Catalogue
from mctn.server.settings import Settings


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def catalogue():
    return Catalogue.load(Settings(device="cpu"))


@pytest.fixture
def client_with(catalogue):
    """Makes an httpx client on a new app with the given settings."""

    @asynccontextmanager
    async def connect(**settings):
        transport = httpx.ASGITransport(App(Settings(**settings), catalogue))
        async with httpx.AsyncClient(transport=transport, base_url="http://mctn") as client:
            yield client

    return connect


@pytest.fixture(scope="session")
def app(catalogue):
    return App(Settings(), catalogue)


@pytest.fixture
async def client(app):
    async with httpx.AsyncClient(
        transport=httpx.ASGITransport(app), base_url="http://mctn"
    ) as made:
        yield made


@pytest.fixture(scope="session")
def server():
    """A real server with every shipped model, for tests that leave it running."""
    with serving("--client-timeout", 1, "--max-body-bytes", 4_000_000, "--threads", 1) as running:
        yield running


@pytest.fixture
def vectors():
    return np.random.default_rng(0).normal(0, 0.3, (3, 7, 300)).astype(np.float32)
