"""Random data with the features on which ports go wrong: ties, twins, gaps and unused levels."""

import numpy as np
import pandas as pd

INPUTS = ["smooth", "rounded", "whole", "twin", "binary", "few", "many", "rank", "flag"]


def random_data(rng: np.random.Generator, rows: int, missing: float = 0.0) -> pd.DataFrame:
    """The INPUTS, of which a share is `missing`, then responses of every type and weights."""
    rounded = rng.normal(10, 2, rows).round(rng.integers(0, 2))
    inputs = pd.DataFrame(
        {
            "smooth": rng.normal(size=rows).round(6),
            "rounded": rounded,
            "whole": rng.integers(0, rng.choice([3, 8, 60]), rows),
            "twin": np.where(rng.random(rows) < rng.choice([0, 0.2]), 10, rounded)
            * rng.choice([-1, 1, 2.5]),
            "binary": _factor(rng, rows, ["no", "yes"]),
            "few": _factor(rng, rows, ["north", "East", "south", "west"]),
            "many": _factor(rng, rows, list("abcdefghi")[: rng.integers(5, 10)]),
            "rank": _factor(rng, rows, ["low", "mid", "high", "top", "peak"]).as_ordered(),
            "flag": rng.random(rows) < 0.4,
        }
    )
    signal = _signal(rng, inputs)
    for name in INPUTS:
        if missing and rng.random() < 0.6:
            values = inputs[name].astype("boolean") if name == "flag" else inputs[name]
            inputs[name] = values.mask(rng.random(rows) < missing)
    return inputs.assign(**_responses(rng, signal), **_weights(rng, rows))


def some_inputs(rng: np.random.Generator, among: list[str] = INPUTS, least: int = 1) -> list[str]:
    """A random choice of inputs, in a random order."""
    return rng.permutation(among)[: rng.integers(least, len(among) + 1)].tolist()


def some_options(rng: np.random.Generator, share: float, **options: list) -> dict:
    """Each option, with probability `share`, at one of its listed values."""
    return {
        name: values[rng.integers(len(values))]
        for name, values in options.items()
        if rng.random() < share
    }


def _factor(rng: np.random.Generator, rows: int, levels: list[str]) -> pd.Categorical:
    shares = rng.dirichlet(np.full(len(levels), 3.0))
    if len(levels) > 2 and rng.random() < 0.15:
        shares[rng.integers(len(levels))] = 0
    return pd.Categorical.from_codes(rng.choice(len(levels), rows, p=shares / shares.sum()), levels)


def _signal(rng: np.random.Generator, inputs: pd.DataFrame) -> np.ndarray:
    effects = [
        inputs["smooth"],
        inputs["rounded"] > 10,
        (inputs["whole"] > 1) * inputs["smooth"],
        inputs["binary"] == "yes",
        inputs["few"].isin(["East", "west"]),
        inputs["many"].isin(["b", "c", "e"]),
        inputs["rank"].cat.codes / 2,
        inputs["flag"],
    ]
    signal = np.column_stack(effects).astype(float) @ rng.normal(size=len(effects))
    return (signal - signal.mean()) / (signal.std() or 1)


def _responses(rng: np.random.Generator, signal: np.ndarray) -> dict:
    rows = len(signal)

    def noisy() -> np.ndarray:
        return signal + rng.normal(size=rows) * rng.choice([0.3, 0.7, 1.5])

    def classes(levels: list[str]) -> pd.Categorical:
        # Not qcut, whose edges round differently in pandas 2 and 3.
        ranks = pd.Series(noisy()).rank(method="first")
        edges = np.percentile(ranks, np.linspace(0, 1, len(levels) + 1) * 100)
        return pd.cut(ranks, edges, labels=levels, include_lowest=True).array

    exposure = rng.uniform(0.5, 3, rows).round(2)
    return {
        "number": (noisy() * rng.choice([1, 30])).round(rng.integers(0, 5)),
        "positive": np.exp(noisy() / 3 + 1).round(3),
        "two": classes(["bad", "good"]).as_unordered(),
        "several": classes(list("PQRSTU")[: rng.integers(3, 7)]).as_unordered(),
        "grade": classes(["C", "B", "A"]),
        "exposure": exposure,
        "count": rng.poisson(exposure * np.exp(signal / 2)),
        "time": np.ceil(rng.exponential(np.exp(-signal / 1.5)) * rng.choice([10, 1000])),
        "status": (rng.random(rows) < 0.7).astype(int),
    }


def _weights(rng: np.random.Generator, rows: int) -> dict:
    return {
        "whole_weight": rng.integers(1, 4, rows),
        "real_weight": rng.uniform(0.2, 3, rows).round(2),
        "zero_weight": rng.choice([0, 1, 2], rows, p=[0.1, 0.6, 0.3]),
    }
