"""R's trees as scikit-learn estimators. Install them with `pip install "rparity[sklearn]"`.

They take arrays, or data frames with categories, text and missing values. The fitted rparity model
is `model_`. Case weights are `fit(X, y, weights=...)` with R's meaning, which unlike that of
`sample_weight` is not always a number of repetitions.
"""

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

from rparity._core.errors import DataError
from rparity._core.values.frames import as_data_frame
from rparity._fit import fit
from rparity.base import factor, seeded

__all__ = [
    "C50Classifier",
    "CtreeClassifier",
    "CtreeRegressor",
    "RpartClassifier",
    "RpartRegressor",
]

RandomState = int | np.random.RandomState | None


class _Tree(BaseEstimator):
    _engine: ClassVar[str]
    random_state: RandomState

    def fit(self, X: Any, y: Any, weights: Any = None) -> Self:
        """Grow the tree. An integer `random_state` is the seed of R's `set.seed`."""
        inputs = self._inputs(X, reset=True)
        if y is None:
            raise DataError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        response = self._response(y)
        check_consistent_length(inputs, response)
        name = "y"
        while name in inputs:
            name += "_"
        weights = None if weights is None else np.asarray(weights)
        data = inputs.assign(**{name: response})
        with seeded(self._seed(), sample_kind="Rejection"):
            arguments = self._arguments()
            self.model_ = fit(
                f"{name} ~ .", data, engine=self._engine, weights=weights, **arguments
            )
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _response(self, y: Any) -> Any:
        raise NotImplementedError

    def _arguments(self) -> dict[str, Any]:
        """The parameters that are set, as the engine's arguments."""
        parameters = self.get_params(deep=False).items()
        return {name: v for name, v in parameters if v is not None and name != "random_state"}

    def _seed(self) -> int:
        if isinstance(self.random_state, int | np.integer):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _inputs(self, X: Any, *, reset: bool) -> pd.DataFrame:
        if hasattr(X, "columns"):
            frame = as_data_frame(X, "X")
            validate_data(
                self,
                X if isinstance(X, pd.DataFrame) else frame,
                skip_check_array=True,
                reset=reset,
            )
        else:
            frame = pd.DataFrame(validate_data(self, X, ensure_all_finite="allow-nan", reset=reset))
        numbered = [f"x{place}" for place in range(self.n_features_in_)]
        return frame.set_axis(list(getattr(self, "feature_names_in_", numbered)), axis="columns")

    def _predicted(self, X: Any, **options: Any) -> Any:
        check_is_fitted(self)
        return self.model_.predict(self._inputs(X, reset=False), **options)


class _Classifier(ClassifierMixin, _Tree):
    _class_type: ClassVar[str] = "class"

    def predict(self, X: Any) -> np.ndarray:
        """The class that R predicts for each row."""
        codes = self._predicted(X, type=self._class_type).cat.codes.to_numpy()
        return self.classes_[self._class_of_level[codes]]

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probabilities, with a column for each of `classes_`."""
        return self._predicted(X, type="prob").to_numpy()[:, np.argsort(self._class_of_level)]

    def _response(self, y: Any) -> pd.Categorical:
        labels = check_array(
            column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y"
        )
        check_classification_targets(labels)
        self.classes_, first_rows = np.unique(labels, return_index=True)
        if len(self.classes_) < 2:
            raise DataError("y has only one class, and a classification tree needs two.")
        # R's order of levels settles ties, and need not be that of `classes_`.
        is_categorical = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
        response = factor(y if is_categorical else labels, ordered=False)
        self._class_of_level = np.argsort(response.codes[first_rows])
        return response


class _Regressor(RegressorMixin, _Tree):
    def predict(self, X: Any) -> np.ndarray:
        """The mean of each row's leaf."""
        return self._predicted(X).to_numpy(dtype=float, copy=True)

    def _response(self, y: Any) -> np.ndarray:
        return check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=float, input_name="y")


