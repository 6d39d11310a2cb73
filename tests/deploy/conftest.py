import importlib.util
import os
import shutil
import subprocess

import pytest


@pytest.fixture(scope="session")
def missing():
    """Skips for want of something, except in CI, where a skip would hide a broken check."""

    def report(what):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"This needs {what}.")

    return report


@pytest.fixture(scope="session")
def program(missing):
    return lambda name: shutil.which(name) or missing(name)


@pytest.fixture(scope="session")
def package(missing):
    return lambda name: importlib.util.find_spec(name) or missing(name)


@pytest.fixture(scope="session")
def root(pytestconfig):
    return pytestconfig.rootpath


@pytest.fixture(scope="session")
def run(root, program):
    """Runs a program in the repository, and gives its output if it succeeds."""

    def output(name, *arguments, cwd=root, **options):
        command = [program(name), *arguments]
        result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, **options)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return output
