"""Finding and running Rscript."""

import contextlib
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from rparity.testing._errors import RError

_VARIABLE = "RPARITY_RSCRIPT"
_POLL_SECONDS = 0.05


def find_rscript(packages: Sequence[str], rscript: str | os.PathLike[str] | None = None) -> str:
    """The given program, or a package's own (RPARITY_RSCRIPT_RWEKA), or the general one."""
    variables = [*(f"{_VARIABLE}_{package.upper()}" for package in packages), _VARIABLE]
    wanted = rscript or next(filter(None, map(os.environ.get, variables)), "Rscript")
    found = shutil.which(Path(wanted).expanduser())
    if found is None:
        raise RError(
            f"R is needed, but {str(wanted)!r} was not found. Install R and put Rscript on PATH, "
            f"or give its path in the environment variable {_VARIABLE}."
        )
    return found


def run_rscript(command: list[str], log: Path, timeout: float, progress: Callable[[], int]) -> str:
    """Run until R ends, or `progress` stands still for `timeout` seconds.

    Returns how it ended, as the explanation for any question that it left open.
    """
    with log.open("wb") as output:
        try:
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env={**os.environ, "LANGUAGE": "en", "TZ": "UTC"},
                start_new_session=True,
            )
        except OSError as error:
            raise RError(f"Cannot run {command[0]}: {error}.") from None
    try:
        if not _wait(process, timeout, progress):
            return (
                f"R gave no answer within {timeout:g} s, and was stopped. Raise timeout= to wait."
            )
    finally:
        _kill(process)
    last_words = log.read_text(encoding="utf-8", errors="replace").strip()[-1000:]
    return f"{command[0]} ended with status {process.returncode} and no answer. {last_words}"


def _wait(process: subprocess.Popen[bytes], timeout: float, progress: Callable[[], int]) -> bool:
    done, deadline = progress(), time.monotonic() + timeout
    while process.poll() is None:
        time.sleep(_POLL_SECONDS)
        if progress() != done:
            done, deadline = progress(), time.monotonic() + timeout
        if time.monotonic() > deadline:
            return False
    return True


def _kill(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        # Rscript may be a shell script, whose children would outlive it.
        if hasattr(os, "killpg"):
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()
