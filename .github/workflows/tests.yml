name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  PYTHONUTF8: "1" # The tests' own files are UTF-8, which is not the default on Windows.

jobs:
  newest:
    name: Python ${{ matrix.python }} on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python start.py test

  dependencies:
    name: ${{ matrix.name }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: Oldest dependencies, python: "3.11", install: --resolution lowest-direct }
          - { name: Compiled sqlglot, python: "3.14", install: sqlglotc }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: pip install uv && uv venv
      - run: uv pip install --editable . ${{ matrix.install }}
      # This keeps what is installed, and adds the newest test tools that go with it.
      - run: uv pip install --editable '.[test]'
      - run: .venv/bin/python -m pytest --ignore tests/browser

  servers:
    name: Real HiveServer2
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - id: java
        uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "8"
      - run: python start.py test tests/remote/test_real_servers.py
        env:
          JAVA8_HOME: ${{ steps.java.outputs.path }}
          REQUIRE_HIVE: "1"

  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python start.py lint
