import asyncio
import os
from contextlib import asynccontextmanager
from functools import partial

import httpx
import numpy as np
import pytest
import uvicorn
from serving import serving
from uvicorn.server import ServerState

from mctn.server.app import App
from mctn.server.http.connection import Connection
from mctn.server.scoring.catalogue import Catalogue
from mctn.server.settings import Settings


@pytest.fixture(scope="session")
def catalogue(base, fast):
    return Catalogue([base, fast])


@pytest.fixture
def client_with(catalogue):
    """Makes an httpx client on a new app in this process, where a test can reach its models."""

    @asynccontextmanager
    async def connect(*models, **changes):
        settings = Settings(**changes)
        app = App(settings, Catalogue(models) if models else catalogue)
        config = uvicorn.Config(app, log_config=None, proxy_headers=False, ws="none")
        options = {"config": config, "server_state": ServerState(), "app_state": {}}
        connection = partial(Connection, settings.client_timeout, app.record_unrouted, **options)
        async with await asyncio.get_running_loop().create_server(connection, "127.0.0.1") as port:
            url = f"http://127.0.0.1:{port.sockets[0].getsockname()[1]}"
            # Loading certificates would take longer than most tests.
            async with httpx.AsyncClient(base_url=url, timeout=120, verify=False) as client:
                yield client

    return connect


@pytest.fixture
async def client(client_with):
    async with client_with() as made:
        yield made


@pytest.fixture(scope="session")
def server():
    """A real server with every shipped model, for tests that leave it running."""
    with serving("--client-timeout", 1, "--max-body-bytes", 4_000_000, "--threads", 1) as running:
        yield running


@pytest.fixture
def patched(tmp_path):
    """Gives the environment in which each process of a server first runs some code."""

    def environment(code):
        (tmp_path / "sitecustomize.py").write_text(code)
        paths = [str(tmp_path), *filter(None, [os.environ.get("PYTHONPATH")])]
        return {"PYTHONPATH": os.pathsep.join(paths)}

    return environment


@pytest.fixture
def vectors():
    return np.random.default_rng(0).normal(0, 0.3, (3, 7, 300)).astype(np.float32)
