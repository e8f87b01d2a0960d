# Each target sets up what it needs, inside this checkout: Python packages in .venv, other programs in .tools.
PYTHON ?= python3
# Many tests wait for a clock or a server, so there are more workers than cores.
WORKERS ?= $(shell $(PYTHON) -c "import os; print(min(os.cpu_count() + 2, 8))")
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
NPM_PACKAGES := @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 husky@9.1.7 lefthook@2.3.3
CONDA_PACKAGES := git=2.56 actionlint=1.7

.PHONY: demo test lint tools benchmark fuzz mutate

demo: .venv/.product
	$(BIN)/gitproto demo

test: .venv/.test tools
	$(BIN)/pytest --numprocesses $(WORKERS) --dist worksteal $(ARGS)

lint: .venv/.test .venv/.lint
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/.test tools .tools/.peers
	$(BIN)/python -m benchmarks $(ARGS)

fuzz: .venv/.test .venv/.fuzz
	$(BIN)/python -m tests.fuzz $(ARGS)

mutate: .venv/.test
	$(BIN)/python -m tests.mutation $(ARGS)

# Without npm or micromamba, the tests that need their programs are skipped and listed.
tools: $(if $(shell command -v npm),.tools/.npm) $(if $(shell command -v micromamba),.tools/.conda)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable .
	@touch $@

.venv/.test .venv/.lint .venv/.fuzz: .venv/.%: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[$*]'
	@touch $@

.tools/.npm: Makefile
	mkdir -p .tools
	npm install --prefix .tools --no-package-lock --no-fund --no-audit --ignore-scripts $(NPM_PACKAGES)
	@touch $@

.tools/.conda: Makefile
	micromamba create --yes --quiet --prefix $(CURDIR)/.tools/conda --override-channels --channel conda-forge $(CONDA_PACKAGES)
	@touch $@

.tools/.peers: Makefile
	$(PYTHON) -m venv .tools/peers
	.tools/peers/bin/pip install --quiet --disable-pip-version-check bashgate==0.2.0
	npm install --prefix .tools/peers --no-package-lock --no-fund --no-audit --ignore-scripts cc-safety-net@2.4.5
	benchmarks/fetch-peers .tools/sid
	@touch $@
