"""pROC's curves, intervals and tests, against R."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rparity import ArgumentError, DataError, FitError, RQuirkWarning, proc
from rparity._core.model.probe import numbers, text
from rparity.base import runif
from rparity.proc import auc, ci_auc, roc, roc_test
from scripts.problems._calls import in_r
from tests.samples import sample_data

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

D = sample_data(464, 40, 0.15)[["two", "smooth", "whole", "rank", "number", "count"]]
PARTIAL = {"partial_auc": [0.9, 0.35], "partial_auc_focus": "se"}
DATA_LINE = r"^Call:.*?\n\n|^[Dd]ata:.*?\n"


def both(score="number", **options):
    return in_r("roc", f"two ~ {score}", "d", **options), roc(
        f"two ~ {score}", D, quiet=True, **options
    )


def with_next_draw(name, r, ours):
    return numbers(name, f"c(unlist({r}), runif(1))", lambda: np.append(ours(), runif(1)))


@pytest.mark.parametrize(
    ("score", "options"),
    [
        ("whole", {"ci": True}),
        ("rank", {"percent": True, "levels": ["good", "bad"], "direction": ">"}),
        ("count", PARTIAL | {"partial_auc_correct": True}),
    ],
    ids=["interval", "percent", "partial"],
)
def test_a_curve_and_its_points(golden, score, options):
    r, curve = both(score, **options)
    places = [
        {"x": "all"},
        {"x": "local maximas"},
        {"x": "best", "best_method": "closest.topleft", "best_weights": [3, 0.2], "ret": "all"},
        {"x": [2, -0.3], "ret": ["ppv", "acc"]},
        {"x": [0, 0.25, 1], "input": "se"},
    ]
    points = [
        numbers(
            f"points {n}", in_r("coords", r, **o), lambda o=o: curve.coords(**o), absolute=1e-12
        )
        for n, o in enumerate(places)
    ]
    golden(None, text("print", r, lambda: curve), *points, packages=["pROC"], d=D)


def test_intervals_of_the_area(golden):
    r, curve = both()
    calls = [
        {"conf_level": 0.8},
        {"method": "bootstrap", "boot_n": 9},
        {"method": "bootstrap", "boot_n": 9, "boot_stratified": False},
        PARTIAL,
        PARTIAL | {"reuse_auc": False, "boot_n": 9},
    ]
    probes = [
        with_next_draw(f"call {n}", in_r("ci.auc", r, **o), lambda o=o: [*ci_auc(curve, **o)])
        for n, o in enumerate(calls)
    ]
    golden(
        None, *probes, numbers("var", f"var({r})", lambda: [curve.var()]), packages=["pROC"], d=D
    )
    with pytest.warns(RQuirkWarning, match="Add reuse_auc=False"):
        ci_auc(curve, **PARTIAL)


def test_intervals_at_points(golden):
    r, curve = both()
    calls = [
        ("se", {}),
        ("sp", {"sensitivities": 0.9, "conf_level": 0.8}),
        ("thresholds", {"boot_stratified": False}),
        ("coords", {"x": [20, 0.5], "ret": ["sp", "accuracy"]}),
        ("coords", {"x": "best", "best_policy": "random"}),
    ]

    def probe(number, of, options):
        code = in_r("ci", r, of=of, boot_n=19, **options)
        return text(f"call {number}", code, lambda: proc.ci(curve, of=of, boot_n=19, **options))

    golden(None, *(probe(n, *call) for n, call in enumerate(calls)), packages=["pROC"], d=D)
    with pytest.raises(FitError, match="Set best_policy"):
        proc.ci_coords(curve, "best")


@pytest.mark.parametrize(
    ("shared", "options"),
    [
        ({"direction": "<"}, {"alternative": "less", "conf_level": 0.9}),
        ({"direction": "<"}, {"paired": False}),
        ({}, {"method": "bootstrap", "paired": False, "boot_stratified": False}),
        ({"percent": True, "partial_auc": [100, 50]}, {}),
        ({}, {"method": "specificity", "specificity": 0.7}),
    ],
    ids=["paired", "unpaired", "bootstrap", "partial", "at a point"],
)
def test_two_curves(golden, shared, options):
    (one, first), (other, second) = both(**shared), both("smooth", **shared)
    r = in_r("roc.test", one, other, boot_n=9, **options)

    def ours():
        return roc_test(first, second, boot_n=9, **options)

    figures = with_next_draw("p", f"{r}$p.value", lambda: ours().p_value)
    golden(None, text("print", r, ours, ignored=DATA_LINE), figures, packages=["pROC"], d=D)


def test_smoothing(golden):
    r, curve = both("smooth")
    r, curve = f"smooth({r}, n = 9)", proc.smooth(curve, n=9)
    golden(
        None,
        text("print", r, lambda: curve, ignored=DATA_LINE),
        numbers("points", f"coords({r}, 'all')", curve.coords),
        with_next_draw("limits", f"ci.auc({r}, boot.n = 4)", lambda: [*curve.ci_auc(boot_n=4)]),
        packages=["pROC"],
        d=D,
    )


SCORES = st.lists(st.integers(0, 6), min_size=2, max_size=12)


@given(SCORES, SCORES)
def test_the_area_and_its_variance_are_those_of_all_pairs(controls, cases):
    curve = roc(controls=controls, cases=cases, direction="<")
    wins = (np.sign(np.subtract.outer(cases, controls)) + 1) / 2
    spread = sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1))
    assert (auc(curve), curve.var()) == pytest.approx((wins.mean(), spread))


def test_the_choices_are_told(capsys):
    roc(["no", "yes"], [2, 1])
    told = "Setting levels: control = no, case = yes\nSetting direction: controls > cases\n"
    assert capsys.readouterr().err == told


def test_the_picture():
    curve, other = both()[1], both("smooth")[1]
    options = {"auc_polygon": True, "max_auc_polygon": True, "grid": True, "print_thres": True}
    ax = curve.plot(print_auc=True, legacy_axes=True, col=2, label="$a", **options)
    assert other.plot(add=True, print_auc=True, lty=2) is ax
    ax.figure.canvas.draw()
    assert ax.lines[1].get_ydata().tolist() == curve.sensitivities.tolist()
    assert [t.get_text() for t in ax.texts] == [f"AUC: {auc(c):.3f}" for c in (curve, other)]
    assert ax.get_xlabel() == "1 - Specificity"


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: roc([0, 1], [1, 2, 3]), DataError, "2 values, but predictor has 3"),
        (lambda: roc([1, 1], [1, 2]), DataError, "two classes, but it has only '1'"),
        (lambda: roc([0, 1], [1, None]), DataError, "There is no case"),
        (lambda: roc("two ~ smooth", D.shift(), na_rm=False), DataError, "missing values"),
        (lambda: roc([0, 1], [1, np.inf]), DataError, "infinite"),
        (lambda: roc(D["number"], D["two"]), DataError, "the response comes first"),
        (lambda: roc([0, 1], [1, 2], levels=[1, 2]), DataError, "levels has '2'"),
        (lambda: roc([0, 1], [1, 2], smooth=True), FitError, "cannot be smoothed"),
        (lambda: both()[1].coords(2, "sp"), ArgumentError, "between 0 and 1"),
        (lambda: both()[1].plot(print_AUC=True), ArgumentError, "Did you mean 'print_auc'"),
        (lambda: roc_test(both()[1], roc([0, 1], [1, 2]), paired=True), DataError, "be paired"),
    ],
)
def test_bad_input(call, kind, words):
    with pytest.raises(kind, match=words):
        call()
