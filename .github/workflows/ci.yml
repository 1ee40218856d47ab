name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - run: bash .ci/run
      - name: Compare the metrics with the base branch
        if: ${{ !cancelled() }}
        env:
          BASE: origin/${{ github.base_ref || github.event.repository.default_branch }}
        run: |
          echo "## Metrics against $BASE" >> "$GITHUB_STEP_SUMMARY"
          .venv/bin/dvc metrics diff --md "$BASE" >> "$GITHUB_STEP_SUMMARY"
  # The committed results must come out the same on a laptop.
  laptops:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
          cache: pip
      - run: pip install -r requirements.txt -e .
      - run: bash .ci/regenerate
      - run: elbowroom init "$RUNNER_TEMP/own" --data data/raw/wholesale.csv
      - run: dvc repro
        working-directory: ${{ runner.temp }}/own
