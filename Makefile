PYTHON ?= python3

TOOLS := tests/toolchain
CARGO_FLAGS := --release --workspace --locked

.PHONY: test toolchain

test: toolchain
	cargo build $(CARGO_FLAGS)
	cargo test $(CARGO_FLAGS)

toolchain: $(TOOLS)/node_modules/.installed $(TOOLS)/.venv/.installed

$(TOOLS)/node_modules/.installed: $(TOOLS)/package.json $(TOOLS)/package-lock.json
	cd $(TOOLS) && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
	touch $@

$(TOOLS)/.venv/.installed: $(TOOLS)/requirements.txt
	$(PYTHON) -m venv --clear $(TOOLS)/.venv
	$(TOOLS)/.venv/bin/pip install --quiet --disable-pip-version-check --requirement $<
	touch $@
