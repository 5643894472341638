# Each target makes .venv on first use. Pass arguments as in: make bench ARGS="experiment=paper"
IS_RECENT := import sys; sys.exit(sys.version_info < (3, 11))
PYTHON ?= $(shell for python in python3 python python3.14 python3.13 python3.12 python3.11; do \
	$$python -c '$(IS_RECENT)' 2>/dev/null && echo $$python && break; done)
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: bench test lint check-wheel

bench: $(VENV)/.installed
	$(BIN)/confoundry bench $(ARGS)
ifeq ($(strip $(ARGS)),)
	$(BIN)/confoundry bench experiment=glance
endif

test: $(VENV)/.installed-dev
	$(BIN)/python -m pytest $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

check-wheel: $(VENV)/.installed-dev
	$(BIN)/python scripts/check_wheel.py

$(BIN)/pip:
	$(if $(PYTHON),,$(error Python 3.11 or later is needed; name one with PYTHON=/path/to/python))
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --disable-pip-version-check --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --disable-pip-version-check --editable '.[dev]'
	touch $@ $(VENV)/.installed
