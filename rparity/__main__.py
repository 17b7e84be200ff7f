"""`python -m rparity`, the same as the command `rparity`."""

import sys

from rparity.cli import main

if __name__ == "__main__":
    sys.exit(main())
