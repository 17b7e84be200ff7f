"""Finding and running Rscript."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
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


class _Terminated(BaseException):
    """A signal that ends the process, raised so that everything is cleaned up first."""


@contextlib.contextmanager
def workspace() -> Iterator[Path]:
    """A private folder for the data. It goes, and R with it, also if Python is told to end."""

    def terminate(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_IGN)  # a second one must not cut the cleaning short
        raise _Terminated(number)

    in_main = threading.current_thread() is threading.main_thread()
    endings = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    caught = [
        number for number in endings if in_main and signal.getsignal(number) == signal.SIG_DFL
    ]
    try:
        try:
            for number in caught:
                signal.signal(number, terminate)
            with tempfile.TemporaryDirectory(prefix="rparity-") as name:
                yield Path(name)
        finally:
            for number in caught:
                signal.signal(number, signal.SIG_DFL)
    except _Terminated as ending:
        signal.raise_signal(ending.args[0])
        raise
    except OSError as error:
        raise RError(f"Cannot exchange files with R: {error}.") from None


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
                env={**os.environ, "LANGUAGE": "en", "TZ": "UTC", "TMPDIR": str(log.parent)},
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
    if hasattr(os, "killpg"):  # R's children would outlive it
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
