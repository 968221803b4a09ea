PYTHON ?= python3
BIN := .venv/bin
# Some images set this. Each of the many commands that we start would then compile the package anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test tools lint bench

demo: .venv/.installed
	$(BIN)/pcagrade demo

test:
	$(MAKE) --jobs 2 lint tools
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

bench: .venv/.installed-dev
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv/otter
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv/otter/bin/python otter-grader copydetect numpy ipykernel
	$(BIN)/python -m benchmarks $(ARGS)

tools: .venv/.installed-dev
	.ci/tools

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/.installed: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable '.[dev]'
	touch $@
