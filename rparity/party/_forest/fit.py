"""party's `cforest`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rparity._core.arguments import strict
from rparity._core.conditional.data import Training, level_scores, refuse_unsupported
from rparity._core.conditional.forest import Samples, given_counts, narrowed, split_weights
from rparity._core.conditional.grown import GrownTree
from rparity._core.conditional.parts import parts_of
from rparity._core.errors import ArgumentError
from rparity._core.formula.request import Request
from rparity._core.model.control import resolve_control
from rparity._core.random.stream import current_stream, held_stream
from rparity._core.runtime.job import DONE
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.vector import Vector
from rparity.party._calls import PartyCall
from rparity.party._fit import prepared, with_all_weights
from rparity.party._forest.controls import ForestControl, cforest_unbiased
from rparity.party._forest.losses import node_guesses
from rparity.party._forest.model import ForestParameters, RandomForest
from rparity.party._forest.sampling import sampler_for
from rparity.party._grower import Grower


@strict
def cforest(
    formula: str,
    data: Any,
    *,
    subset: Any = None,
    weights: Any = None,
    controls: ForestControl | Mapping[str, Any] | None = None,
    control: ForestControl | Mapping[str, Any] | None = None,
    scores: Mapping[str, Sequence[float]] | None = None,
    env: Mapping[str, Any] | None = None,
    **loose: Any,
) -> RandomForest:
    """Grow a forest of conditional inference trees, as R's `party::cforest` does.

    The method is that of Hothorn, Bühlmann, Dudoit, Molinaro and van der Laan (2006), "Survival
    ensembles", Biostatistics 7, 355-373, with the defaults of Strobl, Boulesteix, Zeileis and
    Hothorn (2007), BMC Bioinformatics 8, 25.

    Args:
        formula: As in `ctree`.
        data: A data frame.
        subset: The rows to use, as an R expression or an array.
        weights: Each row's relative chance of being drawn, as an R expression or an array; or a
            matrix of the rows' counts, with a column for each tree.
        controls: The result of `cforest_unbiased`, `cforest_classical` or `cforest_control`.
        control: Another name for `controls`.
        scores: For some ordered factors, a number for each level.
        env: Values that the formula names and the data lack.
        loose: The arguments of `cforest_unbiased`.

    Returns:
        The forest.

    Examples:
        >>> from rparity import datasets, set_seed
        >>> set_seed(1)
        >>> iris = datasets.iris()
        >>> forest = cforest("Species ~ .", iris, ntree=20, mtry=2)
        >>> int((forest.predict(OOB=True) != iris.Species).sum())
        5
    """
    refuse_unsupported(loose, ("xtrafo", "ytrafo"))
    if controls is not None and control is not None:
        raise ArgumentError("controls and control are two names for one argument; give one.")
    given = controls if control is None else control
    chosen = resolve_control(cforest, cforest_unbiased, ForestControl, given, loose)
    weights, matrix = split_weights(weights)
    request = with_all_weights(Request.of(formula, data, weights=weights, subset=subset, env=env))
    of_levels = level_scores(scores)
    frame, training = prepared(request, of_levels, chosen)
    counts = None if matrix is None else given_counts(matrix, len(frame))
    with held_stream() as draws:
        trees, counts, guesses = _grow(training, chosen, counts)
    call = PartyCall.of(request, frame, chosen, of_levels)
    if matrix is not None:
        call.arguments["weights"] = Vector("matrix", matrix)
    fields, observed, inputs = parts_of(frame, training, np.zeros(0, np.int64))
    rows = observed.responses, observed.weights, observed.labels, training.columns
    return RandomForest(
        replace(call, function="cforest", draws=draws, made_factors=frame.made_factors),
        ForestParameters(tree=trees, control=chosen, scores=of_levels, guesses=guesses, **fields),
        Samples(*rows, counts, counts_were_given=matrix is not None),
        inputs,
    )


def _grow(
    training: Training, control: ForestControl, given: Ints | None
) -> tuple[GrownTree, Ints, Floats]:
    """The trees, their counts of the rows, and the guesses of their nodes."""
    draw, trees = sampler_for(training.response.weights, control, given)
    grower, guesses = Grower(training, control, keeps_tests=False), [np.zeros(0)]
    counts: list[Ints] = []
    response = training.responses[0].vector

    def grow() -> None:
        with current_stream().lent() as state:
            for number in range(trees):
                sample = draw(state)
                root, leaves = grower.add_tree(sample, state, job)
                if job.stopped:
                    return
                job.signals[DONE] = (number + 1) * len(sample)
                counts.append(narrowed(sample))
                if response.kind != "surv":
                    tree = grower.grove.trees.subtree(root)
                    guesses.append(node_guesses(tree, response, leaves - root, sample))

    with grower.job("cforest", len(response), trees) as job:
        job.run(grow)
    return grower.finished(), np.array(counts), np.concatenate(guesses)
