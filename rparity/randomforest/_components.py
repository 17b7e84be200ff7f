"""R's components of a forest, as pandas objects. One that does not apply is None."""

from typing import TypeVar

import numpy as np
import pandas as pd

from rparity._core.model.scoring import SqlModel
from rparity._core.values.arrays import Floats
from rparity.randomforest._parts import (
    Errors,
    Estimates,
    ForestCall,
    Observed,
    Parameters,
    Training,
)
from rparity.randomforest._results import TestSetResults
from rparity.randomforest._text import with_class_errors

ByRow = TypeVar("ByRow", pd.Series, pd.DataFrame)


def numbered(count: int) -> pd.RangeIndex:
    """R's numbers of trees or nodes."""
    return pd.RangeIndex(1, count + 1)


class ForestComponents(SqlModel):
    """What `m$name` gives in R."""

    _call: ForestCall
    _parameters: Parameters
    _observed: Observed | None
    _training: Training | None

    @property
    def type(self) -> str:
        """One of "classification", "regression" and "unsupervised"."""
        return self._parameters.type

    @property
    def call(self) -> str:
        """The call as R would show it."""
        return self._call.echo()

    @property
    def ntree(self) -> int:
        """The number of trees."""
        return self._parameters.ntree

    @property
    def mtry(self) -> int:
        """The number of inputs tried at each split."""
        return self._parameters.mtry

    @property
    def classes(self) -> list[str] | None:
        """R's labels of the classes."""
        return None if self._parameters.classes is None else list(self._parameters.classes.levels)

    @property
    def y(self) -> pd.Series | None:
        """The response."""
        observed = self._required(self._observed, "y")
        return None if observed.y is None else self._series(observed.y, observed.out_of_bag.index)

    @property
    def predicted(self) -> pd.Series | None:
        """Each row's prediction by the trees that it was out of bag for."""
        index, predicted, *_ = self._required(self._observed, "predicted").out_of_bag
        return None if self.type == "unsupervised" else self._series(predicted, index)

    @property
    def votes(self) -> pd.DataFrame | None:
        """Those trees' votes for each class."""
        return self._votes(self._required(self._observed, "votes").out_of_bag)

    @property
    def oob_times(self) -> pd.Series:
        """The number of those trees."""
        observed = self._required(self._observed, "oob_times")
        return pd.Series(observed.oob_times.astype(int), observed.out_of_bag.index)

    @property
    def err_rate(self) -> pd.DataFrame | None:
        """The rate of errors out of bag after each tree, for all rows and for each class."""
        return self._rates(self._parameters.errors, "OOB")

    @property
    def confusion(self) -> pd.DataFrame | None:
        """The rows by true class (down) and by their class out of bag, and the rates of errors."""
        return self._confusion(self._parameters.errors)

    @property
    def mse(self) -> pd.Series | None:
        """The mean squared error out of bag, after each tree."""
        return _by_tree(self._parameters.errors)[0]

    @property
    def rsq(self) -> pd.Series | None:
        """The share of the variance that is explained out of bag, after each tree."""
        return _by_tree(self._parameters.errors)[1]

    @property
    def coefs(self) -> np.ndarray | None:
        """The intercept and the slope of `corr_bias`."""
        return None if self._parameters.bias_line is None else self._parameters.bias_line.copy()

    @property
    def _component_importance(self) -> pd.DataFrame:
        values, names = self._parameters.importance, ["%IncMSE", "IncNodePurity"]
        if self.classes is not None:
            names = [*self.classes, "MeanDecreaseAccuracy", "MeanDecreaseGini"]
        return pd.DataFrame(values, self._input_names, names[-values.shape[1] :], copy=True)

    @property
    def importanceSD(self) -> pd.DataFrame | pd.Series | None:
        """The standard errors of the importances by permutation."""
        errors = self._parameters.importance_sd
        if errors is None:
            return None
        if self.classes is None:
            return pd.Series(errors[:, 0], self._input_names, copy=True)
        names = self._component_importance.columns[:-1]
        return pd.DataFrame(errors, self._input_names, names, copy=True)

    @property
    def localImportance(self) -> pd.DataFrame | None:
        """The importance of each input (down) for each row."""
        values = self._required(self._training, "localImportance").local_importance
        if values is None:
            return None
        return pd.DataFrame(values, self._input_names, self.oob_times.index, copy=True)

    @property
    def proximity(self) -> pd.DataFrame | None:
        """The share of the trees in which two rows reach the same leaf."""
        values, index = self._required(self._training, "proximity").proximity, self.oob_times.index
        return None if values is None else pd.DataFrame(values, index, index, copy=True)

    @property
    def inbag(self) -> pd.DataFrame | None:
        """How often each row was drawn for each tree."""
        values, index = self._required(self._training, "inbag").inbag, self.oob_times.index
        return (
            None if values is None else pd.DataFrame(values, index, numbered(self.ntree), copy=True)
        )

    @property
    def test(self) -> TestSetResults | None:
        """The results on `xtest`. Without the training run, only the errors are there."""
        errors, rows = self._parameters.test_errors, self._training and self._training.test
        if errors is None and rows is None:
            return None
        predicted = votes = proximity = None
        if rows:
            predicted, votes = self._series(rows.predicted, rows.index), self._votes(rows)
            if rows.proximity is not None:
                others = rows.index.append(self.oob_times.index)
                proximity = pd.DataFrame(rows.proximity, rows.index, others, copy=True)
        rates, confusion = self._rates(errors, "Test"), self._confusion(errors)
        return TestSetResults(predicted, votes, rates, confusion, *_by_tree(errors), proximity)

    @property
    def _input_names(self) -> list[str]:
        return list(self._parameters.reader.names)

    def _series(self, values: Floats, index: pd.Index) -> pd.Series:
        """Numbers, or classes from 0, in which NaN is missing."""
        classes = self._parameters.classes
        if classes is None:
            return pd.Series(values, index, copy=True)
        codes = np.nan_to_num(values, nan=-1).astype(np.int32)
        return classes.predicted(codes, index)

    def _votes(self, rows: Estimates) -> pd.DataFrame | None:
        if rows.votes is None:
            return None
        return pd.DataFrame(rows.votes, rows.index, self.classes, copy=True)

    def _rates(self, errors: Errors | None, name: str) -> pd.DataFrame | None:
        if errors is None or self.classes is None:
            return None
        return pd.DataFrame(errors.by_tree, numbered(self.ntree), [name, *self.classes], copy=True)

    def _confusion(self, errors: Errors | None) -> pd.DataFrame | None:
        if errors is None or errors.confusion is None or self.classes is None:
            return None
        names = [*self.classes, "class.error"]
        return pd.DataFrame(with_class_errors(errors.confusion), self.classes, names)

    def _padded(self, values: ByRow) -> ByRow:
        """Values of the training rows; under na.exclude, with NA for the rows removed."""
        observed = self._required(self._observed, "A prediction without newdata")
        if observed.excluded is None:
            return values
        by_position = values.set_axis(np.flatnonzero(~observed.excluded))
        return by_position.reindex(range(len(observed.excluded))).set_axis(observed.chosen_index)


def _by_tree(errors: Errors | None) -> tuple[pd.Series | None, pd.Series | None]:
    if errors is None or errors.rsq is None:
        return None, None
    trees = numbered(len(errors.rsq))
    return pd.Series(errors.by_tree, trees, copy=True), pd.Series(errors.rsq, trees, copy=True)
