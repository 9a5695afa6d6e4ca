# Needs rustup, Python 3.11+, Node 20+ and make. Everything else is installed inside this folder.

PYTHON ?= python3
BIN := .venv/bin
NODE_BIN := node_modules/.bin
REDIS := .tools/redis/bin/redis-server
VALKEY := .tools/valkey/bin/valkey-server
SEMVER := .tools/semver/bin/cargo-semver-checks

.PHONY: demo test test-rust test-python test-js test-limits test-hosts test-browsers test-release test-floors wheel lint format bench fuzz compatibility dist test-installs python js playground redis
.NOTPARALLEL:

demo: python playground
	cargo run --locked -q -p daybits-examples --bin tour
	$(BIN)/python examples/tour.py
	node examples/tour.js
	$(BIN)/python examples/sample_data.py dist/sample.rdb
	$(BIN)/daybits inspect dist/sample.rdb
	$(BIN)/daybits report dist/sample.rdb -o dist/report.html
	@echo "Open dist/report.html for the report, and dist/playground/index.html for the playground."

test: test-rust test-python test-js test-limits

test-rust: redis
	cargo test --locked --all-features -p daybits -p daybits-tests -p daybits-examples

test-python: python redis
	$(BIN)/pytest

test-js: playground redis
	node --test --test-reporter=spec tests/js/*.test.js

test-limits: python js
	tests/limits/run

test-hosts: js tests/hosts/node_modules/installed
	node --test --test-reporter=spec tests/hosts/*.test.js

# It needs Debian's firefox-esr, webkit2gtk-driver, xvfb and libdbus-glib-1-2.
test-browsers: js
	test -d .tools/firefox || scripts/conda-install .tools/firefox firefox=99.0
	node --test --test-reporter=spec tests/browsers/*.test.js

test-release: python js redis $(SEMVER)
	$(BIN)/python tests/release/run.py $(ONLY)

test-floors: wheel js redis
	tests/floors

test-installs: dist
	tests/installs

lint: python js
	cargo fmt --all --check
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	cargo clippy --locked --manifest-path fuzz/Cargo.toml --target-dir target -- -D warnings
	cargo clippy --locked --workspace --all-targets --all-features -- -D warnings
	RUSTDOCFLAGS="-D warnings" cargo doc --locked -q --no-deps --all-features -p daybits
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest daybits._native --allowlist bindings-python/stubtest-allow.txt
	$(NODE_BIN)/biome check --error-on-warnings
	$(NODE_BIN)/tsc -p bindings-wasm --noEmit --emitDeclarationOnly false
	$(NODE_BIN)/tsc

format: .venv/installed node_modules/installed
	cargo fmt --all
	cargo fmt --manifest-path fuzz/Cargo.toml
	$(BIN)/ruff check --fix-only -q
	$(BIN)/ruff format -q
	$(NODE_BIN)/biome check --write

bench: python js redis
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
	    cargo test --locked --all-features -p daybits-tests --test redis random_commands || exit; \
	done

# On Linux, zig links against an old glibc, whatever this machine has.
wheel: .venv/installed
	rm -f dist/daybits-*
ifeq ($(shell uname),Linux)
	$(BIN)/pip install -q --disable-pip-version-check ziglang==0.15.2
	PATH="$(CURDIR)/$(BIN):$$PATH" maturin build --locked --release --out dist --zig --compatibility manylinux_2_28
else
	$(BIN)/maturin build --locked --release --out dist
endif

dist: wheel node_modules/installed
	$(BIN)/maturin sdist --out dist
	npm pack --silent --pack-destination dist
	cargo package --locked --allow-dirty -p daybits
	cp $(or $(CARGO_TARGET_DIR),target)/package/daybits-*.crate dist

python: .venv/installed
	VIRTUAL_ENV="$(CURDIR)/.venv" $(BIN)/maturin develop --locked --release -q

js: node_modules/installed
	scripts/with-wasm-target npm run --silent build

playground: js
	$(NODE_BIN)/esbuild --bundle --log-level=warning --loader:.html=copy --outdir=dist/playground examples/playground/index.html examples/playground/playground.*

# Without a server, the tests that need one say that they were skipped; with CI set, they fail.
redis:
	@test -x $(REDIS) || scripts/conda-install .tools/redis redis-server=8.8.0 || echo "No Redis 8.8: live tests are skipped."
	@test -x $(VALKEY) || scripts/conda-install .tools/valkey valkey-server=9.1.0 || echo "No Valkey 9.1: its tests are skipped."

# Built with little optimisation, as it compiles for far longer than it runs.
$(SEMVER):
	CARGO_PROFILE_RELEASE_OPT_LEVEL=1 CARGO_PROFILE_RELEASE_LTO=off CARGO_PROFILE_RELEASE_DEBUG=false \
	  cargo install -q --locked --root .tools/semver cargo-semver-checks@0.51.0

.venv/installed: requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --disable-pip-version-check -r requirements-dev.txt
	touch $@

node_modules/installed: package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund
	touch $@

tests/hosts/node_modules/installed: tests/hosts/package-lock.json
	cd tests/hosts && npm ci --ignore-scripts --no-audit --no-fund
	touch $@
