"""Signals, workers and forks."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from rparity import set_threads
from rparity._core.runtime.job import Job
from rparity._core.runtime.threads import thread_count
from tests.engines import ALL

on_posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and fork")

# Each engine is fitted over and over until a signal comes, at moments spread over one fit.
INTERRUPTING = """
import os, signal, sys, threading, time, warnings
from tests.engines import fitted, many_passengers

warnings.simplefilter("ignore")
signal.signal(signal.SIGINT, signal.default_int_handler)
for engine in sys.argv[1:]:
    data = many_passengers(engine, 12_000)
    expected, started = str(fitted(engine, data)), time.monotonic()
    fitted(engine, data)
    seconds = time.monotonic() - started
    for share in (0.3, 0.5, 0.7, 0.9):
        try:
            threading.Timer(share * seconds, os.kill, (os.getpid(), signal.SIGINT)).start()
            deadline = time.monotonic() + seconds + 20
            while time.monotonic() < deadline:
                fitted(engine, data)
            sys.exit(f"{engine} lost a signal")
        except KeyboardInterrupt:
            pass
    assert str(fitted(engine, data)) == expected, engine
    print(engine)
"""
FORKING = """
import multiprocessing, sys
from rparity import set_seed
from rparity.base import sample

def draw(queue):
    queue.put(tuple(sample(10**6, 3)))

def distinct():
    context = multiprocessing.get_context("fork")
    queue = context.SimpleQueue()
    for _ in range(3):
        context.Process(target=draw, args=(queue,)).start()
    return len({queue.get() for _ in range(3)})

sample(10**6, 3)
print(distinct())
set_seed(1)
print(distinct())
"""


def run(code, *arguments):
    root = Path(__file__).parents[3]
    done = subprocess.run(
        [sys.executable, "-c", code, *arguments], cwd=root, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@on_posix
def test_ctrl_c_stops_any_fit_and_leaves_python_working():
    assert run(INTERRUPTING, *ALL) == ALL


@on_posix
def test_forked_workers_share_only_a_stream_that_was_seeded():
    assert run(FORKING) == ["3", "1"]


@pytest.mark.parametrize("variable", ["OMP_NUM_THREADS", "NUMBA_NUM_THREADS"])
def test_a_worker_keeps_to_the_threads_that_it_is_allowed(variable, monkeypatch):
    monkeypatch.setenv(variable, "1")
    assert thread_count() == 1
    set_threads(3)
    try:
        assert thread_count() == 3
    finally:
        set_threads(None)


def test_a_task_can_hand_out_tasks_of_its_own():
    with Job("nested", 1) as job:
        assert job.map(lambda n: sum(job.map(abs, range(n))), [3] * 8) == [3] * 8
