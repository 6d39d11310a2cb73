# Each target does its own set-up, and needs only Python 3.11 or later.
PYTHON ?= python3
RUNTIME ?= $(shell nvidia-smi -L >/dev/null 2>&1 && echo gpu || echo cpu)

# The two ONNX runtimes overwrite each other, so each has an environment of its own.
VENV = .venv-$(RUNTIME)
INSTALL = $(VENV)/bin/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: serve install dev test lint

serve: install
	$(VENV)/bin/mctn serve $(ARGS)

install: $(VENV)/serving

dev: $(VENV)/developing

test: dev
	$(VENV)/bin/pytest $(ARGS)

lint: dev
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/lint-imports --no-cache --no-logo
	$(VENV)/bin/mypy --strict

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/serving: pyproject.toml constraints.txt | $(VENV)/pyvenv.cfg
	$(INSTALL) '.[$(RUNTIME)]'
	touch $@

$(VENV)/developing: pyproject.toml constraints.txt | $(VENV)/pyvenv.cfg
	$(INSTALL) '.[$(RUNTIME),train,dev]'
	touch $@ $(VENV)/serving
