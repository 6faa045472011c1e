PYTHON ?= $(shell for p in python3.11 python3.12 python3; do $$p -c 'import sys; sys.exit(sys.version_info[:2] not in [(3, 11), (3, 12)])' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin
INSTALLED := .venv/installed
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 2 --dist loadgroup --no-loadscope-reorder
PORT ?= 8080

.PHONY: help install demo up test test-slow test-corners lint bench requirements

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 14

install: $(INSTALLED) ## Create .venv, with latehits and its development tools

demo: $(INSTALLED) ## Run the DAGs over generated data
	$(BIN)/latehits demo

up: $(INSTALLED) ## Open Airflow's control room over the demo data; PORT=8080
	$(BIN)/latehits demo --ui --port $(PORT)

test: $(INSTALLED) ## Run the tests; LATEHITS_REAL_EXPORT=folder adds those on Google's sample
	$(PYTEST) -m 'not slow and not corner'

test-slow: $(INSTALLED) ## Run the long scheduler, crash and property tests; HISTORIES=20 for more
	$(PYTEST) -m slow

test-corners: $(INSTALLED) ## Run the DAGs from the wheel on other Pythons and Airflows; ONLY=oldest
	$(BIN)/pytest -m corner -k '$(ONLY)' -rP --show-capture=stdout tests/test_corners.py

lint: $(INSTALLED) ## Run ruff, mypy, import-linter and SQLFluff
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/sqlfluff lint dbt/models

bench: $(INSTALLED) ## Measure time, memory and bytes; EXPORT=folder uses a real export
	$(BIN)/python -m benchmarks $(if $(EXPORT),--export "$(EXPORT)") $(ONLY)

requirements: $(INSTALLED) ## Pin the dependencies of pyproject.toml again
	$(BIN)/uv pip compile -q --python-version 3.11.5 --no-header --no-annotate pyproject.toml --extra dbt --extra google -o requirements.txt
	$(BIN)/uv pip compile -q --python-version 3.11.5 --no-header --no-annotate pyproject.toml --extra dev --extra metrics -c requirements.txt | grep -vxFf requirements.txt > requirements-dev.txt

# Without compiled bytecode, each start of dbt takes seconds longer wherever Python cannot write it.
$(INSTALLED): pyproject.toml requirements.txt requirements-dev.txt
	@test -n "$(PYTHON)" || { echo "The pinned requirements need Python 3.11 or 3.12. Install one, or pass PYTHON=path."; exit 1; }
	test -x $(BIN)/uv || { $(PYTHON) -m venv .venv && $(BIN)/python -m pip install --quiet uv; }
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -r requirements.txt -r requirements-dev.txt -e .
	touch $@
