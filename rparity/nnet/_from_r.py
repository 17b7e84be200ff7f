"""The parts of a multinomial model that R saved."""

from dataclasses import replace

import numpy as np

from rparity._core.errors import DataError
from rparity._core.model.call import Call
from rparity._core.regression.classes import ClassObserved, ClassTraining
from rparity._core.regression.from_r import SavedRegression, saved_regression
from rparity._core.regression.variable_metric import pseudo_inverse
from rparity._core.rfile.objects import RObject
from rparity._core.values.arrays import Floats
from rparity._core.values.vector import Vector
from rparity.nnet._fit import MultinomParameters, Options, column_classes

Loaded = tuple[Call, MultinomParameters, ClassObserved | None, ClassTraining | None]


def multinom_from_r(item: RObject) -> Loaded:
    """R keeps it as a net without hidden units, whose first output and whose biases are 0."""
    if item["censored"].item():
        raise DataError("it was fitted with censored = TRUE")
    levels, outputs = item.get("lev").labels(), int(item["n"].numbers()[2])
    saved = saved_regression(item, "nnet", "multinom", levels)
    inputs, is_logistic = saved.named(item["vcoefnames"].labels()), outputs == 1
    by_output = item["wts"].numbers().reshape(outputs, -1)[:, 1 : 1 + len(inputs.design.names)]
    names = tuple(levels) or column_classes(item.get("lab").labels(), outputs)
    weights = item.get("weights").numbers().ravel()
    parameters = MultinomParameters(
        inputs=inputs,
        classes=Vector("factor", np.empty(0, np.int32), names),
        deviance=item["deviance"].item(),
        edf=int(item["edf"].item()),
        weight=float(weights.sum()),
        converged=not item["convergence"].item(),
        covariance=pseudo_inverse(item["Hessian"].numbers()) if "Hessian" in item else None,
        options=replace(_options(item["call"]), contrasts=saved.contrasts, decay=_decay(item)),
        coefficients=by_output if is_logistic else by_output[1:],
        is_logistic=is_logistic,
        rows_with_weight=int(np.count_nonzero(weights)),
    )
    observed = _observed(item, saved, weights) if len(weights) and "residuals" in item else None
    training = None if saved.frame is None else ClassTraining(saved.frame)
    return saved.call, parameters, observed, training


def _decay(item: RObject) -> float:
    return float(item["decay"].numbers().max())


def _options(call: RObject) -> Options:
    """Those that the call gives as plain values."""
    given = {name: call.get(name) for name in vars(Options())}
    plain = ("logical", "integer", "double")
    kinds = {name: type(value) for name, value in vars(Options()).items()}
    return Options(**{n: kinds[n](part.item()) for n, part in given.items() if part.type in plain})


def _observed(item: RObject, saved: SavedRegression, weights: Floats) -> ClassObserved:
    fitted = item["fitted.values"].numbers().reshape(saved.inputs.rows, -1)
    shares = fitted + item["residuals"].numbers().reshape(fitted.shape)
    if fitted.shape[1] == 1:
        fitted, shares = np.hstack([1 - fitted, fitted]), np.hstack([1 - shares, shares])
    return ClassObserved(saved.rows, shares, weights, fitted)
