"""An R that runs the script once and then stays, to answer questions about what it left.

Python and R exchange files in a folder (see r/script.R). All that is known of a session is in that
folder, so the workers of pytest-xdist can share one by taking turns.
"""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock

from rparity._core.rfile.objects import RObject
from rparity._core.rfile.reader import read_file
from rparity._core.rfile.writer import write_rds
from rparity.testing._errors import RError
from rparity.testing._rscript import (
    LEAST_R_VERSION,
    cleaning_up,
    last_words,
    start_r,
    stop_r,
    too_slow,
    write_program,
)
from rparity.testing._script.sources import Sources
from rparity.testing._sums import digest

_POLL_SECONDS = 0.005
_MOST_SESSIONS = 8  # that one process keeps alive during a run of pytest

_started: list[tuple[Path, subprocess.Popen[bytes]]] = []  # in the shared folder, oldest first


class Session:
    """R for one script and its data. It starts with the first question."""

    def __init__(self, sources: Sources, program: str, timeout: float, may_share: bool) -> None:
        self._sources, self._program, self._timeout = sources, program, timeout
        self._process: subprocess.Popen[bytes] | None = None
        self._own_turn = threading.RLock()
        plugin = sys.modules.get("rparity._pytest_plugin")
        run = plugin.RUNS[-1] if may_share and plugin and plugin.RUNS else None
        self._is_shared = run is not None
        if run:
            self._root, self._owner = Path(run[0]), run[1]
        else:
            self._root, self._owner = Path(tempfile.mkdtemp(prefix="rparity-")), os.getpid()
            self._children: list[subprocess.Popen[bytes]] = []
            weakref.finalize(self, _end, self._root, self._children, self._owner)
        key = json.dumps([str(sources.script), sources.facts, program, timeout])
        self._folder = self._root / digest(key).split()[1]

    def overview(self) -> RObject:
        """The script's variables, its draws, and the versions of R and its packages."""
        with self._running():
            return read_file(self._folder / "ready.rds").content

    def ask(self, about: str, code: str, **details: Any) -> RObject:
        """R's reply about the value of some code, its printed text, or a model."""
        question, reply = self._folder / "question.rds", self._folder / "reply.rds"
        with self._running():
            write_rds(draft := self._folder / "draft", {"about": about, "code": code, **details})
            draft.replace(question)
            if not self._appears(reply):
                ending = self._ending()
                self._stop()
                raise RError(f"R could not evaluate {code}. {ending}")
            found = read_file(reply).content
            reply.unlink()
        if "error" in found:
            script = self._sources.script.name
            raise RError(f"R cannot evaluate {code} after {script}: {found['error'].item()}")
        return found

    def close(self) -> None:
        """End R, unless other tests may still need it."""
        if not self._is_shared:
            self._stop()

    @contextlib.contextmanager
    def turn(self, name: str) -> Iterator[None]:
        """Keep out the threads and pytest's workers that want a turn of the same name."""
        self._root.mkdir(mode=0o700, exist_ok=True)
        with FileLock(self._root / f"{name}.lock") if self._is_shared else self._own_turn:
            yield

    @contextlib.contextmanager
    def _running(self) -> Iterator[None]:
        failure = self._folder.with_suffix(".failed")
        with cleaning_up(), self.turn(self._folder.name):
            if failure.exists():
                raise RError(failure.read_text("utf-8"))
            try:
                if not (self._folder / "ready.rds").exists() and (error := self._run_script()):
                    self._stop()
                    if self._is_shared:  # or each test would wait for the same failure
                        failure.write_text(error, "utf-8")
                    raise RError(error)
                yield
            except RError:
                raise
            except BaseException:  # R would go on, and give its reply to the next question
                self._stop()
                raise

    def _run_script(self) -> str | None:
        """Why it failed, if it did."""
        script, folder = self._sources.script, self._folder
        folder.mkdir(exist_ok=True)
        start = {"script": script.name, "data": self._sources.data, "root": str(self._root)}
        start |= {"python": self._owner, "least_version": LEAST_R_VERSION}
        write_rds(folder / "start.rds", start)
        watcher = str(write_program(folder, "plain", "script"))
        name = f"./{script.name}" if script.name.startswith("-") else script.name
        self._process = start_r([self._program, name], folder, script.parent, R_TESTS=watcher)
        (folder / "pid").write_text(str(self._process.pid))
        self._register(self._process)
        if self._appears(folder / "ready.rds"):
            return None
        where = script.name
        if (folder / "lines.rds").exists():
            first, last = read_file(folder / "lines.rds").content.integers()
            where += f", line {first}" + f" to line {last}" * int(last > first)
        return f"{where}: {self._ending()}"

    def _register(self, process: subprocess.Popen[bytes]) -> None:
        if not self._is_shared:
            self._children.append(process)
            return
        _started.append((self._folder, process))
        if len(_started) > _MOST_SESSIONS:
            folder, oldest = _started.pop(0)
            if oldest.poll() is None:
                with self.turn(folder.name):
                    stop_r(oldest)
                    shutil.rmtree(folder, ignore_errors=True)

    def _appears(self, file: Path) -> bool:
        deadline = time.monotonic() + self._timeout
        while not file.exists() and not self._has_ended() and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        return file.exists()

    def _own_process(self) -> subprocess.Popen[bytes] | None:
        """None if another worker started the R that is in the folder."""
        pid = _pid_in(self._folder)
        known = [self._process, *(process for _, process in _started)]
        return next((process for process in known if process and process.pid == pid), None)

    def _has_ended(self) -> bool:
        process = self._own_process()
        return process is not None and process.poll() is not None

    def _ending(self) -> str:
        process = self._own_process()
        if process is None or process.poll() is None:
            return too_slow(self._timeout)
        words = last_words(self._folder).removesuffix("Execution halted").strip()
        return f"R stopped with status {process.returncode}.\n{words}".strip()

    def _stop(self) -> None:
        if process := self._own_process():
            stop_r(process)
        else:
            _kill(self._folder)
        shutil.rmtree(self._folder if self._is_shared else self._root, ignore_errors=True)


def end_run(root: Path) -> None:
    """End the sessions that the tests of one run of pytest shared, and remove their files."""
    for folder, process in _started:
        if folder.parent == root and process.poll() is None:
            stop_r(process)
            shutil.rmtree(folder, ignore_errors=True)
    for file in root.glob("*/pid"):
        _kill(file.parent)
    shutil.rmtree(root, ignore_errors=True)


def _end(root: Path, processes: list[subprocess.Popen[bytes]], owner: int) -> None:
    if os.getpid() == owner:  # a forked child has a copy of every session
        for process in processes:
            if process.poll() is None:
                stop_r(process)
        shutil.rmtree(root, ignore_errors=True)


def _pid_in(folder: Path) -> int | None:
    with contextlib.suppress(FileNotFoundError, ValueError):
        return int((folder / "pid").read_text())
    return None


def _kill(folder: Path) -> None:
    """End the R that another process started there."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        if (pid := _pid_in(folder)) and hasattr(os, "killpg"):
            os.killpg(pid, signal.SIGKILL)
        elif pid:
            os.kill(pid, signal.SIGTERM)
