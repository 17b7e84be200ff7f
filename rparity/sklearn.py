"""R's trees and forests as scikit-learn estimators. They need the extra `rparity[sklearn]`.

They take arrays, or data frames with categories, text and missing values. Their parameters are the
engine's controls, and `random_state`, which is the seed of R's `set.seed` if it is an integer.
The fitted rparity model is `model_`.
"""

import inspect
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils import Tags, check_consistent_length, check_random_state
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data
except ImportError as error:
    raise ImportError("rparity.sklearn needs scikit-learn 1.6 or later; install it.") from error

from rparity._core.arguments import argument_names
from rparity._core.errors import ArgumentError, DataError
from rparity._core.model.engines import ENGINES
from rparity._core.random.stream import seeded
from rparity._core.values.frames import as_data_frame, as_vector
from rparity._core.values.vector import Vector

__all__ = [
    "C50Classifier",
    "CforestClassifier",
    "CforestRegressor",
    "CtreeClassifier",
    "CtreeRegressor",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "RpartClassifier",
    "RpartRegressor",
]

_MOST_REPEATED_ROWS = 10_000_000


class _Estimator(BaseEstimator):
    """A subclass names its engine, and gets a parameter for each control.

    It also gets the engine's `arguments`, but no control that it `hides`.
    """

    _engine: ClassVar[str]
    _controls: ClassVar[tuple[str, ...]]
    random_state: int | np.random.RandomState | None

    def __init_subclass__(
        cls,
        engine: str | None = None,
        arguments: tuple[str, ...] = (),
        hides: tuple[str, ...] = (),
        defaults: Mapping[str, Any] | None = None,
    ) -> None:
        if engine:
            record = ENGINES[engine]
            functions = [record.load(n) for n in (record.control_function, record.function) if n]
            controls = argument_names(functions[0]) if record.control_function else ()
            known = {
                n: p for f in functions[::-1] for n, p in inspect.signature(f).parameters.items()
            }
            cls._engine, cls._controls = engine, tuple(n for n in controls if n not in hides)
            offered = {name: known[name].default for name in (*arguments, *cls._controls)}
            _give_parameters(cls, {**offered, **(defaults or {}), "random_state": None})
        super().__init_subclass__()

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the model.

        Args:
            X: The inputs.
            y: The response.

        Returns:
            The estimator.

        Examples:
            >>> from rparity.sklearn import RandomForestClassifier
            >>> X, y = [[n] for n in range(30)], [0] * 15 + [1] * 15
            >>> RandomForestClassifier(ntree=9).fit(X, y).model_.ntree
            9
        """
        return self._fitted(*self._rows(X, y))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _rows(self, X: Any, y: Any) -> tuple[pd.DataFrame, Any]:
        inputs = self._inputs(X, reset=True)
        if y is None:
            raise DataError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        response = self._response(y)
        check_consistent_length(inputs, response)
        if len(inputs) == 1 and not isinstance(self, _Tree):
            raise DataError(f"{type(self).__name__} cannot be fitted to one sample.")
        return inputs, response

    def _fitted(self, inputs: pd.DataFrame, response: Any, **by_row: Any) -> Self:
        name, engine = "y", ENGINES[self._engine]
        while name in inputs:
            name += "_"
        given = {n: value for n, value in self.get_params(deep=False).items() if value is not None}
        given.pop("random_state", None)
        if engine.control_function:
            holder = "control" if "control" in engine.arguments() else "controls"
            given[holder] = {name: given.pop(name) for name in self._controls if name in given}
        with seeded(self._seed(), sample_kind="Rejection"):
            data = inputs.assign(**{name: response})
            self.model_ = engine.fit(f"{name} ~ .", data, **given, **by_row)
        return self

    def _response(self, y: Any) -> Any:
        raise NotImplementedError

    def _seed(self) -> int:
        if isinstance(self.random_state, int | np.integer):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _inputs(self, X: Any, *, reset: bool) -> pd.DataFrame:
        if hasattr(X, "columns"):
            frame = as_data_frame(X, "X")
            named = X if isinstance(X, pd.DataFrame) else frame
            validate_data(self, named, skip_check_array=True, reset=reset)
        else:
            finite = "allow-nan" if self.__sklearn_tags__().input_tags.allow_nan else True
            frame = pd.DataFrame(validate_data(self, X, ensure_all_finite=finite, reset=reset))
        return frame.set_axis(self._input_names(), axis="columns")

    def _input_names(self) -> list[str]:
        numbered = [f"x{place}" for place in range(self.n_features_in_)]
        return list(getattr(self, "feature_names_in_", numbered))

    def _new_rows(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        return self._inputs(X, reset=False)


def _give_parameters(kind: type, defaults: dict[str, Any]) -> None:
    """scikit-learn finds an estimator's parameters in the signature of its `__init__`."""
    own = inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    named = [inspect.Parameter(n, own.KEYWORD_ONLY, default=value) for n, value in defaults.items()]
    signature = inspect.Signature([own, *named])

    def initialise(self: Any, **parameters: Any) -> None:
        signature.bind(self, **parameters)
        vars(self).update(defaults | parameters)

    initialise.__signature__ = signature  # type: ignore[attr-defined]
    kind.__init__ = initialise  # type: ignore[misc]
    for name, value in defaults.items():  # for estimators that were pickled with fewer
        setattr(kind, name, value)


