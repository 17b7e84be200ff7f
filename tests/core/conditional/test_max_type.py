import numpy as np
import pytest

from rparity import RWarning, datasets, party, partykit, set_seed
from rparity._core.model.probe import next_draw, numbers

pytestmark = pytest.mark.filterwarnings("ignore::rparity.RWarning")

PLACE = np.arange(330)
DATA = {
    "y": np.sin(PLACE) + (PLACE % 3 == 0) / 4,
    "z": np.cos(PLACE * 0.7) + np.sin(PLACE),
    **{f"f{count}": [f"v{k:03}" for k in PLACE % count] for count in (2, 3, 5, 9, 14, 103)},
    "x": PLACE % 7,
}


@pytest.mark.parametrize("formula", ["y ~ f3 + f5 + f9 + f14 + f103", "y + z ~ x + f2 + f3"])
def test_p_values_of_any_number_of_components_are_rs(golden, formula):
    set_seed(1)
    tree = party.ctree(formula, DATA, teststat="max", testtype="Univariate", mincriterion=1)
    levels = tree.nodes(1)[0].criterion["criterion"]
    in_r = "m@tree$criterion$criterion"
    golden(tree, numbers("levels", in_r, lambda: levels, tolerance=1e-12), next_draw(tree._call))


def test_partykits_integrals_go_on_from_one_fit_to_the_next(golden):
    set_seed(1)
    cars, formula = datasets.mtcars(), "qsec ~ factor(cyl)"
    first, second = (partykit.ctree(formula, cars, teststat="max", stump=True) for _ in range(2))
    fit = f'ctree({formula}, data, teststat = "max", stump = TRUE)'
    in_r = f"{{ set.seed(1); {fit}; sctest.constparty({fit}, 1) }}"
    assert not first.sctest().equals(second.sctest())
    golden(first, numbers("second", in_r, second.sctest))


def test_an_integral_that_falls_short_gets_rs_warning():
    with pytest.warns(RWarning, match="ERROR > EPS"):
        partykit.ctree("y ~ f5", DATA, teststat="max", pargs={"abseps": 0, "maxpts": 1})
