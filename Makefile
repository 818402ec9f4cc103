# Each target installs what it needs, given Rust 1.100, Node 26 and Python 3.11 or later.

PYTHON ?= python3
CARGO_TARGET_DIR ?= target

CARGO_FLAGS := --workspace --locked
SUITE_FLAGS := --profile suite $(CARGO_FLAGS)
NPM_INSTALL := npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
PIP_INSTALL := -m pip install --quiet --disable-pip-version-check

TOOLS := tests/toolchain
NODE_BIN := $(TOOLS)/node_modules/.bin
VENV_BIN := $(TOOLS)/.venv/bin
RUFF_FLAGS := --config $(TOOLS)/ruff.toml --no-cache
MYPY := $(VENV_BIN)/mypy --config-file $(TOOLS)/mypy.ini

DEMO := target/demo
DIST := target/dist
PRECEDENT := "$(abspath $(CARGO_TARGET_DIR))/release/precedent"

.PHONY: test test-browser test-older-runners demo dist lint lint-rust lint-javascript lint-python build toolchain

test: lint
	cargo build $(SUITE_FLAGS)
	cargo test $(SUITE_FLAGS)

# Needs `chromium` on PATH. Its screenshots go to the target folder's `tmp`.
test-browser: toolchain
	cargo build $(SUITE_FLAGS)
	cargo test $(SUITE_FLAGS) --test e2e -- --ignored

# The tests that bear most on the runners, under their earlier major versions.
test-older-runners: $(TOOLS)/older/node_modules/.installed $(TOOLS)/older/.venv/.installed
	cargo build $(SUITE_FLAGS)
	TOOLCHAIN=toolchain/older cargo test $(SUITE_FLAGS) --test probe --test e2e -- \
		::probes ::measures ::runs_a_file sources:: hazards:: gate:: handlers_timers

# The copy is a git repository of its own, so that it is the workspace root and no outer .gitignore hides it.
demo: build
	rm -rf $(DEMO)
	mkdir -p $(DEMO)
	cp -R tests/example/. $(DEMO)
	cd $(DEMO) && git init --quiet && git add --all && $(NPM_INSTALL)
	cd $(DEMO)/packages/warehouse && $(PYTHON) -m venv .venv && .venv/bin/python $(PIP_INSTALL) --editable '.[test]'
	cd $(DEMO) && $(PRECEDENT) learn-patterns
	cd $(DEMO) && $(PRECEDENT) patterns list
	cd $(DEMO) && $(PRECEDENT) generate-tests packages/storefront/src/shipping.ts packages/warehouse/src/warehouse/reorder.py
	cd $(DEMO)/packages/storefront && cat src/__tests__/shipping.test.ts && npm test -- src/__tests__/shipping.test.ts
	cd $(DEMO)/packages/warehouse && cat tests/test_reorder.py && .venv/bin/python -m pytest tests/test_reorder.py

build:
	cargo build --release $(CARGO_FLAGS)

# The wheel and the npm packages of this platform.
dist: build
	rm -rf $(DIST)
	$(PYTHON) packaging/npm/pack.py $(PRECEDENT) "$$(node -p 'process.platform + "-" + process.arch')" $(DIST)
	$(PYTHON) -m venv target/maturin && target/maturin/bin/python $(PIP_INSTALL) 'maturin>=1.9,<2'
	target/maturin/bin/maturin build --release --locked --manifest-path cli/Cargo.toml --out $(DIST)

lint: lint-rust lint-javascript lint-python

lint-rust:
	cargo fmt --all --check
	cargo clippy $(SUITE_FLAGS) --all-targets -- --deny warnings

lint-javascript: toolchain
	$(NODE_BIN)/eslint --config $(TOOLS)/eslint.config.js --max-warnings 0 .
	$(NODE_BIN)/tsc --project $(TOOLS)

lint-python: toolchain
	$(VENV_BIN)/ruff check $(RUFF_FLAGS) .
	$(VENV_BIN)/ruff format $(RUFF_FLAGS) --check .
	$(MYPY) engine/runtime/python
	$(MYPY) benches packaging tests/example/packages/warehouse/src

toolchain: $(TOOLS)/node_modules/.installed $(TOOLS)/.venv/.installed $(TOOLS)/clients/.venv/.installed

%/node_modules/.installed: %/package.json %/package-lock.json
	cd $* && $(NPM_INSTALL)
	touch $@

%/.venv/.installed: %/requirements.txt
	$(PYTHON) -m venv --clear $(@D)
	$(@D)/bin/python $(PIP_INSTALL) --requirement $<
	touch $@
