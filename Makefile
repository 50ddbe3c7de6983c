PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraint requirements.lock

# uv writes no bytecode, so without Python's own cache every start would compile Django and scipy anew.
unexport PYTHONDONTWRITEBYTECODE
# Trust what the system trusts, so that installing works behind an institution's proxy.
export UV_SYSTEM_CERTS ?= 1

.PHONY: run test test-slow test-postgres lint bench lock dev

run: .venv/.run
	$(BIN)/raterlab demo $(ARGS)

test: dev
	$(BIN)/pytest -n 2 --dist loadfile -m "not slow" $(ARGS)

test-postgres: dev
	TEST_DATABASE=postgres $(BIN)/pytest -n 2 --dist loadfile -m "database and not slow and not browser" $(ARGS)

test-slow: dev
	$(BIN)/pytest -m slow $(ARGS)

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: dev
	$(BIN)/python -m benchmarks $(ARGS)

dev: .venv/.dev

lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --group dev \
		--no-header --no-annotate pyproject.toml -o requirements.lock

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/.run: pyproject.toml requirements.lock | $(BIN)/uv
	$(INSTALL) --editable ".[heic]"
	touch $@

.venv/.dev: pyproject.toml requirements.lock | $(BIN)/uv
	$(INSTALL) --editable ".[heic,s3]" --group dev
	touch $@
