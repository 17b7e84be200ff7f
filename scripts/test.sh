#!/bin/sh
# Installs rparity into a virtual environment (.venv, or $VENV) and runs the tests.
# Arguments go to pytest.
set -eu
cd "$(dirname "$0")/.."
venv=${VENV:-.venv}
python3 -m venv "$venv"
"$venv/bin/python" -m pip install --quiet --editable '.[test]'
exec "$venv/bin/python" -m pytest --numprocesses auto --dist worksteal "$@"
