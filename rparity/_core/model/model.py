"""The base of all fitted models, and the contract beneath R's spellings."""

import inspect
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, TypeVar

import pandas as pd

from rparity._core.arguments import argument_names, flag, strict
from rparity._core.errors import ArgumentError, DataError, FormulaError
from rparity._core.formula.frame import ModelFrame, build_frame
from rparity._core.formula.parser import parse_formula
from rparity._core.formula.replay import Replay
from rparity._core.formula.terms import expand_terms
from rparity._core.formula.update import updated_terms
from rparity._core.model import saving
from rparity._core.model.call import Call
from rparity._core.model.control import Control
from rparity._core.model.engines import ENGINES
from rparity._core.model.plain import fields_of, is_record
from rparity._core.model.probe import Probe
from rparity._core.results import Components, Printout
from rparity._core.values.vector import Vector

Task = Literal["classification", "regression", "survival", "other"]
Part = TypeVar("Part")


class Model(Printout, Components):
    """A fitted model. Its public methods refuse misspelt arguments as functions do.

    It has three parts, which a subclass annotates with its own dataclasses or named tuples. Their
    fields are the saved form (see `plain.py`), so all else that it keeps must follow from them.

    | Part | Holds | Kept by |
    |---|---|---|
    | `_parameters` | all that printing and new data need, and nothing per row | every file |
    | `_observed` | each row's response, weight and leaf or fitted value | `save(responses=True)` |
    | `_training` | the rest of the training run, such as the inputs | a pickle |
    """

    engine: ClassVar[str]
    _call: Call
    _parameters: Any
    _observed: Any
    _training: Any

    def __init__(
        self, call: Call, parameters: Any, observed: Any = None, training: Any = None
    ) -> None:
        self._call, self._parameters = call, parameters
        self._observed, self._training = observed, training

    def __init_subclass__(cls) -> None:
        for name, member in list(vars(cls).items()):
            if inspect.isfunction(member) and not name.startswith("_"):
                setattr(cls, name, strict(member))

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            """What `fit` and `load_model` return has the methods of its engine."""

    @strict
    def to_r(self, data: str = "data") -> str:
        """R code for the same fit: formula, controls and seed.

        Args:
            data: The name of the data frame in R.

        Returns:
            Lines of R that leave the model in `m`.

        Examples:
            >>> from rparity import datasets, fit
            >>> print(fit("mpg ~ wt", datasets.mtcars(), engine="lm").to_r().splitlines()[-1])
            m <- lm(formula = mpg ~ wt, data = data)
        """
        if not isinstance(data, str) or not data:
            raise ArgumentError(f"data must be the name of the data frame in R, not {data!r}.")
        if ENGINES[self.engine].r_package is None:
            raise ArgumentError(
                f"R has no {self._call.function}, so no R code can repeat this fit."
            )
        return self._call.to_r(data)

    @strict
    def save(self, path: str | os.PathLike[str], *, responses: bool = False) -> None:
        """Write the model as JSON, which holds no training row and no code. See `load_model`.

        Args:
            path: The file, which is replaced whole or not at all.
            responses: Also keep each training row's response, which some methods need.

        Examples:
            >>> from rparity import datasets, fit
            >>> fit("mpg ~ wt", datasets.mtcars(), engine="lm").save("model.json")
        """
        saving.write_model(self, path, flag("responses", responses))

    @strict
    def update(self, formula: str | None = None, data: Any = None, **changes: Any) -> Self:
        """Fit again with changes, as R's `update` does.

        Args:
            formula: A formula in which the dot is the old side, as in ". ~ . + x".
            data: Other data.
            changes: Other values of the engine's arguments and controls.

        Returns:
            The new model.

        Examples:
            >>> from rparity import datasets, fit
            >>> fit("mpg ~ wt", datasets.mtcars(), engine="lm").update(". ~ . + hp").formula()
            'mpg ~ wt + hp'
        """
        request, engine = self._call.request, ENGINES[self.engine]
        if data is None:
            self._require_data("update() without data=")
        changed = request.formula
        if formula is not None:
            written_out = expand_terms(changed, list(request.data.columns)).formula
            changed = updated_terms(written_out, parse_formula(formula)).formula
        given = {**request.by_row, "na_action": request.na_action, **self._arguments()}
        given = {name: value for name, value in given.items() if value is not None}
        for name, value in list(given.items()):
            if isinstance(value, Control) and engine.control_function:
                settings = argument_names(engine.load(engine.control_function))
                own = argument_names(engine.load(engine.function))
                loose = [n for n in changes if n in settings and n not in own]
                given[name] = value._given() | {n: changes.pop(n) for n in loose}
        given |= changes
        if changes.get("env") is None or isinstance(changes["env"], Mapping):
            given["env"] = {**request.env, **(changes.get("env") or {})}
        try:
            return engine.fit(changed, request.data if data is None else data, **given)
        except FormulaError as error:
            # The data of a pickle have a name that explains why a column is missing.
            name = request.data_name if data is None else "data"
            raise FormulaError(str(error).replace(" in data,", f" in {name},")) from None

    def __reduce__(self) -> tuple[Any, ...]:
        return saving.restored_pickle, (saving.saved_form(self, "everything"),)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    # The contract. scikit-learn, the command line and caret use nothing else. Each method gives a
    # row for each row of `newdata`, or of the training data if that is None.

    def _task(self) -> Task:
        """What is predicted."""
        raise NotImplementedError

    def _classes(self) -> Vector:
        """The levels of the response, as a factor without rows."""
        raise self._lacks("classes")

    def _predicted_class(self, newdata: Any) -> pd.Series:
        """The class that R predicts."""
        raise self._lacks("classes")

    def _probabilities(self, newdata: Any) -> pd.DataFrame:
        """A column for each level of `_classes`."""
        raise self._lacks("class probabilities")

    def _value(self, newdata: Any) -> pd.Series:
        """The predicted number, on the scale of the response."""
        raise self._lacks("numeric prediction")

    def _leaf(self, newdata: Any) -> pd.Series:
        """R's number of the node at which the row ends."""
        raise self._lacks("leaves")

    def _importance(self) -> pd.Series | None:
        """The engine's own measure for each input, by name, if it has one."""
        return None

    def _replay(self) -> Replay | None:
        """How new rows become the model's variables: the outermost one among its parameters."""
        records = [self._parameters]
        for record in records:
            if isinstance(record, Replay):
                return record
            records += (part for part in fields_of(record) if is_record(type(part)))
        return None

    def _model_frame(self) -> ModelFrame:
        """The variables on the rows of the fit."""
        self._require_data("model_frame()")
        return build_frame(self._call.request, "na.pass", needs_response=False)

    def _arguments(self) -> dict[str, Any]:
        """The arguments that repeat the fit, other than those of its `Request`."""
        raise NotImplementedError

    def _probes(self) -> list[Probe]:
        """What a comparison with R covers."""
        raise NotImplementedError

    @classmethod
    def _from_r(cls, item: Any) -> Self:
        """The model that R saved as this object."""
        raise DataError(f"rparity cannot load R's models of {cls.engine}.")

    def _before_saving(self) -> None:
        """Complete `_parameters` with what is otherwise computed from the rows only on demand."""

    def _check_restored(self) -> None:
        """Raise ValueError if parts read from a file could lead a kernel out of its arrays."""

    @staticmethod
    def _required(part: Part | None, wanted: str) -> Part:
        """`_observed` or `_training`, which is needed for what is `wanted`."""
        if part is None:
            raise DataError(
                f"{wanted} needs training rows, which this model was saved without. A pickle "
                "keeps them all, and save(responses=True) keeps the responses."
            )
        return part

    def _require_data(self, wanted: str) -> None:
        self._required(self._call.request.row_count or None, wanted)

    def _lacks(self, wanted: str) -> ArgumentError:
        return ArgumentError(f"This model of {self.engine} has no {wanted}.")
