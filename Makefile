PYTHON ?= python3
LOCK ?= requirements.lock
BIN := .venv/bin
JUPYTER_LAB := JUPYTER_CONFIG_PATH="$(CURDIR)/.jupyter" $(BIN)/jupyter-lab $(LAB_OPTIONS)

.PHONY: book test lab edit install

book: .venv/installed-book
	$(BIN)/tsbook build

test: .venv/installed-test
	$(BIN)/pytest -n auto --dist loadgroup

lab: .venv/installed-lab
	$(BIN)/tsbook notebooks my-notebooks
	$(JUPYTER_LAB) my-notebooks

edit: .venv/installed-lab
	$(JUPYTER_LAB) book

install: .venv/installed-dev

# Building and grading start Python many times, and the sandbox cannot save bytecode for the next.
.venv/installed-book .venv/installed-test .venv/installed-dev: COMPILE = --compile-bytecode

# One extra of pyproject.toml, at the locked versions. uv is several times faster than pip, but
# does not read pip's settings. So where only a mirror can be reached, pip takes over.
.venv/installed-%: $(LOCK) pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet $(COMPILE) --python $(BIN)/python --constraint $(LOCK) --editable ".[$*]" \
		|| $(BIN)/python -m pip install --quiet --constraint $(LOCK) --editable ".[$*]"
	$(if $(COMPILE),$(BIN)/python -m compileall -q src)
	touch $@

# pvlib needs h5py, which has no wheel for Python 3.15.
$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15) and "tsbook needs Python 3.11 to 3.14. Name one: make PYTHON=python3.13")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint $(LOCK) uv
