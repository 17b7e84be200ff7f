import threading

import numpy as np
import pandas as pd
import pytest

from rparity import ArgumentError, RWarning, seeded, set_seed
from rparity._core.model.probe import exact
from rparity.base import rbinom, rnorm, runif, sample, sample_int

TIED = [1, 2, 2, 3, 1, 2, 3]
MANY = [(7 * i) % 11 + 1 for i in range(1, 301)]
RISING = np.arange(1, 20_001)
DRAWS = {
    "runif(5)": lambda: runif(5),
    "runif(4, c(-1, 2), 2)": lambda: runif(4, [-1, 2], 2),
    "rnorm(40, 2, c(3, 0))": lambda: rnorm(40, 2, [3, 0]),
    "rbinom(30, 1, 0.3)": lambda: rbinom(30, 1, 0.3),
    "rbinom(30, c(0, 40), c(0.5, 0.8, 1))": lambda: rbinom(30, [0, 40], [0.5, 0.8, 1]),
    "sum(rbinom(3000, 100, 0.4) * 1:3000)": lambda: rbinom(3000, 100, 0.4) @ np.arange(1, 3001),
    "sum(rbinom(3000, 1e5, 0.7) * 1:3000)": lambda: rbinom(3000, 10**5, 0.7) @ np.arange(1, 3001),
    "sample(1)": lambda: sample(1),
    "sample(20)": lambda: sample(20),
    "sample(100, 0.29 * 100)": lambda: sample(100, 0.29 * 100),
    "tail(sample(70000), 10)": lambda: sample(70000)[-10:],
    "sample(65536, 10, TRUE)": lambda: sample(65536, 10, True),
    "sample(6, 20, TRUE)": lambda: sample(6, 20, replace=True),
    "sample(2e7, 10)": lambda: sample(2e7, 10),
    "sample(c(2.5, 7, 9), 2)": lambda: sample([2.5, 7, 9], 2),
    "sample(7, prob = c(1, 2, 2, 3, 1, 2, 3))": lambda: sample(7, prob=TIED),
    "sample(7, 30, TRUE, c(1, 2, 2, 3, 1, 2, 3))": lambda: sample(7, 30, True, TIED),
    "sample(9, 9, prob = rep(1, 9))": lambda: sample(9, 9, prob=[1] * 9),
    "sample(300, 40, TRUE, (7 * 1:300) %% 11 + 1)": lambda: sample(300, 40, True, MANY),
    "tail(sample(20000, 500, TRUE, 1:20000))": lambda: sample(20000, 500, True, RISING)[-6:],
    "sample(20000, 6, prob = 1:20000)": lambda: sample(20000, 6, prob=RISING),
    "sample(20000, 6, prob = pmin(1:20000, 19000))": lambda: sample(
        20000, 6, prob=np.minimum(RISING, 19000)
    ),
}


@pytest.mark.parametrize(("seed", "kind"), [(42, "Rejection"), (-5, "Rounding")])
def test_draws_and_the_streams_position_are_rs(golden, seed, kind):
    def drawn(draw):
        set_seed(seed, sample_kind=kind)
        return np.append(draw(), runif(1))

    start = f'set.seed({seed}, sample.kind = "{kind}")'
    golden(
        None,
        *(exact(r, f"{start}; c({r}, runif(1))", lambda d=d: drawn(d)) for r, d in DRAWS.items()),
    )


def test_the_sample_kind_outlasts_a_new_seed():
    with pytest.warns(RWarning, match="Rounding"):
        set_seed(3, sample_kind="Rounding")
    first = sample(10)
    set_seed(3)
    assert sample(10).tolist() == first.tolist()
    set_seed(3, sample_kind="Rejection")
    assert sample(10).tolist() != first.tolist()


def test_a_private_stream_leaves_the_outer_one_alone():
    set_seed(7)
    expected = runif(2).tolist()
    set_seed(7)
    first = runif(1)[0]
    with seeded(1):
        runif(5)
    assert [first, runif(1)[0]] == expected


def test_threads_have_their_own_private_streams():
    drawn, barrier = {}, threading.Barrier(2)

    def draw(name):
        with seeded(5):
            barrier.wait()
            drawn[name] = [runif(1)[0] for _ in range(200)]

    threads = [threading.Thread(target=draw, args=(name,)) for name in "ab"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    set_seed(5)
    assert drawn["a"] == drawn["b"] == runif(200).tolist()


def test_sampling_an_index_gives_the_labels_of_rs_rows():
    index = pd.Index(list("abcdefgh"))
    set_seed(1)
    positions = sample(8, 3) - 1
    set_seed(1)
    assert sample(index, 3).equals(index[positions])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sample(3, 4), "larger than the population"),
        (lambda: sample(3, 2, prob=[1, 0, 0]), "too few positive"),
        (lambda: sample(3, prob=[1, 2]), "prob has 2 values"),
        (lambda: sample(pd.DataFrame({"a": [1]})), r"sample\(data.index\)"),
        (lambda: set_seed("a"), "seed must be a number"),
        (lambda: runif(2, maxx=1), "Did you mean 'max'"),
    ],
)
def test_errors(call, message):
    with pytest.raises(ArgumentError, match=message):
        call()


@pytest.mark.parametrize("replace", [False, True])
def test_many_weighted_draws(golden, replace):
    def drawn():
        set_seed(3)
        found = sample_int(12_000, 500, replace, [1 + n % 7 for n in range(12_000)])
        return [*found[-20:], *runif(1)]

    call = f"sample.int(12000, 500, {str(replace).upper()}, 1 + 0:11999 %% 7)"
    golden(None, exact("draws", f"{{set.seed(3); c(tail({call}, 20), runif(1))}}", drawn))
