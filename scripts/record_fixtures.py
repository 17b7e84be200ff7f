"""Record R's answers into tests/fixtures/. Arguments go to pytest, to choose some of the tests.

It needs the R of environments/r.yml, and for J48 that of environments/r-weka.yml. On a processor
with AVX-512, run it under OPENBLAS_CORETYPE=Haswell, whose last bits the other kernels share.
"""

import sys

import pytest

if __name__ == "__main__":
    sys.exit(pytest.main(["--record-r", *sys.argv[1:]]))
