"""The cache of machine code never serves stale code, and never stops a fit."""

import importlib.util
import sys

import numba
import numpy as np
import pytest

from rparity._core.runtime import kernel_cache
from rparity._core.runtime.kernel import helper, kernel, lean_kernel
from rparity._core.runtime.marks import RankSort, sort_by_rank

SOURCE = """
from rparity._core.runtime.kernel import helper, lean_kernel

{names} = range(2)

@helper
def inner(x):
    return x + FIRST + {step}

@lean_kernel
def outer(x):
    return inner(x)
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(kernel_cache, "_folders", lambda: [tmp_path / "cache"])
    return tmp_path / "cache"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def loaded(names="FIRST, SECOND", step=10):
        (tmp_path / "example.py").write_text(SOURCE.format(names=names, step=step))
        spec = importlib.util.spec_from_file_location("example", tmp_path / "example.py")
        monkeypatch.setitem(sys.modules, "example", importlib.util.module_from_spec(spec))
        spec.loader.exec_module(sys.modules["example"])
        return sys.modules["example"].outer

    return loaded


def test_the_same_code_comes_from_the_cache(cache, load):
    first, second = load(), load()
    assert first(1) == second(1) == 11
    assert (len(first.stats.cache_hits), len(second.stats.cache_hits)) == (0, 1)


def test_a_changed_constant_or_helper_is_compiled_again(cache, load):
    assert [load()(1), load("SECOND, FIRST")(1), load(step=20)(1)] == [11, 12, 21]


def test_a_cut_off_file_is_compiled_again(cache, load):
    load()(1)
    [path] = cache.iterdir()
    path.write_bytes(path.read_bytes()[:500])
    assert load()(1) == 11
    assert path.stat().st_size > 500


def test_a_cache_that_cannot_be_written_stops_nothing(cache, load):
    cache.write_text("a file in the folder's place")
    assert load()(1) == 11


def test_the_users_own_numba_code_still_compiles(cache, load):
    load()(1)
    scope = {}
    exec("def double(x): return 2 * x", scope)  # noqa: S102
    assert numba.njit(scope["double"])(4) == 8


def test_a_helper_that_both_kinds_of_kernel_call_keeps_its_references(cache):
    @helper
    def rest(values):
        return values[1:], 1

    @lean_kernel
    def second(values):
        return rest(values)[0][0]

    @kernel
    def kept(values):
        return rest(values + 1)[0]

    assert second(np.arange(4.0)) == 1
    assert [kept(np.arange(4.0)).tolist() for _ in range(3)] == [[2, 3, 4]] * 3


@lean_kernel
def sort(rows, ranks, room, ordered):
    sort_by_rank(rows, ranks, room, ordered)


def test_rows_are_sorted_by_their_ranks():
    ranks, room = (np.arange(9001) * 2003 % 9001).astype(np.uint32), RankSort.of(9001)
    for step in (1, 7, 1500, 9001):
        rows = np.arange(0, 9001, step, dtype=np.uint32)
        ordered = np.empty_like(rows)
        sort(rows, ranks, room, ordered)
        assert ordered.tolist() == sorted(rows, key=ranks.__getitem__)
