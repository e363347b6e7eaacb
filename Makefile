# Needs only python3 (3.11 to 3.14) and make. Everything is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo quick test lint docs wheel rehearse bench install

# Python keeps the bytecode of what the demo imports, so the install need not compile it all.
demo: export PYTHONDONTWRITEBYTECODE :=
# TrueSkill's docstrings draw a warning as they are compiled.
demo: export PYTHONWARNINGS := ignore::SyntaxWarning
demo: .venv/installed
	@printf "Compiling the game, once per machine "
	@while sleep 1; do printf .; done & trap "kill $$!; echo" EXIT; trap "exit 130" INT TERM; \
		$(BIN)/python -c "from tiltyard.runner.catalogue import GAMES; GAMES['ghost'].prepare('.')"
	rm -rf runs/demo && mkdir -p runs
	$(BIN)/tiltyard train ghost --bot quick --games 20000 --out runs/demo > runs/demo.txt
	$(BIN)/tiltyard sql runs/demo "SELECT place, label, elo::INT AS elo, games, \
		ranked_by::INT AS ranked_by FROM leaderboard WHERE place <= 3 OR label = 'start'"
	@echo && cat runs/demo.txt && rm runs/demo.txt

# tests/conftest.py says what is slow.
quick: export PYTHONDONTWRITEBYTECODE :=
quick: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "not slow" --durations 5 --durations-min 2

# A third process fills the time in which the others wait for Ray.
test: export PYTHONDONTWRITEBYTECODE :=
test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/basedpyright
	$(BIN)/lint-imports

# Builds the manual into site/. A broken link or anchor fails it.
docs: .venv/installed-dev
	$(BIN)/mkdocs build --strict

wheel: .venv/installed
	bash .ci/wheel $(BIN)/python

# Starts clusters on machines that are namespaces of this one. It needs root, on Debian or Ubuntu.
# ONLY=rehearsal/test_ssh.py runs a part.
rehearse: .venv/installed-dev
	$(BIN)/python rehearsal/run.py $(ONLY)

# Takes about an hour, on an idle machine. `pip install ".[peers]"` adds the peers.
bench: .venv/installed
	@$(BIN)/python benchmarks/games.py
	@$(BIN)/python benchmarks/driver.py
	@$(BIN)/python benchmarks/scale.py
	@$(BIN)/python benchmarks/starts.py
	@$(BIN)/python benchmarks/report.py
	@$(BIN)/python benchmarks/peers.py
	@echo
	@$(BIN)/python benchmarks/optimizers.py --shapes plain --games 10000

install: .venv/installed

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python .ci/install.py --editable .
	touch $@

# Kaggle's package asks for gigabytes of others. Our five games import only what Tiltyard has.
.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python .ci/install.py --editable ".[dev]"
	$(BIN)/python .ci/install.py --no-deps "kaggle-environments>=1.33,<2"
	touch $@ .venv/installed
