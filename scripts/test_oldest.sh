#!/bin/sh
# Runs a few tests on the oldest versions of the dependencies that pyproject.toml allows.
set -eu
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
python3 -m venv "$work"
sed -n '/^dependencies/,/^]/s/^ *"\([a-z0-9-]*\)>=\([0-9.]*\).*/\1==\2/p' pyproject.toml > "$work/oldest"
"$work/bin/python" -m pip install --quiet --constraint "$work/oldest" --editable '.[test]'
"$work/bin/python" -m pytest --quiet --numprocesses auto -m 'not live_r' \
    -k 'not (ctree or party or forest or Forest or c50 or j48 or id3)' \
    tests/test_contract.py tests/test_sql.py tests/test_released.py tests/base/test_factors.py \
    tests/formula/test_functions.py tests/classical/test_samples.py tests/stats/test_lm.py
