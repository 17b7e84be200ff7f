import itertools
import pickle

import numpy as np
import pytest
from lifelines import KaplanMeierFitter, NelsonAalenFitter

from rparity._core.conditional.moments import Response, influence_of, moments_of
from rparity._core.conditional.scores import design_of
from rparity._core.conditional.statistics import tested as input_tested
from rparity._core.conditional.survival import kaplan_meier, log_rank_scores
from rparity._core.model.probe import exact
from rparity._core.runtime.kernel import kernel
from rparity._core.values.vector import Vector
from scripts.problems.data import random_data

LIVES = random_data(np.random.default_rng(1), 200)[["time", "status", "real_weight"]]
TIMES, EVENTS, WEIGHTS = LIVES.to_numpy(float).T


@kernel
def first_test(design, response, rows):
    test = input_tested(design, 0, response, rows, influence_of(response, rows), True)
    moments = moments_of(design, 0, test.sums, test.influence, response.as_party)
    return moments, test.statistic, test.rank


@pytest.mark.parametrize("as_party", [True, False])
def test_moments_are_those_of_all_permutations(as_party):
    levels, rows = np.array([0, 1, 2, 0, 1, 1], dtype=np.int32), np.arange(6, dtype=np.uint32)
    scores = np.random.default_rng(1).normal(size=(6, 2))
    design = design_of(
        [("f", Vector("factor", levels, tuple("abc")))], {}, (6, 2), as_party=as_party
    )
    response = Response(scores, np.ones(6), as_party)
    moments, statistic, rank = first_test(design, response, rows)
    sums = np.array(
        [(scores[[*order]].T @ np.eye(3)[levels]).ravel() for order in itertools.permutations(rows)]
    )
    covariance, deviations = np.cov(sums.T, ddof=0), sums[0] - sums.mean(axis=0)
    np.testing.assert_allclose(moments.observed, sums[0])
    np.testing.assert_allclose(moments.expected, sums.mean(axis=0))
    np.testing.assert_allclose(moments.covariance, covariance)
    assert rank == 4
    assert statistic == pytest.approx(deviations @ np.linalg.pinv(covariance, 1e-10) @ deviations)


def test_log_rank_scores_to_the_bit(golden):
    r = "coin::logrank_trafo(Surv(lives$time, lives$status))"
    probe = exact("scores", r, lambda: log_rank_scores(TIMES, EVENTS))
    golden(None, probe, packages=["survival"], lives=LIVES)


def test_estimates_agree_with_lifelines():
    hazard = NelsonAalenFitter(nelson_aalen_smoothing=False).fit(TIMES, EVENTS)
    np.testing.assert_allclose(
        log_rank_scores(TIMES, EVENTS) + EVENTS, hazard.cumulative_hazard_at_times(TIMES)
    )
    survival = KaplanMeierFitter().fit(TIMES, EVENTS, weights=np.ceil(WEIGHTS))
    np.testing.assert_allclose(
        kaplan_meier(TIMES, EVENTS, np.ceil(WEIGHTS))(TIMES + 0.5),
        survival.predict(TIMES + 0.5),
        atol=1e-12,
    )


def test_medians(golden):
    patterns = [[1] * 8, [1] * 12, [1] * 5, [1, 1, 0, 0], [1, 0, 0], [1, 1, 0, 1]]
    events = ", ".join(f"c{tuple(pattern)}" for pattern in patterns)
    fit = "ctree(Surv(t, e) ~ t, data.frame(t = seq_along(e), e))"
    r = f"sapply(list({events}), function(e) predict({fit})[1])"
    curves = [
        kaplan_meier(np.arange(1.0, len(e) + 1), np.array(e), np.ones(len(e))) for e in patterns
    ]
    probe = exact("medians", r, lambda: [curve.median for curve in curves])
    golden(None, probe, packages=["survival", "partykit"])


def test_a_curve_that_fe3a07b_pickled_gains_its_limits():
    fields = {"time": np.array([1.0, 2]), "n_risk": np.array([4.0, 2]), "n_event": np.ones(2)}
    instance = b"crparity.inference._survival\nSurvivalCurve\n)\x81"
    curve = pickle.loads(instance + pickle.dumps(fields, 0).removesuffix(b".") + b"b.")
    assert curve([1, 2]).tolist() == [0.75, 0.375]
    assert curve.n_censor.tolist() == [1, 1]
    assert (curve.lower < curve.surv).all()
