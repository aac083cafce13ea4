PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-slow lint bounds bench model axe

demo: .venv/core
	$(BIN)/llm-envs eval battleship -p random -p hunt -p density -p posterior --games 300

test: .venv/dev
	$(MAKE) -j2 lint bounds
	$(BIN)/pytest -n auto --dist worksteal -m "not slow"

# Long statistical runs, the notebooks, and whole games with a real model.
test-slow: .venv/dev
	$(BIN)/pytest -n auto --dist worksteal -m slow

lint:
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Compiled code checks no bounds, so the rules run once more with the checks on.
bounds:
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -q -n auto --dist worksteal tests/games -m "not slow"

bench: .venv/bench
	$(BIN)/python -m benchmarks

# SmolLM2 for the tests that play a real model. They also need `ollama` on the PATH.
model: .venv/dev
	HF_HUB_DISABLE_TELEMETRY=1 $(BIN)/python -m tests.smol

# axe-core for the viewer's tests. They also need `chromium` on the PATH.
axe:
	npm install --silent --no-save --no-audit --no-fund --prefix .axe axe-core@4.14

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/core: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	touch $@

.venv/dev .venv/bench: .venv/%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e ".[$*]"
	touch $@ .venv/core
