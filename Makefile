# Each target makes .venv on first use. Pass arguments as in: make bench ARGS="experiment=paper"
PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: bench test lint check-wheel

bench: $(VENV)/.installed
	$(BIN)/confoundry bench $(ARGS)
ifeq ($(strip $(ARGS)),)
	$(BIN)/confoundry bench experiment=glance
endif

test: $(VENV)/.installed-dev
	$(BIN)/python -m pytest --numprocesses=2 --dist=worksteal $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

check-wheel: $(VENV)/.installed-dev
	$(BIN)/python scripts/check_wheel.py

$(BIN)/pip:
	$(if $(shell command -v $(PYTHON)),,$(error $(PYTHON) is needed; name it with PYTHON=/path/to/python))
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --disable-pip-version-check --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --disable-pip-version-check --editable '.[dev]'
	touch $@ $(VENV)/.installed
