"""Finding and running Rscript."""

import contextlib
import os
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from importlib import resources
from pathlib import Path

from rparity.testing._errors import RError

DEFAULT_TIMEOUT = 600.0
LEAST_R_VERSION = "4.0.0"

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
    return str(Path(found).absolute())


def write_program(folder: Path, *parts: str) -> Path:
    """Join files of r/ into one, whose names can neither mask the user's nor be masked by them."""
    sources = resources.files(__package__) / "r"
    code = "\n".join((sources / f"{part}.R").read_text("utf-8") for part in ("answers", *parts))
    program = folder / "main.R"
    program.write_text(f"invisible(local({{\n{code}}}, new.env(parent = .BaseNamespaceEnv)))\n")
    return program


class _Terminated(BaseException):
    """A signal that ends the process, raised so that everything is cleaned up first."""


@contextlib.contextmanager
def cleaning_up() -> Iterator[None]:
    """Let the block's `finally` clauses run, also if Python is told to end during it."""

    def terminate(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_IGN)  # a second one must not cut the cleaning short
        raise _Terminated(number)

    in_main = threading.current_thread() is threading.main_thread()
    endings = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    caught = [n for n in endings if in_main and signal.getsignal(n) == signal.SIG_DFL]
    try:
        try:
            for number in caught:
                signal.signal(number, terminate)
            yield
        finally:
            for number in caught:
                signal.signal(number, signal.SIG_DFL)
    except _Terminated as ending:
        signal.raise_signal(ending.args[0])
        raise
    except OSError as error:
        raise RError(f"Cannot exchange files with R: {error}.") from None


def start_r(
    command: list[str], folder: Path, cwd: Path | None = None, **variables: str
) -> subprocess.Popen[bytes]:
    """Start R in a process group of its own. Its messages and temporary files go to `folder`."""
    with (folder / "log").open("wb") as log:
        try:
            return subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL if cwd else log,
                stderr=log,
                cwd=cwd,
                env={
                    **os.environ,
                    "RPARITY_FOLDER": str(folder),
                    "TMPDIR": str(folder),
                    **variables,
                },
                start_new_session=True,
            )
        except OSError as error:
            raise RError(f"Cannot run {command[0]}: {error}.") from None


def stop_r(process: subprocess.Popen[bytes]) -> None:
    """End R and all that it started."""
    if hasattr(os, "killpg"):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def last_words(folder: Path) -> str:
    """The end of R's messages."""
    return (folder / "log").read_text(encoding="utf-8", errors="replace").strip()[-1000:]


def too_slow(timeout: float) -> str:
    """What to say when R has been stopped."""
    return f"R gave no answer within {timeout:g} s, and was stopped. Raise timeout= to wait."


def run_rscript(
    command: list[str], folder: Path, timeout: float, progress: Callable[[], int]
) -> str:
    """Run until R ends, or `progress` stands still for `timeout` seconds.

    Returns how it ended, as the explanation for any question that it left open.
    """
    process = start_r(command, folder, LANGUAGE="en", TZ="UTC")
    try:
        if not _wait(process, timeout, progress):
            return too_slow(timeout)
    finally:
        stop_r(process)
    status = process.returncode
    return f"{command[0]} ended with status {status} and no answer. {last_words(folder)}"


def _wait(process: subprocess.Popen[bytes], timeout: float, progress: Callable[[], int]) -> bool:
    done, deadline = progress(), time.monotonic() + timeout
    while process.poll() is None:
        time.sleep(_POLL_SECONDS)
        if progress() != done:
            done, deadline = progress(), time.monotonic() + timeout
        if time.monotonic() > deadline:
            return False
    return True
