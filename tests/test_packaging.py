import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from mctn.bundle import SHIPPED

ROOT = Path(__file__).parent.parent


def run_without(module, *arguments):
    """The command, as it behaves where `module` is not installed."""
    code = f"import sys; sys.modules['{module}'] = None; import mctn.cli; sys.exit(mctn.cli.main())"
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)


@pytest.mark.parametrize("command", [["predict", "hi"], ["serve", "--port", "0"]])
def test_an_install_with_no_runtime_names_the_extras(command):
    result = run_without("onnxruntime", *command)
    assert result.returncode == 1
    assert "`cpu` extra" in result.stderr
    assert "Traceback" not in result.stderr


def test_training_without_torch_names_the_extra():
    result = run_without("torch", "export", "large", "--out", "unused")
    assert result.returncode == 1
    assert "`train` extra" in result.stderr


def test_the_wheel_holds_every_packaged_file(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    expected = {
        path.relative_to(ROOT / root).as_posix()
        for root in ("service", "training", "models")
        for path in (ROOT / root).rglob("*.*")
        if "__pycache__" not in path.parts
    }
    assert expected <= set(zipfile.ZipFile(wheel).namelist())


def test_the_shipped_weights_stay_small():
    def megabytes(folder):
        return sum(path.stat().st_size for path in folder.rglob("*")) / 1e6

    assert megabytes(SHIPPED / "fast") < 15
    assert megabytes(SHIPPED) < 50
