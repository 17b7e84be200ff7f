"""The command `rparity`."""

import os
import sys
import warnings
from collections.abc import Sequence

from rparity._core.errors import RParityError
from rparity.cli._options import parse_options

__all__ = ["main"]

_FAILED = 2
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line.

    Args:
        argv: The words after `rparity`; by default those of this process.

    Returns:
        The exit status.

    Examples:
        >>> main(["fit", "passed ~ hours", "students"])
        n= 10 ...
        0
    """
    try:
        options = parse_options(sys.argv[1:] if argv is None else argv)
        from rparity.cli._commands import run  # only now, so that --help is quick

        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: _say(f"warning: {message}")
            status = run(options)
        sys.stdout.flush()
    except RParityError as error:
        _say(f"error: {error}")
        return _FAILED
    except KeyboardInterrupt:
        _say("interrupted")
        return _INTERRUPTED
    except BrokenPipeError:
        # Python would flush the closed pipe again on its way out, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except (OSError, MemoryError) as error:
        _say(f"error: {error or 'out of memory'}")
        return _FAILED
    return status


def _say(message: str) -> None:
    print(f"rparity: {message}", file=sys.stderr)
