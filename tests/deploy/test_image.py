"""The Dockerfile's own commands, replayed without Docker.

The system's Python stands in for the base image, and a mount namespace for the container.
"""

import json
import re
import shlex
import shutil
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

import httpx
import pytest
from serving import Server, free_port, wait_until

from mctn.bundle import shipped_names

PYTHON = "/usr/bin/python3"
# /tmp is far smaller than the upload below, which therefore cannot have been spooled.
CONFINE = 'mount -o remount,bind,ro / && mount -t tmpfs -o size=1m tmp /tmp && cd / && exec "$@"'


@pytest.fixture(scope="module")
def stages(root):
    """Each stage's instructions by keyword, with those that it inherits."""
    text = re.sub(r"(?m)^#.*\n|\\\n", "", (root / "Dockerfile").read_text())
    found = {}
    for keyword, rest in re.findall(r"(?m)^([A-Z]+) (.*)", text):
        if keyword == "FROM":
            parent, _, name = rest.split()
            inherited = found.get(parent, {})
            stage = found[name] = defaultdict(list, {key: [*inherited[key]] for key in inherited})
        else:
            stage[keyword].append(" ".join(re.sub(r"--mount=\S+", "", rest).split()))
    return found


@pytest.fixture(scope="module")
def prefix(root, stages, run, missing):
    """What the build stage leaves in /opt/mctn."""
    if subprocess.run(f"unshare -m {PYTHON} -c 'import ensurepip, tomllib'", shell=True).returncode:
        missing(f"root, unshare, and {PYTHON} at 3.11 or later with venv")
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        Path(folder).chmod(0o755)
        source, prefix = Path(folder, "src"), Path(folder, "mctn")
        source.mkdir()
        in_context = (root / ".dockerignore").read_text().splitlines()
        for *names, target in map(str.split, stages["cpu-build"]["COPY"]):
            for name in names:
                assert f"!{name}" in in_context
                copy = shutil.copytree if (root / name).is_dir() else shutil.copy
                copy(root / name, source / target)
        for command in stages["cpu-build"]["RUN"]:
            local = re.sub(r"^python", PYTHON, command).replace("/opt/mctn", str(prefix))
            run("sh", "-c", f"umask 022 && {local}", cwd=source)
        shutil.rmtree(source)
        yield prefix


@pytest.fixture
def container(stages, prefix):
    """Starts a command as the image's user, in its environment, on a read-only file system."""
    stage = stages["cpu"]
    settings = " ".join(stage["ENV"]).replace("/opt/mctn", str(prefix))
    variables = dict(pair.split("=") for pair in shlex.split(settings.replace("$PATH", "/usr/bin")))
    user, group = stage["USER"][-1].split(":")
    confined = ["unshare", "-m", "sh", "-c", CONFINE, "sh", "setpriv", "--no-new-privs"]
    confined += ["--reuid", user, "--regid", group, "--clear-groups"]

    def start(command, output=None, **more):
        environment = variables | {"MCTN_HOST": "127.0.0.1"} | more
        return subprocess.Popen(
            [*confined, *command], env=environment, stdout=output, stderr=output
        )

    return start


def test_the_container_is_not_root_cannot_write_and_has_no_torch(container):
    check = (
        "import importlib.util, os; assert os.getuid() and not importlib.util.find_spec('torch'); "
        "assert os.statvfs('/').f_flag & os.ST_RDONLY and importlib.util.find_spec('onnxruntime')"
    )
    assert container(["python", "-c", check]).wait() == 0


@pytest.mark.parametrize("workers", ["1", "2"])
def test_it_starts_turns_healthy_takes_an_upload_and_stops(stages, container, tmp_path, workers):
    stage, port, log = stages["cpu"], free_port(), tmp_path / "log"
    command = json.loads(stage["ENTRYPOINT"][-1]) + json.loads(stage["CMD"][-1])
    probe = json.loads(stage["HEALTHCHECK"][-1].partition(" CMD ")[2])

    def healthy():
        return container(probe, subprocess.DEVNULL, MCTN_PORT=str(port)).wait() == 0

    assert not healthy()
    with log.open("wb") as output:
        process = container(command, output, MCTN_PORT=str(port), MCTN_WORKERS=workers)
    server = Server(process, port, log)
    try:
        wait_until(lambda: process.poll() is not None or server.logs("ready"), timeout=120)
        assert healthy(), server.output()
        call = f"WEBVTT\n\nNOTE {'x' * 3_000_000}\n\n00:01.000 --> 00:02.000\nI loved it\n"
        with httpx.Client(base_url=server.url, trust_env=False, timeout=60) as client:
            answer = client.post("/predict", files={"file": ("call.vtt", call)})
            assert answer.json()["label"] == "positive"
            models = client.get("/models").json()["models"]
            assert sorted(model["name"] for model in models) == shipped_names()
            for path in ("/", "/docs", "/openapi.json", "/metrics", "/v2"):
                assert client.get(path).status_code == 200, path
    finally:
        status = server.stop()
    assert status == 0
    assert len(server.logs()) == len(server.output().splitlines())