class _Tree(_Estimator):
    _has_whole_weights: ClassVar[bool] = False

    def fit(self, X: Any, y: Any, weights: Any = None, sample_weight: Any = None) -> Self:
        """Grow the tree.

        Args:
            X: The inputs.
            y: The response.
            weights: R's case weights, which are not always a number of repetitions.
            sample_weight: scikit-learn's. Whole numbers repeat rows, and fractions, such as
                AdaBoost's, are relative weights.

        Returns:
            The estimator.

        Examples:
            >>> from rparity.sklearn import RpartClassifier
            >>> X, y = [[n] for n in range(30)], [0] * 15 + [1] * 15
            >>> RpartClassifier().fit(X, y, sample_weight=[2] * 30).score(X, y)
            1.0
        """
        inputs, response = self._rows(X, y)
        if sample_weight is None:
            weights = None if weights is None else np.asarray(weights)
            return self._fitted(inputs, response, weights=weights)
        if weights is not None:
            raise ArgumentError("Give either weights or sample_weight, not both.")
        given = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
        if given.shape != (len(inputs),) or (given < 0).any() or not given.any():
            raise DataError("sample_weight needs a weight for each row, none negative or all zero.")
        if (given % 1).any() or given.sum() > _MOST_REPEATED_ROWS:
            weights = given * (len(given) / given.sum())
            if self._has_whole_weights:  # rounded so that no error adds up
                weights = np.diff(np.rint(weights.cumsum()), prepend=0)
            rows = np.flatnonzero(weights)
            weights = weights[rows]
        else:
            rows = np.repeat(np.arange(len(given)), given.astype(np.int64))
        return self._fitted(inputs.iloc[rows], response[rows], weights=weights)


class _Importances(_Estimator):
    @property
    def feature_importances_(self) -> np.ndarray:
        """The engine's own measure, as shares, in the order of the inputs."""
        check_is_fitted(self)
        importance = pd.Series(self.model_._importance(), dtype=float)
        shares = importance.reindex(self._input_names(), fill_value=0).to_numpy()
        return shares / (shares.sum() or 1)


