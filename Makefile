PYTHON ?= python3
# DVC runs each stage with the first `python` on PATH.
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: repro test test-slow lint regenerate bench

repro: .venv/ready
	.venv/bin/dvc repro

test: .venv/ready-dev
	.venv/bin/python -m pytest -q -rs -n 2 --dist loadgroup -m "not slow"

test-slow: .venv/ready-dev
	.venv/bin/python -m pytest -q -rs -n 2 --dist loadgroup -m slow

lint: .venv/ready-dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache

regenerate: .venv/ready
	bash .ci/regenerate

bench: .venv/ready-dev
	.venv/bin/python -m pip install -q -r benchmarks/requirements.txt
	.venv/bin/python -m benchmarks $(ONLY)

.venv/ready: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install -q -r requirements.txt -e .
	.venv/bin/python -m compileall -q src
	touch $@

.venv/ready-dev: .venv/ready requirements-dev.txt
	.venv/bin/python -m pip install -q -r requirements-dev.txt
	touch $@
