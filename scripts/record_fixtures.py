"""Record R's answers into tests/fixtures/. Arguments go to pytest, to choose some of the tests.

It needs the R of environments/r.yml, and for J48 that of environments/r-weka.yml.
"""

import sys

import pytest

if __name__ == "__main__":
    sys.exit(pytest.main(["--record-r", *sys.argv[1:]]))
