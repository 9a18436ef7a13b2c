#!/usr/bin/env bash
# Runs all the tests: Rust's, and then those of the Python package, which it installs in target/python.
set -euo pipefail
cd "$(dirname "$0")"

cargo test --all-features

[ -x target/python/bin/pip ] || python3 -m venv target/python
target/python/bin/pip install --quiet --group test .
target/python/bin/pytest
