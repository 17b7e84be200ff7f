"""Random problems for survdiff, and for the concordance of a formula."""

from functools import partial

import numpy as np

from problems import _survival
from problems._survival import call_in_r, components, printed
from problems.data import some_options
from rparity.survival import concordance, survdiff
from rparity.testing._question import Question

GROUPS = ["binary", "few", "many", "flag + rank", "whole_weight", "I(rounded > 10)"]
PREDICTORS = ["smooth", "rounded", "flag", "whole + smooth"]  # R fails on the last with strata


def question(rng: np.random.Generator) -> Question:
    data, left = _survival.lives(rng), rng.choice(_survival.RIGHT_CENSORED)
    strata = f" + strata({rng.choice(['two', 'several', 'grade, two'])})" * (rng.random() < 0.4)
    right = rng.choice(GROUPS) + strata if rng.random() < 0.95 else "offset(exp(-exposure/2))"
    arguments = _survival.row_arguments(rng) | some_options(rng, 0.4, rho=[1, 0.5, -1])
    test = partial(survdiff, f"{left} ~ {right}", data, **arguments)
    ranked = rng.choice([left, left, "number", "two", *_survival.START_STOP])
    ranked, options = (
        f"{ranked} ~ {rng.choice(PREDICTORS[: 3 if strata else 4])}{strata}",
        _survival.row_arguments(rng),
    )
    options |= some_options(rng, 0.2, weights=["real_weight"], cluster=["subject"], reverse=[True])
    if "entry" not in ranked:
        options |= some_options(rng, 0.3, timewt=["S", "S/G", "n/G2", "I"])
        options |= some_options(rng, 0.1, ymin=[2], ymax=[8])
    pairs = partial(concordance, ranked, data, **options)
    probes = [
        components("test", "test", test, "obs", "exp", "var", "chisq", "pvalue"),
        printed("test's text", "print(test)", test),
        components("concordance", "pairs", pairs, "concordance", "count", "var"),
        printed("concordance's text", "print(pairs)", pairs),
    ]
    code = [
        f"test <- {call_in_r('survdiff', f'{left} ~ {right}', arguments)}",
        f"pairs <- {call_in_r('concordance', ranked, options)}",
    ]
    return Question(probes, "\n".join(code), ["survival"], {"data": data})
