# Every target sets up .venv first. `make test PYTHON=python3.13 VENV=.venv-3.13` tries another Python.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: tourney test test-oldest lint bench train results

tourney: $(VENV)/.installed
	$(BIN)/chickensim tourney bots/*.py $(ARGS)

test: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n auto --dist loadfile $(ARGS)

# The compiler leans on numba's internals, so its tests also run on the oldest numba that pyproject.toml allows.
test-oldest:
	$(MAKE) test VENV=.venv-oldest PINS=numba==0.65.0 \
		ARGS="tests/engine/test_engine.py tests/compiler tests/bot/test_lookahead.py"

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.installed-dev
	$(BIN)/python -m experiments.benchmark $(ARGS)

train: $(VENV)/.installed
	$(BIN)/python -m experiments.training $(ARGS)

results: $(VENV)/.installed
	$(BIN)/python -m experiments.results $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check -e . $(PINS)
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check -e '.[dev]' $(PINS)
	touch $@ $(VENV)/.installed
