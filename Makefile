PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench reference calibrations

demo: .venv/installed
	$(BIN)/replicast forecast --p 0.03 --n 80 --field social

# One BLAS thread a process: the tests already run on every core.
test: .venv/installed-dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks

reference: .venv/installed
	$(BIN)/python scripts/api_reference.py

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	$(BIN)/python -m compileall -q src
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

PAIRS ?= ../shared/data/pairs
calibrations: .venv/installed
	$(BIN)/python scripts/calibrations.py $(PAIRS)
