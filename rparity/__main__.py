"""The process behind the command `rparity` and `python -m rparity`."""

import gc
import sys

from rparity.cli import main

_ALLOCATIONS_BETWEEN_COLLECTIONS = 500_000


def _run() -> int:
    # Searching the imported libraries for garbage, also at exit, is a third of a small fit's time.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    status = main()
    gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(_run())
