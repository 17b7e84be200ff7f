import numpy as np
import pandas as pd
import pytest

from rparity._core.model.plain import from_plain, to_plain
from rparity._core.model.probe import exact, numbers
from rparity._core.survival.curve import Curve
from rparity._core.survival.kaplan_meier import kaplan_meier
from rparity._core.survival.risk_sets import FollowUp
from rparity.base import runif


@pytest.fixture
def lives():
    stop = np.ceil(12 * runif(40))
    return pd.DataFrame(
        {
            "start": np.floor(stop * runif(40) * 0.7),
            "stop": stop,
            "event": 1.0 * (runif(40) < 0.7),
            "w": np.round(0.2 + runif(40), 2),
            "id": np.arange(40) // 3,
        }
    )


@pytest.mark.parametrize("late_entry", [False, True])
@pytest.mark.parametrize("robust", [False, True])
@pytest.mark.parametrize("kind", [1, 2])
def test_curve(golden, lives, late_entry, robust, kind):
    start = lives["start"].to_numpy() if late_entry else None
    rows = FollowUp(lives["stop"].to_numpy(), lives["event"].to_numpy(), start)
    curve = kaplan_meier(
        rows,
        lives["w"].to_numpy(),
        robust=robust,
        clusters=lives["id"].to_numpy(),
        from_hazard=kind == 2,
        split_ties=kind == 2,
    )
    estimates = [curve.surv, curve.std_err, curve.cumhaz, curve.std_chaz, curve.lower, curve.upper]
    golden(
        None,
        exact("counts", "c(k$n.risk, k$n.event)", lambda: [*curve.n_risk, *curve.n_event]),
        numbers(
            "estimates",
            "with(unclass(k), rbind(surv, std.err, cumhaz, std.chaz, lower, upper))",
            lambda: estimates,
        ),
        exact("medians", "tail(summary(k)$table, 3)", curve.medians),
        exact(
            "quartiles",
            "do.call(rbind, quantile(k))",
            lambda: curve.quantiles(np.array([0.25, 0.5, 0.75])),
        ),
        code=f"k <- survfit(Surv({'start, ' * late_entry}stop, event) ~ 1, lives, weights = w, "
        f"stype = {kind}, ctype = {kind}, {'cluster = id' if robust else 'robust = FALSE'})",
        packages=["survival"],
        lives=lives,
    )


def test_a_curve_is_plain_data(lives):
    curve = kaplan_meier(FollowUp.of(lives[["stop", "event"]].to_numpy()), lives["w"].to_numpy())
    restored = from_plain(to_plain(curve, with_rows=False), Curve)
    assert restored.medians() == curve.medians()
    np.testing.assert_array_equal(restored.lower, curve.lower)


def test_near_ties_take_the_smallest_time():
    rows = FollowUp(np.array([0.1 + 0.2, 0.3, 0.4, np.inf]), np.ones(4))
    assert rows.with_near_ties_merged().stop.tolist() == [0.3, 0.3, 0.4, np.inf]
