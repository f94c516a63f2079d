# Each target installs what it needs. Choose the interpreter with `make PYTHON=python3.12 test`.
PYTHON ?= python3
BIN := .venv/bin
# Most of what is installed is never imported, so Python compiles the rest on first use, and keeps it.
PIP := -m pip install --quiet --no-compile --disable-pip-version-check --constraint constraints.txt
unexport PYTHONDONTWRITEBYTECODE

.PHONY: test pytest lint chromium install train speed trainers check-install check-core check-extras check-lowest

# Side by side, since pip keeps only one core busy: check-core compiles kernels for the tests meanwhile.
test:
	$(MAKE) --jobs pytest lint check-core check-extras

# With worksteal the workers start far apart, so they seldom compile the same kernel, and they end together.
pytest: install chromium
	$(BIN)/pytest --quiet -n 2 --dist worksteal

lint: install build/typed/golf_training
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	MYPYPATH=build/typed $(BIN)/mypy -p golf_env -p golf_training -m tests.check_install -m tests.check_lowest
	$(BIN)/lint-imports --no-cache

install: .venv/installed

# Installs a wheel and a git URL afresh, and uses them. It borrows torch and the web server from .venv,
# unless told which extras to install: `make check-install PYTHON=python3.13 EXTRAS=web`, or EXTRAS=train,web.
check-install: $(if $(EXTRAS),,install)
	$(PYTHON) -m tests.check_install $(EXTRAS)

# The two halves of check-install.
check-extras: install
check-core check-extras:
	$(PYTHON) -m tests.check_install --only $(@:check-%=%)

# The main job on the lowest version of every dependency. Not in CI, since the lowest torch is gigabytes of
# CUDA on Linux. `INSTEAD=torch==2.13.0` names versions to use in place of their floors.
LOWEST ?= .venv-lowest
check-lowest:
	$(PYTHON) -m tests.check_lowest $(LOWEST) $(INSTEAD)

# The browser's tests drive Chromium. Without it they are skipped, except in CI.
chromium:
	@if [ -n "$$GOLF_CHROMIUM" ] || command -v chromium >/dev/null; then :; \
	elif [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
		apt-get update -qq && apt-get install -qq -y --no-install-recommends chromium fonts-dejavu-core; \
	else echo "No Chromium: run 'sudo apt-get install chromium', or set GOLF_CHROMIUM to its path."; fi

train: install
	$(BIN)/golf train --algo td --seconds 60 --export agent.onnx

speed: .venv-peers/installed
	.venv-peers/bin/python benchmarks/speed.py $(if $(ONLY),--only $(ONLY))

trainers: .venv-trainers/installed .venv-rllib/installed
	.venv-trainers/bin/python examples/trainers/torchrl_ppo.py
	.venv-trainers/bin/python examples/trainers/tianshou_dqn.py
	.venv-rllib/bin/python examples/trainers/rllib_ppo.py

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python $(PIP) --editable '.[train,web,ray,openspiel,datasets,dev]'
	touch $@

.venv-peers/installed: pyproject.toml constraints.txt benchmarks/requirements.txt
	test -x .venv-peers/bin/pip || $(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python $(PIP) --editable '.[train,openspiel,datasets]' --requirement benchmarks/requirements.txt
	touch $@

# RLlib pins an older gymnasium, so it has an environment of its own.
.venv-trainers/installed: LIBRARIES := 'torchrl>=0.15,<0.16' 'tianshou>=2.1,<3'
.venv-rllib/installed: LIBRARIES := 'ray[rllib]>=2.61,<3' torch
.venv-trainers/installed .venv-rllib/installed: pyproject.toml constraints.txt
	test -x $(@D)/bin/pip || $(PYTHON) -m venv $(@D)
	$(@D)/bin/python $(PIP) --editable . $(LIBRARIES)
	touch $@

# mypy names a package after its folder, and training/ is imported as golf_training.
build/typed/golf_training:
	mkdir -p $(@D)
	ln -sfn ../../training $@
