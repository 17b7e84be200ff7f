import numpy as np
import pandas as pd
import pytest

from rparity import ArgumentError, DataError, RQuirkWarning, datasets, set_seed
from rparity._core.model.probe import exact, labels, next_draw, numbers, text
from rparity.partykit import ctree, ctree_control
from scripts.problems.data import INPUTS, random_data

COMPLETE = random_data(np.random.default_rng(3), 120)
GAPPY = random_data(np.random.default_rng(4), 150, missing=0.15)
UNANSWERED = COMPLETE.assign(
    **{n: COMPLETE[n].mask(COMPLETE["count"] == 2) for n in ("two", "number")}
)
SMALL = COMPLETE[["number", "count", "smooth", "few", "whole"]]
ALL = " + ".join(name for name in INPUTS if name != "twin")
RESAMPLED = {"testtype": "MonteCarlo", "nresample": 99}

FITS = {
    "numeric": (f"number ~ {ALL}", COMPLETE, {"alpha": 0.5}),
    "two classes": (f"two ~ {ALL}", GAPPY, {"testtype": "Univariate"}),
    "several classes": (f"several ~ {ALL}", COMPLETE, {"alpha": 0.5, "splitstat": "max"}),
    "ordered": (
        f"grade ~ {ALL}",
        COMPLETE,
        {"scores": {"grade": [1, 2, 5], "rank": [4, 1, 2, 9]}},
    ),
    "logical": ("flag ~ number + few", COMPLETE, {"alpha": 0.9}),
    "survival": (f"Surv(time / 365, status) ~ {ALL}", GAPPY, {"alpha": 0.5}),
    "multivariate": (f"two + log(positive) ~ {ALL}", GAPPY, {"mincriterion": 0.8}),
    "fractional weights": (f"two ~ {ALL}", GAPPY, {"weights": "real_weight", "maxdepth": 3}),
    "zero weights": (f"number ~ {ALL}", GAPPY, {"weights": "zero_weight", "alpha": 0.5}),
    "subset": (f"count ~ {ALL}", GAPPY, {"subset": "exposure > 1", "na_action": "na.omit"}),
    "surrogates": (f"number ~ {ALL}", GAPPY, {"maxsurrogate": 1, "splitstat": "maximum"}),
    "numeric surrogates": (
        f"number ~ {ALL}",
        GAPPY,
        {"maxsurrogate": 2, "numsurrogate": True, "stump": True},
    ),
    "weighted surrogates": (
        "number ~ smooth + rounded + whole + count + exposure",
        COMPLETE,
        {"maxsurrogate": 2, "weights": "real_weight"},
    ),
    "majority": (f"number ~ {ALL}", GAPPY, {"majority": True, "intersplit": True}),
    "MIA": (f"number ~ {ALL}", GAPPY, {"MIA": True, "alpha": 0.8}),
    "multiway": (
        "number ~ few + many",
        COMPLETE,
        {"multiway": True, "alpha": 0.9, "minbucket": 15, "stump": True},
    ),
    "limits": (f"number ~ {ALL}", COMPLETE, {"maxvar": 2, "minprob": 0.2, "logmincriterion": -2}),
    "root": ("number ~ smooth", COMPLETE, {"maxdepth": 0}),
    "no inputs": ("two ~ 1", COMPLETE, {}),
    "no info": ("number ~ smooth + few", COMPLETE, {"saveinfo": False}),
    "lookahead": ("number ~ smooth + few", COMPLETE, {"lookahead": True}),
    "mtry": (f"number ~ {ALL}", GAPPY, {"mtry": 3, "alpha": 0.8, "splittry": 1}),
    "statistic": (
        f"two ~ {ALL}",
        GAPPY,
        {"teststat": "max", "testtype": "Test", "mincriterion": 2},
    ),
    "maximum": ("number + positive ~ smooth + rank + whole", GAPPY, {"teststat": "maximum"}),
    "resampled": (f"number ~ {ALL}", GAPPY, RESAMPLED),
    "adjusted": ("number ~ smooth + few", GAPPY, RESAMPLED | {"testtype": ["Bonf", "Monte"]}),
    "splittest": ("number ~ smooth + few", GAPPY, RESAMPLED | {"splittest": True}),
    "many levels": ("several ~ factor(round(10 * smooth)) + few", COMPLETE, {"alpha": 0}),
    "dot": ("number ~ . - whole + log(count + 1) + smooth:few", SMALL, {}),
    "dot with two responses": ("number + count ~ .", SMALL, {}),
    "minus": ("number ~ smooth * whole - few", SMALL, {}),
    "saturated": (
        "number ~ count + number + pmin(number, 999)",
        pd.concat([SMALL] * 6),
        {"stump": True},
    ),
    "class missing": ("two ~ smooth + rank", UNANSWERED, {"na_action": "na.pass"}),
    "number missing": ("number ~ smooth + rank", UNANSWERED, {"na_action": "na.pass"}),
}


