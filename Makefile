# Every target first sets up a virtual environment of its own, in .venv.
# Pass flags with ARGS, as in: make train ARGS="--game uno"

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --constraint constraints.txt
# Each worker loads torch, so more than a few would only take memory.
IN_PARALLEL := --numprocesses auto --maxprocesses 4 --dist worksteal
# A strict editable install is a tree of links to app, envs and agents, laid out as a wheel is.
# Editors and mypy can follow it. It has to be made again when a file comes or goes.
EDITABLE := --config-settings editable_mode=strict --editable
SOURCES := build/sources.txt
LIST_SOURCES := find app envs agents -name '[!.]*.*' ! -name '*.pyc' | sort
REQUIREMENTS := pyproject.toml constraints.txt $(SOURCES)
OLDEST := build/oldest

.PHONY: train play test test-extras test-oldest lint benchmark install install-all FORCE

# Five minutes is train.py's default, so ARGS may name another budget.
train: install
	$(BIN)/python train.py $(or $(ARGS),--minutes 5)

play: install
	$(BIN)/python play.py $(ARGS)

test: $(VENV)/.with-dev
	$(BIN)/python -m pytest $(IN_PARALLEL) -m "not extras" $(ARGS)

# The tests that compare with OpenSpiel and RLCard, and those that use any other extra.
test-extras: install-all
	$(BIN)/python -m pytest $(IN_PARALLEL) -m extras $(ARGS)

# A few tests, on the oldest versions that pyproject.toml allows. Those are made for Python 3.11.
# On Linux the oldest torch takes 5 GB: EXCEPT=torch takes the usual one.
test-oldest: | $(OLDEST)/bin/pip
	$(PYTHON) .ci/oldest.py $(EXCEPT) > $(OLDEST)/requirements.txt
	$(OLDEST)/bin/python -m pip install --disable-pip-version-check \
		--editable . --requirement $(OLDEST)/requirements.txt \
		$(if $(filter torch,$(EXCEPT)),--constraint constraints.txt)
	NUMBA_BOUNDSCHECK=0 $(OLDEST)/bin/python -m pytest -m "not extras" \
		--disable-warnings @.ci/oldest-tests.txt $(ARGS)

lint: $(VENV)/.with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

benchmark: $(VENV)/.with-peers
	$(BIN)/python -m benchmarks.speed $(ARGS)

install: $(VENV)/.installed

install-all: $(VENV)/.with-dev,peers,ray,browser,notebook,openai,trainers

$(VENV)/.installed: $(REQUIREMENTS) | $(BIN)/pip
	$(INSTALL) $(EDITABLE) .
	touch $@

$(VENV)/.with-%: $(REQUIREMENTS) | $(BIN)/pip
	$(INSTALL) $(EDITABLE) ".[$*]"
	touch $@ $(VENV)/.installed

$(SOURCES): FORCE
	@mkdir -p $(@D) && $(LIST_SOURCES) | cmp -s - $@ || $(LIST_SOURCES) > $@

$(BIN)/pip $(OLDEST)/bin/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "wildsuit needs Python 3.11 or newer: name one, as in make PYTHON=python3.12"; exit 2; }
	$(PYTHON) -m venv $(@:/bin/pip=)

# Two pips must not write to one environment at once.
.NOTPARALLEL:
