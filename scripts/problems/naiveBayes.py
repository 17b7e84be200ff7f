"""Random calls of naiveBayes."""

import numpy as np

from problems import Problem
from problems.data import INPUTS, random_data, some_inputs, some_options


def problem(rng: np.random.Generator) -> Problem:
    rows = int(rng.choice([8, 20, 60, 200]))
    data = random_data(rng, rows, missing=rng.choice([0, 0, 0.1, 0.4]))
    data["word"] = rng.choice(["b", "A", "a"], rows)
    data["far"] = data["status"] * 50 + data["exposure"]
    response = str(rng.choice(["two", "several", "grade", "status", "factor(status)"]))
    arguments = some_options(rng, 0.3, laplace=[0.5, 1, 3])
    arguments |= some_options(rng, 0.1, subset=["exposure > 1"], na_action=["na.omit"])
    inputs = some_inputs(rng, [*INPUTS, "word", "far"])
    return Problem(
        "rparity.e1071.naiveBayes", f"{response} ~ {' + '.join(inputs)}", data, arguments
    )
