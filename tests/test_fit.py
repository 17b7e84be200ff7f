import subprocess
import sys

import pytest

import rparity
from rparity import ArgumentError, datasets, fit
from rparity.c50 import C5_0Control
from rparity.partykit import ctree_control
from rparity.rweka import Weka_control
from tests.engines import ALL, fitted


@pytest.mark.parametrize(
    ("formula", "arguments", "engine"),
    [
        ("horTh ~ age", {}, "rpart"),
        ("horTh ~ age", {"minsplit": 5, "maxdepth": 2}, "rpart"),
        ("cbind(time, cens) ~ age", {}, "rpart"),
        ("horTh ~ age", {"engine": "party"}, "ctree"),
        ("horTh ~ age", {"teststat": "quad"}, "ctree"),
        ("horTh ~ age", {"testtype": "Univariate"}, "ctree"),
        ("horTh ~ age", {"mincriterion": 0.9}, "ctree"),
        ("Surv(time/365, cens) ~ age", {}, "ctree"),
        ("survival::Surv(time, cens) ~ age", {"engine": "rpart"}, "rpart"),
        ("time + tsize ~ age", {}, "ctree"),
        ("horTh ~ age", {"family": "binomial"}, "glm"),
        ("Surv(time, cens) ~ age", {"control": ctree_control()}, "partykit"),
        ("horTh ~ age", {"control": C5_0Control(seed=1)}, "c50"),
        ("horTh ~ age", {"control": Weka_control(M=5)}, "j48"),
    ],
)
def test_the_engine_is_chosen_by_the_table(formula, arguments, engine):
    assert fit(formula, datasets.GBSG2(), **arguments).engine == engine


@pytest.mark.parametrize("engine", ALL)
def test_every_engine_is_reached_by_name(engine):
    assert fitted(engine).engine == engine


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"trials": 3}, "rpart was chosen because it is the default.*engine='c50'"),
        ({"teststat": "quad", "cp": 0.1}, "because teststat= was given.*engine='rpart'"),
        ({"engine": "lm", "maxdepth": 2}, "engine='lm' was given.*'rpart' or engine='ctree'"),
        ({"minsplt": 3}, "Did you mean 'minsplit'"),
        ({"famly": "binomial"}, "Did you mean 'family'"),
        ({"engine": "rprat"}, "Did you mean 'rpart'"),
    ],
)
def test_an_argument_that_the_engine_lacks(arguments, message):
    with pytest.raises(ArgumentError, match=message):
        fit("Species ~ .", datasets.iris(), **arguments)


def test_heavy_libraries_load_on_first_use():
    script = (
        "import sys, rparity; assert 'pandas' not in sys.modules\n"
        "rparity.fit('Species ~ .', rparity.datasets.iris())\n"
        "print({'matplotlib', 'lifelines', 'statsmodels', 'scipy.stats'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_every_public_name_exists():
    modules = [rparity, *(getattr(rparity, name) for name in rparity._modules())]
    assert all(hasattr(module, name) for module in modules for name in module.__all__)
