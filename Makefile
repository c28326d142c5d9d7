SUPPORTED := import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))
PYTHON ?= $(shell for p in python3 python3.13 python3.12 python3.11; do $$p -c '$(SUPPORTED)' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin
COMPILE := uv pip compile pyproject.toml --universal --python-version 3.11 --no-header --no-annotate --quiet

.PHONY: run test lint docs requirements

run: .venv/.installed
	$(BIN)/groundwire serve --open $(ARGS)

test: lint .venv/.browser
	$(BIN)/pytest --numprocesses 3 --dist loadscope $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.dev
	$(BIN)/python -m docs.generate

# Needs uv. Add ARGS=--upgrade to move the pins.
requirements:
	$(COMPILE) $(ARGS) -o requirements.txt
	$(COMPILE) $(ARGS) --all-extras -c requirements.txt -o requirements-dev.txt

.venv/.installed: pyproject.toml requirements.txt
	@test -n "$(PYTHON)" || { echo "Groundwire needs Python 3.11, 3.12 or 3.13. Name one: make PYTHON=..."; exit 1; }
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt -c requirements-dev.txt -e ".[nli]"
	touch $@

.venv/.dev: .venv/.installed requirements-dev.txt
	$(BIN)/pip install --quiet -r requirements-dev.txt
	touch $@

.venv/.browser: .venv/.dev
	command -v chromium || command -v chromium-browser || command -v google-chrome || $(BIN)/playwright install chromium
	touch $@
