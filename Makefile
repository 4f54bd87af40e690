# Every target sets up .venv first. `make test PYTHON=python3.13 VENV=.venv-3.13` tries another Python.
VENV ?= .venv
OLDEST = .venv-oldest
ifeq ($(OS),Windows_NT)
PYTHON ?= python
SCRIPTS = Scripts
else
PYTHON ?= python3
SCRIPTS = bin
endif
BIN = $(VENV)/$(SCRIPTS)

.PHONY: tourney test test-long test-oldest fuzz lint api bench train results coaching classroom venv

tourney: $(VENV)/.installed
	$(BIN)/chickensim tourney bots/*.py $(ARGS)

test: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n auto --dist loadfile -m "not long" $(ARGS)

test-long: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n auto --dist loadfile -m long $(ARGS)

# A few tests that between them use every dependency, each at the oldest version that pyproject.toml allows.
OLDEST_TESTS = tests/text tests/rl/test_rl.py tests/rl/test_copies.py tests/workers/test_machines.py \
	tests/compiler/test_language.py -k "numpy or not test_language" \
	tests/learning/test_train.py::test_a_checkpoint_of_format_1_goes_on_and_its_bot_is_compared \
	tests/released/test_saved_runs.py::test_kept_rounds_are_added_to \
	"tests/released/test_saved_runs.py::test_a_run_is_reported[kept-rounds]" \
	tests/server/test_requests.py::test_every_route_and_every_other_path_is_behind_the_guard \
	tests/server/test_requests.py::test_for_a_phone_it_prints_the_home_networks_address_as_a_qr_code \
	tests/workbench/test_tune.py::test_it_says_when_it_found_nothing_better \
	"tests/workers/test_cluster.py::test_a_frozen_worker_is_named_and_its_batches_go_to_the_others[during]"

test-oldest: $(OLDEST)/.installed
	$(OLDEST)/$(SCRIPTS)/pytest -q -n auto --dist loadfile $(OLDEST_TESTS) $(ARGS)

fuzz: $(VENV)/.installed-dev
	$(BIN)/python tests/compiler/fuzz.py $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

api: $(VENV)/.installed-dev
	$(BIN)/python scripts/api_page.py

bench: $(VENV)/.installed-dev
	$(BIN)/python -m experiments.benchmark $(ARGS)

train: $(VENV)/.installed-dev
	$(BIN)/python -m experiments.training $(ARGS)

results: $(VENV)/.installed
	$(BIN)/python -m experiments.results $(ARGS)

coaching: $(VENV)/.installed-dev
	$(BIN)/python -m experiments.coaching $(ARGS)

classroom: $(VENV)/.installed
	$(BIN)/python -m experiments.classroom $(ARGS)

IS_SUPPORTED = -c "import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 14))" 2>/dev/null

# A venv whose own Python will not do is made afresh.
venv:
	@$(BIN)/python $(IS_SUPPORTED) || { \
		$(PYTHON) $(IS_SUPPORTED) || { \
			echo "chickensim needs Python 3.11 to 3.14, and $(PYTHON) is: $$($(PYTHON) --version 2>&1)" >&2; \
			echo "Install one of those, and name it: make PYTHON=python3.13" >&2; \
			exit 1; \
		}; \
		$(PYTHON) -m venv $(if $(wildcard $(VENV)/pyvenv.cfg),--clear) $(VENV); \
	}
	@test -e $(BIN)/pip || $(BIN)/python -m ensurepip --default-pip

$(VENV)/.installed: pyproject.toml | venv
	$(BIN)/pip install --quiet --disable-pip-version-check -e .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | venv
	$(BIN)/pip install --quiet --disable-pip-version-check uv
	$(BIN)/uv pip install --quiet --python $(VENV) -e '.[dev]'
	touch $@ $(VENV)/.installed

$(OLDEST)/.installed: pyproject.toml | $(VENV)/.installed-dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(OLDEST)
	$(BIN)/uv pip install --quiet --python $(OLDEST) --resolution lowest-direct --only-binary :all: \
		-r pyproject.toml --extra cluster --extra rl --extra train
	$(BIN)/uv pip install --quiet --python $(OLDEST) -e . hypothesis pytest pytest-xdist
	touch $@
