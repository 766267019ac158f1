PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
WEB := services/gateway/web
INSTALLED := .venv/installed
export PATH := $(BIN):$(PATH)
# Tests and benchmarks start hundreds of processes, and each would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-servers test-browser check desk infra stack up chaos month bench eval lock programs

demo: $(INSTALLED) ## Book a sample invoice in the demo shop
	@$(BIN)/python -m examples.demo

test: $(INSTALLED) programs $(WEB)/node_modules ## The tests, on real Kafka, PostgreSQL and Chromium
	@cd $(WEB) && npm run --silent build -- --logLevel error
	$(BIN)/pytest -q --ignore=tests/servers --numprocesses=2 --dist=loadfile

test-servers: $(INSTALLED) programs ## The tests against third-party servers, such as a real ERP
	$(BIN)/python -m tools.servers --install
	$(BIN)/pytest -q tests/servers

test-browser: $(INSTALLED) programs $(WEB)/node_modules
	$(BIN)/pytest -q -m browser

check: $(INSTALLED) $(WEB)/node_modules ## Linters and type checkers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	cd $(WEB) && npm run --silent lint && npm run --silent typecheck

desk: $(INSTALLED) ## AgentDesk with the shop, in one process
	@$(BIN)/python -m tools.agentdesk

infra: $(INSTALLED) ## Kafka and PostgreSQL on loopback
	@tools/system-packages.sh
	@$(BIN)/python -m tools.infra

stack: $(INSTALLED) ## The same, with every service as its own process and the shop
	@tools/system-packages.sh
	@$(BIN)/python -m tools.stack

up: ## The stack through Docker Compose
	docker compose up --build

chaos: $(INSTALLED) programs ## Faults under load, judged from the API's own log
	$(BIN)/python -m bench.chaos
	$(BIN)/python -m bench.chaos --cluster

month: $(INSTALLED) programs ## A quarter's post, from a real mailbox into a real ERP's ledger
	$(BIN)/python -m bench.month $(ARGS)

bench: $(INSTALLED) programs ## Speed, side by side; exits 1 on a missed goal
	$(BIN)/python -m bench

eval: $(INSTALLED) ## Accuracy; exits 1 if a figure is worse than its floor
	@tools/system-packages.sh
	$(BIN)/python -m evals $(ARGS)

lock: $(INSTALLED) ## Pin the dependencies of pyproject.toml
	$(BIN)/uv pip compile -q pyproject.toml --group dev --no-header --no-annotate -o requirements/dev.txt
	tools/requirements.sh

programs: $(INSTALLED)
	@tools/system-packages.sh
	@$(BIN)/python -m tools.programs

$(INSTALLED): pyproject.toml requirements/dev.txt
	@echo "Installing into .venv" >&2
	@test -x $(BIN)/python || $(PYTHON) -m venv .venv
	@test -x $(BIN)/uv || $(BIN)/python -m pip install -q -c requirements/dev.txt uv
	@$(BIN)/uv pip install -q --python $(BIN)/python --compile-bytecode -r requirements/dev.txt
	@$(BIN)/uv pip install -q --python $(BIN)/python --no-deps -e .
	@touch $@

$(WEB)/node_modules: $(WEB)/package-lock.json
	cd $(WEB) && npm ci --no-audit --no-fund --silent
	@touch $@