class _Rpart(_Tree):
    _engine = "rpart"

    def __init__(
        self,
        *,
        minsplit: int | None = None,
        minbucket: int | None = None,
        cp: float = 0.01,
        maxcompete: int = 4,
        maxsurrogate: int = 5,
        usesurrogate: int = 2,
        surrogatestyle: int = 0,
        maxdepth: int = 30,
        xval: int = 0,
        parms: dict[str, Any] | None = None,
        cost: list[float] | None = None,
        random_state: RandomState = None,
    ) -> None:
        self.minsplit = minsplit
        self.minbucket = minbucket
        self.cp = cp
        self.maxcompete = maxcompete
        self.maxsurrogate = maxsurrogate
        self.usesurrogate = usesurrogate
        self.surrogatestyle = surrogatestyle
        self.maxdepth = maxdepth
        self.xval = xval
        self.parms = parms
        self.cost = cost
        self.random_state = random_state

    @property
    def feature_importances_(self) -> np.ndarray:
        """R's variable importance, as shares, in the order of the inputs."""
        check_is_fitted(self)
        names = self.model_._call.request.data.columns[:-1]
        importance = pd.Series(self.model_.variable_importance, dtype=float)
        shares = importance.reindex(names, fill_value=0).to_numpy()
        return shares / (shares.sum() or 1)


class _Ctree(_Tree):
    _engine = "ctree"

    def __init__(
        self,
        *,
        teststat: str = "quad",
        testtype: str = "Bonferroni",
        mincriterion: float = 0.95,
        minsplit: int = 20,
        minbucket: int = 7,
        stump: bool = False,
        nresample: int = 9999,
        maxsurrogate: int = 0,
        mtry: int = 0,
        maxdepth: int = 0,
        random_state: RandomState = None,
    ) -> None:
        self.teststat = teststat
        self.testtype = testtype
        self.mincriterion = mincriterion
        self.minsplit = minsplit
        self.minbucket = minbucket
        self.stump = stump
        self.nresample = nresample
        self.maxsurrogate = maxsurrogate
        self.mtry = mtry
        self.maxdepth = maxdepth
        self.random_state = random_state


class RpartClassifier(_Classifier, _Rpart):
    """`rpart::rpart` for classes. `xval` is 0, since the folds do not change the tree."""


class RpartRegressor(_Regressor, _Rpart):
    """`rpart::rpart` for numbers. `xval` is 0, since the folds do not change the tree."""


class CtreeClassifier(_Classifier, _Ctree):
    """`party::ctree` for classes."""

    _class_type = "response"


class CtreeRegressor(_Regressor, _Ctree):
    """`party::ctree` for numbers."""


class C50Classifier(_Classifier):
    """`C50::C5.0`: one tree, boosted trees (`trials`) or rules."""

    _engine = "c50"

    def __init__(
        self,
        *,
        trials: int = 1,
        rules: bool = False,
        subset: bool = True,
        bands: int = 0,
        winnow: bool = False,
        noGlobalPruning: bool = False,
        CF: float = 0.25,
        minCases: int = 2,
        fuzzyThreshold: bool = False,
        sample: float = 0,
        earlyStopping: bool = True,
        random_state: RandomState = None,
    ) -> None:
        self.trials = trials
        self.rules = rules
        self.subset = subset
        self.bands = bands
        self.winnow = winnow
        self.noGlobalPruning = noGlobalPruning
        self.CF = CF
        self.minCases = minCases
        self.fuzzyThreshold = fuzzyThreshold
        self.sample = sample
        self.earlyStopping = earlyStopping
        self.random_state = random_state

    def _arguments(self) -> dict[str, Any]:
        from rparity.c50 import C5_0Control

        controls = super()._arguments()
        own = {name: controls.pop(name) for name in ("trials", "rules")}
        return {**own, "control": C5_0Control(**controls)}
