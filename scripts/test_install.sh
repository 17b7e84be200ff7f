#!/bin/sh
# Installs the committed project from a wheel and from a git URL into a new environment outside
# the checkout, and runs the main job there with the package's folder read-only.
set -eu
project=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
cd "$work"
python3 -m venv venv
export XDG_CACHE_HOME="$work/cache"

main_job() {
    package=$(venv/bin/python -c 'import rparity; print(rparity.__path__[0])')
    # Root ignores permissions, but nobody can make a cache folder where a file has its name.
    find "$package" -name __pycache__ -prune -exec rm -r {} +
    find "$package" -type d -exec sh -c 'touch "$1/__pycache__"' sh {} \;
    chmod -R a-w "$package"
    rm -f tree.png
    venv/bin/rparity fit 'Survived ~ .' titanic --plot tree.png > tree.txt
    chmod -R u+w "$package"
    find "$package" -name __pycache__ -delete
    grep 'Sex=male 577 109' tree.txt
    test -s tree.png
}

venv/bin/python -m pip wheel --quiet --no-deps --wheel-dir wheel "$project"
venv/bin/python -m pip install --quiet wheel/*.whl
main_job
venv/bin/python -m pip install --quiet --no-deps --force-reinstall "git+file://$project"
main_job