class _Classifier(ClassifierMixin, _Estimator):
    def predict(self, X: Any) -> np.ndarray:
        """The class that R predicts for each row.

        Args:
            X: The inputs.

        Returns:
            One of `classes_` for each row.

        Examples:
            >>> from rparity.sklearn import RpartClassifier
            >>> X, y = [[n] for n in range(30)], [0] * 15 + [1] * 15
            >>> RpartClassifier().fit(X, y).predict([[3], [20]])
            array([0, 1])
        """
        rows = self._new_rows(X)
        # R draws to break ties and to route missing values, which must not differ between calls.
        with seeded(1, sample_kind="Rejection"):
            codes = self.model_._predicted_class(rows).cat.codes.to_numpy()
        if (codes < 0).any():
            raise DataError(f"{type(self).__name__} cannot predict a row with missing values.")
        return self.classes_[self._class_of_level[codes]]

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probabilities, with a column for each of `classes_`.

        Args:
            X: The inputs.

        Returns:
            A row for each row of `X`.

        Examples:
            >>> from rparity.sklearn import RpartClassifier
            >>> X, y = [[n] for n in range(30)], [0] * 15 + [1] * 15
            >>> RpartClassifier().fit(X, y).predict_proba([[3]])
            array([[1., 0.]])
        """
        rows = self._new_rows(X)
        return self.model_._probabilities(rows).to_numpy()[:, np.argsort(self._class_of_level)]

    def _response(self, y: Any) -> pd.Categorical:
        labels = check_array(
            column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y"
        )
        check_classification_targets(labels)
        self.classes_, first_rows = np.unique(labels, return_index=True)
        if len(self.classes_) < 2:
            raise DataError("y has only one class, and a classifier needs two.")
        # R's order of levels settles ties, and need not be that of `classes_`.
        is_categorical = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
        found = as_vector(y if is_categorical else labels, "y").as_factor().without_unused_levels()
        self._class_of_level = np.argsort(found.values[first_rows])
        return Vector("factor", found.values, found.levels).categorical()


class _Regressor(RegressorMixin, _Estimator):
    def predict(self, X: Any) -> np.ndarray:
        """The number that R predicts for each row.

        Args:
            X: The inputs.

        Returns:
            A number for each row.

        Examples:
            >>> from rparity.sklearn import RpartRegressor
            >>> X, y = [[n] for n in range(30)], [0] * 15 + [1] * 15
            >>> RpartRegressor().fit(X, y).predict([[3], [20]])
            array([0., 1.])
        """
        rows = self._new_rows(X)
        return self.model_._value(rows).to_numpy(dtype=float, copy=True)

    def _response(self, y: Any) -> np.ndarray:
        return check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=float, input_name="y")


class _Rpart(
    _Tree, _Importances, engine="rpart", arguments=("parms", "cost"), defaults={"xval": 0}
):
    pass


class _Ctree(_Tree, engine="ctree"):
    _has_whole_weights = True


class _Cforest(_Estimator, engine="cforest", hides=("trace", "savesplitstats", "remove_weights")):
    pass


class _RandomForest(
    _Importances,
    engine="randomForest",
    arguments=("ntree", "mtry", "replace", "classwt", "cutoff", "sampsize", "nodesize", "maxnodes"),
):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = False
        return tags


class RpartClassifier(_Classifier, _Rpart):
    """`rpart::rpart` for classes. `xval` is 0, since the folds do not change the tree."""


class RpartRegressor(_Regressor, _Rpart):
    """`rpart::rpart` for numbers. `xval` is 0, since the folds do not change the tree."""


class CtreeClassifier(_Classifier, _Ctree):
    """`party::ctree` for classes."""


class CtreeRegressor(_Regressor, _Ctree):
    """`party::ctree` for numbers."""


class CforestClassifier(_Classifier, _Cforest):
    """`party::cforest` for classes, with the defaults of `cforest_unbiased`."""


class CforestRegressor(_Regressor, _Cforest):
    """`party::cforest` for numbers, with the defaults of `cforest_unbiased`."""


class C50Classifier(
    _Classifier,
    _Tree,
    _Importances,
    engine="c50",
    arguments=("trials", "rules"),
    hides=("seed", "label"),
):
    """`C50::C5.0`: one tree, boosted trees (`trials`) or rules."""


class RandomForestClassifier(_Classifier, _RandomForest):
    """`randomForest::randomForest` for classes."""


class RandomForestRegressor(_Regressor, _RandomForest):
    """`randomForest::randomForest` for numbers."""
