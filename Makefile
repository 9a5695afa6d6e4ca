# Needs rustup, Python 3.11+, Node 20+ and make. Everything else is installed inside this folder.

PYTHON ?= python3
BIN := .venv/bin
NODE_BIN := node_modules/.bin
PIP := $(BIN)/pip install -q --disable-pip-version-check --no-compile
REDIS := .tools/redis/bin/redis-server
VALKEY := .tools/valkey/bin/valkey-server
POSTGRES := .tools/postgres/bin/postgres
MYSQL := .tools/mysql/bin/mysqld
NEWER_NODE := .tools/node/bin/node
SEMVER := .tools/semver/bin/cargo-semver-checks
PLAYGROUND := $(NODE_BIN)/esbuild --bundle --log-level=warning --loader:.html=copy --outdir=dist/playground examples/playground/index.html examples/playground/playground.*
NODE_TEST := node --test --test-reporter=spec

# A file here stands for a finished build, so that one whose sources have not changed is not repeated.
MADE := target/made
sources = $(shell find $(1) -type f -not -name '*.so' -not -name '*.pyc')
CORE := Cargo.toml Cargo.lock $(call sources,core bindings-shared)
PYTHON_SOURCES := $(CORE) pyproject.toml $(call sources,bindings-python/src) $(wildcard bindings-python/*.* bindings-python/python/daybits/*.pyi)
JS_SOURCES := $(CORE) $(call sources,bindings-wasm/src bindings-wasm/js bindings-wasm/bindgen bindings-wasm/steps) $(wildcard bindings-wasm/*.*)

.PHONY: demo example test test-rust test-python test-js test-limits test-clients test-hosts test-browsers test-release test-floors test-installs
.PHONY: docs test-docs rustdoc
.PHONY: lint lint-rust lint-python lint-js format bench fuzz compatibility wheel dist python js js-draft playground redis sql tools

demo: $(MADE)/python-dev js-draft
	$(PLAYGROUND)
	cargo run --locked -q -p daybits-examples --bin tour --config profile.dev.package.daybits.opt-level=0
	$(BIN)/python examples/tour.py
	node examples/tour.js
	$(BIN)/python examples/sample_data.py dist/sample.rdb
	$(BIN)/daybits inspect dist/sample.rdb
	$(BIN)/daybits report dist/sample.rdb -o dist/report.html
	@echo "Open dist/report.html for the report, and dist/playground/index.html for the playground."

# It takes DATABASE_URL, REDIS_URL and PORT. A full build that is up to date serves as well as a draft.
example: node_modules/better-sqlite3/built
	@$(MAKE) -q $(MADE)/js-full || $(MAKE) --no-print-directory js-draft
	node examples/server/server.js

docs: python playground rustdoc .venv/site site/typedoc/node_modules/installed
	$(BIN)/python site/build.py

test: test-rust test-python test-js test-limits test-clients

test-rust: redis sql
	cargo test --locked --all-features -p daybits -p daybits-tests -p daybits-examples

test-python: python redis sql
	$(BIN)/pytest

test-js: playground redis sql node_modules/better-sqlite3/built
	$(NODE_TEST) tests/js/*.test.js

test-limits: python js
	tests/limits/run

test-clients: js redis tests/clients/node_modules/installed
	$(NODE_TEST) tests/clients/*.test.js

test-hosts: js tests/hosts/node_modules/installed
	$(NODE_TEST) tests/hosts/*.test.js

# It needs Debian's firefox-esr, webkit2gtk-driver, xvfb and libdbus-glib-1-2.
test-browsers: js .tools/firefox
	$(NODE_TEST) tests/browsers/*.test.js

test-docs: docs
	$(NODE_TEST) tests/site/*.test.js

test-release: python js redis $(SEMVER)
	$(BIN)/python tests/release/run.py $(ONLY)

test-floors: wheel js redis
	tests/floors

test-installs: dist
	tests/installs

lint: lint-rust lint-python lint-js

# The last step checks that the released names stay off the docs' front page.
lint-rust: FRONT_PAGE := $(or $(CARGO_TARGET_DIR),target)/doc/daybits/index.html
lint-rust: rustdoc
	cargo fmt --all --check
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	cargo clippy --locked --manifest-path fuzz/Cargo.toml --target-dir target -- -D warnings
	cargo clippy --locked --workspace --all-targets --all-features -- -D warnings
	grep -q 'href="struct.Date.html"' $(FRONT_PAGE) && ! grep -q 'href="struct.Activity.html"' $(FRONT_PAGE)

lint-python: python .venv/site
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest daybits._native --allowlist bindings-python/stubtest-allow.txt

lint-js: js
	$(NODE_BIN)/biome check --error-on-warnings
	$(NODE_BIN)/tsc -p bindings-wasm --noEmit --emitDeclarationOnly false
	$(NODE_BIN)/tsc

format: .venv/installed node_modules/installed
	cargo fmt --all
	cargo fmt --manifest-path fuzz/Cargo.toml
	$(BIN)/ruff check --fix-only -q
	$(BIN)/ruff format -q
	$(NODE_BIN)/biome check --write

bench: python js redis sql
	$(BIN)/python benches/python/run.py $(ONLY)
	node benches/node.js $(ONLY)
	cargo bench --locked -p daybits-benches -- $(ONLY)

# Five minutes for each parser.
fuzz:
	fuzz/run $(ONLY)

# A million random commands against each server.
compatibility:
	for server in redis-server=7.4.7 redis-server=8.8.0 valkey-server=9.1.0; do \
	  test -d .tools/$$server || scripts/conda-install .tools/$$server $$server || exit; \
	  CI=true PROPTEST_CASES=20000 REDIS_SERVER="$(CURDIR)/.tools/$$server/bin/$${server%=*}" \
	    cargo test --locked --all-features -p daybits-tests --test all random_commands || exit; \
	done

# On Linux, zig links against an old glibc, whatever this machine has.
wheel: .venv/installed
	rm -f dist/daybits-*
ifeq ($(shell uname),Linux)
	$(PIP) ziglang==0.15.2
	PATH="$(CURDIR)/$(BIN):$$PATH" maturin build --locked --release --out dist --zig --compatibility manylinux_2_28
else
	$(BIN)/maturin build --locked --release --out dist
endif

dist: wheel node_modules/installed
	$(BIN)/maturin sdist --out dist
	npm pack --silent --pack-destination dist
	cargo package --locked --allow-dirty -p daybits
	cp $(or $(CARGO_TARGET_DIR),target)/package/daybits-*.crate dist

python: .venv/installed $(MADE)/python-release

$(MADE)/python-%: $(PYTHON_SOURCES) | .venv/builder
	rm -f $(MADE)/python-*
	VIRTUAL_ENV="$(CURDIR)/.venv" $(BIN)/maturin develop --locked --profile $* -q
	mkdir -p $(MADE) && touch $@

js: $(MADE)/js-full

js-draft: $(MADE)/js-draft

$(MADE)/js-%: $(JS_SOURCES) node_modules/installed
	rm -f $(MADE)/js-*
	DRAFT=$(filter draft,$*) scripts/with-wasm-target npm run --silent build
	mkdir -p $(MADE) && touch $@

rustdoc: $(MADE)/rustdoc

$(MADE)/rustdoc: $(CORE)
	RUSTDOCFLAGS="-D warnings" cargo doc --locked -q --no-deps --all-features -p daybits
	mkdir -p $(MADE) && touch $@

playground: js
	$(PLAYGROUND)

# Without a server, the tests that need one say that they were skipped; with CI set, they fail.
redis:
	@test -x $(REDIS) || scripts/conda-install .tools/redis redis-server=8.8.0 || echo "No Redis 8.8: live tests are skipped."
	@test -x $(VALKEY) || scripts/conda-install .tools/valkey valkey-server=9.1.0 || echo "No Valkey 9.1: its tests are skipped."

# The same goes for these. Node 20 has no node:sqlite, so a later one tests that driver.
sql:
	@test -x $(POSTGRES) || scripts/conda-install .tools/postgres postgresql=18.6 || echo "No PostgreSQL 18: its tests are skipped."
	@test -x $(MYSQL) || scripts/conda-install .tools/mysql mysql-server=9.6.0 || echo "No MySQL 9.6: its tests are skipped."
	@test -x $(NEWER_NODE) || scripts/conda-install .tools/node nodejs=24 || echo "No Node 24: node:sqlite is not tested."

# What only the slower suites need.
tools: .tools/firefox tests/hosts/node_modules/installed $(SEMVER)

.tools/firefox:
	scripts/conda-install $@ firefox=99.0

# Built without optimisation, as it compiles for far longer than it runs.
$(SEMVER):
	CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_PROFILE_RELEASE_LTO=off CARGO_PROFILE_RELEASE_CODEGEN_UNITS=16 \
	  cargo install -q --locked --root .tools/semver cargo-semver-checks@0.51.0

# As much as the build and the demo need.
.venv/builder: requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(PIP) -c requirements-dev.txt maturin numpy pandas tqdm tzdata
	touch $@

.venv/installed: .venv/builder
	$(PIP) -r requirements-dev.txt
	touch $@

.venv/site: .venv/installed site/requirements.txt
	$(PIP) -c requirements-dev.txt -r site/requirements.txt
	touch $@

node_modules/installed: package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund
	touch $@

# It takes a ready-made binary if it can reach one, and otherwise compiles SQLite.
node_modules/better-sqlite3/built: node_modules/installed
	npm rebuild better-sqlite3
	touch $@

%/node_modules/installed: %/package-lock.json
	cd $* && npm ci --ignore-scripts --no-audit --no-fund
	touch $@
