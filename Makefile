PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --constraint constraints.txt --no-compile
# pip would compile on one core, the libraries' own tests included. Like pip, this passes over files that do not compile.
COMPILE := $(BIN)/python -W ignore -m compileall -qq -j 0 -x '/tests?/' .venv/lib || true
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist worksteal
BIOME := npx --yes @biomejs/biome@2.6.12

.PHONY: run test quick test-cluster lint format docs chromium engines nginx

run: .venv/.installed
	$(BIN)/tuneboard ui --open $(ARGS)

# Every test but the cluster's. One that needs root, a download, Chromium, nginx or llama.cpp skips where that is lacking.
test: .venv/.installed-dev chromium engines nginx
	$(BIN)/python -m compileall -q core webui
	PATH="$(CURDIR)/.venv/engines/bin:$$PATH" $(PYTEST) $(ARGS)

# The linters, and the tests that are not marked slow: see tests/conftest.py.
quick: lint
	$(PYTEST) -m "not slow and not cluster" $(ARGS)

# DeepSpeed, two machines on loopback, and a Slurm of one node. Slurm's tests need root, and skip without it.
test-cluster: .venv/.installed-dev
	$(INSTALL) --editable ".[deepspeed]"
	$(COMPILE)
	@if ! command -v slurmd >/dev/null && [ "$$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; then \
		apt-get update && apt-get install -y --no-install-recommends slurmctld slurmd slurm-client munge g++; fi
	PATH="$(CURDIR)/$(BIN):$$PATH" OMP_NUM_THREADS=1 $(BIN)/pytest -m cluster $(ARGS)

# Biome, for the JavaScript, needs Node.js. Neither `make run` nor `make test` does.
lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIOME) check --error-on-warnings

format: .venv/.installed-dev
	$(BIN)/ruff format .
	$(BIOME) check --write

docs: .venv/.installed
	$(BIN)/python -m core.config.reference > docs/options.md

# The tests spend most of their time in the interpreter, and pyenv's, for one, is built without optimisations. So a .venv
# that is made for development takes conda-forge's build of the same Python, if micromamba can fetch it.
.venv/.installed-dev engines nginx: MICROMAMBA := $(shell command -v micromamba)
$(BIN)/python:
	if [ -n "$(MICROMAMBA)" ] && micromamba create -y -q -p "$(CURDIR)/.venv/python" -c conda-forge \
		"python=$$($(PYTHON) -c 'import sysconfig; print(sysconfig.get_python_version())')"; \
	then .venv/python/bin/python -m venv .venv; else $(PYTHON) -m venv .venv; fi

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	$(COMPILE)
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[dev]"
	$(COMPILE)
	touch $@ .venv/.installed

# Debian's packages where we may install them; Playwright's own build elsewhere. Without either, the browser tests skip.
chromium: .venv/.installed-dev
	-@if command -v chromium-headless-shell >/dev/null; then :; \
	elif [ "$$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; then \
		apt-get update && apt-get install -y --no-install-recommends chromium chromium-headless-shell; \
	else command -v chromium >/dev/null || $(BIN)/playwright install chromium; fi

# Debian's nginx, the proxy of the browser tests. It is unpacked, since installing it would start a server on port 80.
nginx: | $(BIN)/python
	-@if command -v nginx >/dev/null || [ -e .venv/engines/bin/nginx ]; then :; \
	elif grep -qs '^ID=debian' /etc/os-release; then \
		{ [ "$$(id -u)" != 0 ] || apt-get update; } && mkdir -p .venv/engines/nginx && cd .venv/engines/nginx && \
		apt-get download nginx && dpkg-deb --extract nginx_*.deb . && \
		mkdir -p ../bin && ln -sf ../nginx/usr/sbin/nginx ../bin/; fi

# llama.cpp and Ollama, in which GGUF exports are tested. Without them, those tests skip.
engines: | $(BIN)/python
	@if [ ! -e .venv/engines/bin/ollama ] && command -v micromamba >/dev/null; then \
		for pair in llama.cpp:llama-server llama.cpp:llama-quantize ollama:ollama; do \
			place="$(CURDIR)/.venv/engines/$${pair%:*}"; \
			[ -d "$$place" ] || micromamba create -y -q -p "$$place" -c conda-forge "$${pair%:*}=*=cpu*" || continue; \
			mkdir -p .venv/engines/bin && ln -sf "$$place/bin/$${pair#*:}" .venv/engines/bin/; \
		done; \
	fi