@pytest.mark.filterwarnings("ignore::rparity.RQuirkWarning")
@pytest.mark.parametrize("name", FITS)
def test_fit(golden, name):
    formula, data, arguments = FITS[name]
    golden(ctree(formula, data, **arguments))


@pytest.mark.parametrize(
    "counts", [(57, 23), (49, 31), (27, 1, 20), (27, 8, 13), (39, 2, 7)], ids=str
)
def test_an_error_rate_on_a_rounding_tie(golden, counts):
    tree = ctree("y ~ 1", {"y": pd.Categorical(np.repeat(range(len(counts)), counts))})
    golden(tree, text("print", "print(m)", lambda: tree))


def test_shape_of_the_tree(golden):
    tree = ctree("Survived ~ .", datasets.titanic(), control=ctree_control(alpha=0.01))
    golden(
        tree,
        text("print", "print(m)", lambda: tree),
        exact(
            "depth", "c(depth(m), depth(m, root = TRUE))", lambda: [tree.depth(), tree.depth(True)]
        ),
        exact("width", "width(m)", tree.width),
        exact("nodes", "nodeids(m, from = 2)", lambda: tree.nodeids(2)),
        exact("leaves", "nodeids(m, terminal = TRUE)", lambda: tree.nodeids(terminal=True)),
        numbers("tests", "sctest.constparty(m, node = 2)", lambda: tree.sctest(node=2)),
    )


@pytest.mark.parametrize("data", [COMPLETE, GAPPY], ids=["complete", "gappy"])
def test_nodeprune(golden, data):
    tree = ctree(f"number ~ {ALL}", data, alpha=0.9)
    inner = [node for node in tree.nodeids() if node not in tree.nodeids(terminal=True)]
    golden(tree.nodeprune([inner[1], inner[-1]]))


def test_distributions_of_a_numeric_response(golden):
    with pytest.raises(ArgumentError, match="whole weights"):
        ctree("number ~ smooth", COMPLETE, weights="real_weight").predict(type="prob")
    tree = ctree("number ~ smooth + rank", COMPLETE, weights="whole_weight")
    golden(
        tree,
        numbers("deciles", 'predict(m, type = "quantile")', lambda: tree.predict(type="quantile")),
        numbers(
            "third",
            'predict(m, type = "quantile", at = 1/3)',
            lambda: tree.predict(type="q", at=1 / 3),
        ),
        numbers(
            "ecdf",
            'predict(m, type = "prob")[[1]](data$number)',
            lambda: tree.predict(type="prob").iloc[0](COMPLETE["number"]),
        ),
    )


def test_several_responses_give_a_dict():
    found = ctree("two + number ~ smooth", COMPLETE).predict(type="prob")
    assert list(found["two"].columns) == ["bad", "good"]
    assert found["number"].iloc[0](np.inf) == 1


@pytest.mark.filterwarnings("ignore::rparity.RWarning")
@pytest.mark.parametrize("pargs", [None, {"abseps": 1e-5, "maxpts": 5000}], ids=["usual", "close"])
def test_integrated_p_values_have_rs_digits(golden, pargs):
    set_seed(7)
    tree = ctree("several ~ smooth + few + many", COMPLETE, teststat="max", stump=True, pargs=pargs)
    tests = numbers("tests", "sctest.constparty(m, 1)", tree.sctest, absolute=1e-12)
    golden(tree, tests, next_draw(tree._call))


def test_subtrees_keep_the_printed_numbers(golden):
    tree = ctree("Survived ~ Sex + Pclass + Fare", datasets.titanic())
    part, new = tree[2], datasets.titanic().head(20)
    golden(
        tree,
        text("subtree", "print(m[2])", lambda: part),
        text("nested", "print(m[2][2])", lambda: part[2]),
        text("pruned", "print(nodeprune(m[2], 2))", lambda: part.nodeprune(2)),
        exact("length", "length(m[2])", part.length),
        exact("fitted", 'predict(m[2], type = "node")', part.where),
        exact("new", 'predict(m[2], data[1:20, ], type = "node")', lambda: part.where(new)),
        exact("rows", "data_party(m, 3)$Fare", lambda: tree.data_party(3)["Fare"]),
        exact("leaves", 'fitted(m)[["(fitted)"]]', lambda: tree.fitted()["(fitted)"]),
    )
    assert part.to_r().endswith("m <- m[2]")


