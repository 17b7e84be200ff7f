"""partykit's `cforest`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rparity._core.arguments import flag, number, strict, truncated
from rparity._core.conditional.data import (
    Training,
    level_scores,
    refuse_missing_response,
    refuse_unsupported,
)
from rparity._core.conditional.forest import Samples, given_counts, narrowed, split_weights
from rparity._core.conditional.grown import GrownTree
from rparity._core.conditional.parts import parts_of
from rparity._core.conditional.routing import partykit_nodes
from rparity._core.errors import FormulaError, RQuirkWarning, warn
from rparity._core.formula.request import Request
from rparity._core.model.control import resolve_control
from rparity._core.random.stream import current_stream, held_stream
from rparity._core.values.arrays import Ints
from rparity._core.values.vector import Vector
from rparity.partykit._controls import CtreeControl, ctree_control
from rparity.partykit._fit import frame_of, prepared
from rparity.partykit._forest.model import Cforest, CforestCall, CforestParameters
from rparity.partykit._forest.sampling import Perturbation, draw_samples, listed_samples
from rparity.partykit._formula import frame_columns, shown_formula
from rparity.partykit._grower import Grower

_ARGUMENT_ORDER = ("formula", "data", "weights", "subset", "na.action")
_TREE_DEFAULTS: dict[str, Any] = {"testtype": "Univariate", "mincriterion": 0, "saveinfo": False}
_TREES = 500


@strict
def cforest(
    formula: str,
    data: Any,
    *,
    weights: Any = None,
    subset: Any = None,
    strata: Any = None,
    na_action: str | None = None,
    control: CtreeControl | Mapping[str, Any] | None = None,
    scores: Mapping[str, Sequence[float]] | None = None,
    ntree: int = _TREES,
    perturb: Mapping[str, Any] | None = None,
    mtry: float | None = None,
    trace: bool = False,
    env: Mapping[str, Any] | None = None,
    **loose: Any,
) -> Cforest:
    """Grow a forest of conditional inference trees, as R's `partykit::cforest` does.

    The method is that of Hothorn, Lausen, Benner and Radespiel-Tröger (2004), "Bagging survival
    trees", Statistics in Medicine 23, 77-91, and of Meinshausen (2006), JMLR 7, 983-999.

    Args:
        formula: As in `ctree`.
        data: A data frame.
        weights: Each row's relative chance of being drawn, as an R expression or an array; or a
            matrix of the rows' counts, with a column for each tree.
        subset: The rows to use, as an R expression or an array.
        strata: Ignored, as it is in R.
        na_action: R's name for what becomes of incomplete rows. By default they stay.
        control: The result of `ctree_control`, whose own defaults then hold. Without it, trees are
            grown with testtype="Univariate" and mincriterion=0.
        scores: For some ordered factors, a number for each level.
        ntree: The number of trees.
        perturb: How a tree's rows are drawn; by default {"replace": False, "fraction": 0.632}.
            Two fractions give honest trees, whose leaves are filled with rows of their own.
        mtry: How many inputs are drawn in each node; by default the root of their number.
        trace: Changes nothing: a long fit shows its progress on a terminal anyway.
        env: Values that the formula names and the data lack.
        loose: The arguments of `ctree_control`.

    Returns:
        The forest.

    Examples:
        >>> from rparity import datasets, set_seed
        >>> set_seed(1)
        >>> iris = datasets.iris()
        >>> forest = cforest("Species ~ .", iris, ntree=20)
        >>> int((forest.predict(OOB=True) != iris.Species).sum())
        7
    """
    refuse_unsupported(loose, ("offset", "cluster", "ytrafo"))
    flag("trace", trace)
    chosen, perturbation = _tree_control(control, loose), Perturbation.of(perturb)
    trees, mtry = truncated("ntree", ntree, 1), None if mtry is None else number("mtry", mtry, 1)
    if strata is not None:
        warn(
            "As in partykit, strata is ignored: rows are drawn without regard to it.", RQuirkWarning
        )
    weights, matrix = split_weights(weights)
    request = Request.of(
        formula, data, weights=weights, subset=subset, na_action=na_action, env=env
    )
    frame, of_levels = frame_of(request), level_scores(scores)
    refuse_missing_response(frame, "Drop those rows, for instance with subset='!is.na(y)'.")
    # The weights are only chances: a tree counts each row that it draws once.
    training, rows = prepared(replace(frame, weights=None), of_levels, chosen), len(frame)
    if not training.inputs:
        raise FormulaError("partykit's cforest needs at least one input on the right of ~.")
    drawn = replace(chosen, mtry=mtry or math.ceil(math.sqrt(len(training.inputs))))
    columns = frame_columns(frame, [variable.label for variable in training.inputs])
    with held_stream() as draws:
        if matrix is None:
            samples, honest = draw_samples(
                current_stream(), rows, frame.weights, perturbation, trees
            )
        else:
            given = given_counts(matrix, request.row_count, frame.rows)
            samples, honest = listed_samples(current_stream(), given, perturbation)
        counts = _counts(samples, rows)
        grown = _grow(training, drawn, columns, counts, honest)
    arguments = {
        "weights": None if matrix is None else Vector("matrix", matrix),
        "control": None if chosen == ctree_control(**_TREE_DEFAULTS) else chosen,
        "scores": of_levels or None,
        "ntree": None if len(counts) == _TREES else len(counts),
        "perturb": perturbation.given(),
        "mtry": mtry,
    }
    arguments = {name: value for name, value in arguments.items() if value is not None}
    fields, observed, inputs = parts_of(frame, training, np.zeros(0, np.int64))
    fields |= {"control": chosen, "scores": of_levels, "perturbation": perturbation, "mtry": mtry}
    known = observed.responses, observed.weights, observed.labels, training.columns
    return Cforest(
        CforestCall(
            "partykit", "cforest", request, arguments, _ARGUMENT_ORDER, draws, frame.made_factors
        ),
        CforestParameters(tree=grown, formula=shown_formula(frame, request.formula), **fields),
        Samples(*known, counts, matrix is not None, _counts(honest, rows) if honest else None),
        inputs,
    )


def _tree_control(control: Any, loose: dict[str, Any]) -> CtreeControl:
    if control is None:
        if "alpha" in loose:
            warn(
                "As in partykit, a cforest ignores a loose alpha; set mincriterion.", RQuirkWarning
            )
        loose = _TREE_DEFAULTS | loose
    chosen = resolve_control(cforest, ctree_control, CtreeControl, control, loose)
    if chosen.mtry < math.inf:
        warn("As in partykit, the mtry of control is ignored; pass it to cforest.", RQuirkWarning)
    return replace(chosen, mtry=math.inf)


def _counts(samples: list[Ints], rows: int) -> Ints:
    return np.array([narrowed(np.bincount(sample, minlength=rows)) for sample in samples])


def _grow(
    training: Training, control: CtreeControl, columns: list[int], counts: Ints, honest: list[Ints]
) -> GrownTree:
    grower, every = (
        Grower(training, control, columns, keeps_tests=False),
        np.arange(counts.shape[1]),
    )

    def grow() -> None:
        with grower.stream() as state:
            for position, sample in enumerate(counts):
                root = grower.add_tree(np.repeat(every, sample), state, job)
                if job.stopped:
                    return
                if honest:  # R sends these rows down at once, which may draw
                    own = np.ascontiguousarray(training.columns[:, honest[position]])
                    partykit_nodes(grower.grove.trees.subtree(root), own, state)

    with grower.job("cforest", int(counts.sum()) // len(counts), len(counts)) as job:
        job.run(grow)
    return grower.finished()
