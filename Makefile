# make [DATA=twitter-covid or a path] | test | test-oldest | lab | figures | bench | notebooks | pins

PYTHON = python3
DATA = weibo-like
BIN = .venv/bin
OLDEST = build/oldest
INSTALL = $(BIN)/python -m pip install --quiet --constraint requirements.txt --editable

# DATA reaches the shell in the environment, unexpanded, so that any path stays text.
export STUDY_DATA := $(value DATA)
unexport DATA
MAKEOVERRIDES =

.PHONY: study test test-oldest lab figures bench notebooks pins
.NOTPARALLEL:

study: .venv/.has-core
	$(BIN)/hashtag-study run -- "$$STUDY_DATA"

# glibc would give each large array's pages back to the system, only to ask for them again.
test: export MALLOC_MMAP_THRESHOLD_ = 1000000000
test: export MALLOC_TRIM_THRESHOLD_ = 2000000000
test: .venv/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -q -rs -n 2 --dist loadscope --nbval \
		--nbval-current-env tests hashtag_lib notebooks/*.ipynb

# The tests, with every direct dependency at the lower bound that pyproject.toml declares.
test-oldest: .venv/.has-uv
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python $(OLDEST)
	$(BIN)/uv pip install --quiet --python $(OLDEST) --resolution lowest-direct --upgrade \
		--compile-bytecode --editable '.[dev]'
	$(OLDEST)/bin/pytest -q -rs -n 2 --dist loadscope

lab: .venv/.has-lab
	$(BIN)/jupyter lab --LabApp.default_url=/lab/tree/notebooks

figures: .venv/.has-names
	$(BIN)/hashtag-study run twitter-covid --out build/figures --replace --only 02 --only 03 \
		--only 04 --only 05 --only 06 --only 09
	mkdir -p figures
	cp build/figures/figures/fig[1-8]_*.png build/figures/figures/other_data*.png figures/

bench: .venv/.has-dev
	$(BIN)/python -m benchmarks

notebooks: .venv/.has-names
	$(BIN)/python -m scripts.execute_notebooks

pins: .venv/.has-uv
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.15 \
		--upgrade --no-header --no-annotate --quiet --output-file requirements.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 15) and sys.exit("Python 3.15 or newer is needed: make PYTHON=python3.15")'
	$(PYTHON) -m venv .venv || { rm -f $@; exit 1; }

.venv/.has-core: pyproject.toml requirements.txt | $(BIN)/python
	$(INSTALL) .
	@$(BIN)/python -m compileall -q hashtag_lib
	@touch $@

.venv/.has-uv: | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	@touch $@

.venv/.has-%: pyproject.toml requirements.txt | $(BIN)/python
	$(INSTALL) '.[$*]'
	@$(BIN)/python -m compileall -q hashtag_lib
	@touch $@ .venv/.has-core