def test_nodes_are_objects(golden):
    tree = ctree("number ~ few + smooth + rank + binary", COMPLETE, alpha=0.99, maxsurrogate=1)
    inner = sorted({*tree.nodeids()} - {*tree.nodeids(terminal=True)})

    def each(name, r, ours, probe=numbers):
        in_r = f"unlist(nodeapply(m, c({str(inner)[1:-1]}), function(n) {r}))"
        return probe(name, in_r, lambda: np.hstack(list(tree.nodeapply(inner, ours).values())))

    golden(
        tree,
        text("root", "print(node_party(m))", tree.node_party),
        text(
            "leaf",
            "print(nodeapply(m, length(m))[[1]])",
            lambda: tree.nodeapply(tree.length())[tree.length()],
        ),
        each("p", "info_node(n)$p.value", lambda n: n.info_node()["p.value"]),
        each("best", "names(n$info$p.value)", lambda n: list(n.info["p.value"].index), labels),
        each("nobs", "n$info$nobs", lambda n: n.info["nobs"]),
        each("kids", "sapply(kids_node(n), id_node)", lambda n: [k.id for k in n.kids_node()]),
        each("varid", "split_node(n)$varid", lambda n: n.split_node().varid),
        each("index", "n$split$index", lambda n: n.split.index),
        each("prob", "n$split$prob", lambda n: n.split["prob"]),
        numbers(
            "all tests",
            "unlist(lapply(sctest.constparty(m), function(x) x[1, ]))",
            lambda: np.hstack([t.iloc[0] for t in tree.sctest(None).values() if t is not None]),
        ),
    )
    assert tree.nodeapply(2, lambda part: part.width(), by_node=False) == {2: tree[2].width()}


def test_functions_of_a_leaf(golden):
    tree = ctree("number ~ smooth + rank", COMPLETE, weights="whole_weight")
    golden(
        tree,
        numbers(
            "median",
            "predict(m, FUN = function(y, w) median(y))",
            lambda: tree.predict(FUN=lambda y, w: np.median(y)),
        ),
        numbers(
            "two numbers",
            "predict(m, FUN = function(y, w) c(max(y), sum(w)))",
            lambda: tree.predict(FUN=lambda y, w: (y.max(), w.sum())),
        ),
        numbers(
            "at",
            'predict(m, type = "prob", at = c(0, 2))',
            lambda: tree.predict(type="prob", at=[0, 2]),
        ),
    )


def test_missing_responses_are_kept_on_request_only():
    with pytest.raises(DataError, match=r"na_action='na\.pass'"):
        ctree("two ~ smooth", UNANSWERED)
    with pytest.warns(RQuirkWarning, match="rows without a response"):
        ctree("two ~ smooth", UNANSWERED, na_action="na.pass")


def test_new_rows_with_missing_values_are_kept_whatever_their_types():
    tree = ctree(f"number ~ {ALL}", GAPPY, majority=True)
    as_text = GAPPY.astype({"few": object, "many": object, "binary": object})
    pd.testing.assert_series_equal(tree.predict(as_text), tree.predict(GAPPY))


def test_a_new_level_in_incomplete_rows_is_refused_too():
    new = pd.DataFrame({"Sex": ["male", "other", "female"], "Age": [30, np.nan, 20]})
    with pytest.raises(DataError, match="Sex has new level 'other'"):
        ctree("Survived ~ Sex + Age", datasets.titanic()).predict(new)


def test_a_search_over_too_many_levels_is_refused():
    data = pd.DataFrame({"code": [f"c{i % 40}" for i in range(400)], "y": np.arange(400) % 40})
    with pytest.raises(DataError, match="'code' has 40 levels"):
        ctree("y ~ code", data)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        *(({name: 5}, f"not support {name}") for name in ("nmax", "cores", "cluster", "offset")),
        ({"pargs": {"maxpts": 10**5}}, "maxpts must be between 1 and 25000"),
        ({"caseweights": False}, "not support caseweights"),
        ({"splitflavour": "exhaustive"}, "not support splitflavour"),
        ({"testtype": ["Univariate", "MonteCarlo"]}, "testtype must be one name"),
        ({"multiway": True, "maxsurrogate": 1}, "cannot be combined"),
        ({"splittest": True}, "needs testtype"),
        ({"splittest": True, "MIA": True} | RESAMPLED, "together with MIA"),
        ({"alpha": 2}, "alpha must be between 0 and 1"),
    ],
)
def test_refused_controls(arguments, message):
    with pytest.raises(ArgumentError, match=message):
        ctree(f"number ~ {ALL}", GAPPY, **arguments)


def test_resampling_needs_whole_weights():
    with pytest.raises(DataError, match="whole numbers"):
        ctree("number ~ few", COMPLETE, weights="real_weight", **RESAMPLED)


@pytest.mark.parametrize(("kind", "message"), [("density", "density"), ("quantile", "numeric")])
def test_refused_predictions(kind, message):
    with pytest.raises(ArgumentError, match=message):
        ctree("two ~ few", COMPLETE).predict(type=kind)


def test_a_tree_deeper_than_the_recursion_limit():
    data = pd.DataFrame({"x": range(1200), "y": np.arange(1200) % 2})
    tree = ctree("y ~ x", data, testtype="Test", mincriterion=0, minsplit=2, minbucket=1, minprob=0)
    assert tree.depth() > 1000
    assert len(str(tree).splitlines()) > len(tree.nodeids())
    assert tree.where(data).equals(tree.where())


def test_no_child_is_empty_without_size_limits():
    tree = ctree(f"several ~ {ALL}", COMPLETE, alpha=0.99, minsplit=0, minbucket=0, minprob=0)
    assert sorted(tree.where().unique()) == tree.nodeids(terminal=True)
