"""`RScript`, which holds a port to the user's own R script."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Self

import pandas as pd

from rparity._core.arguments import flag, number, strict
from rparity._core.errors import ArgumentError, listing
from rparity._core.model.model import Model
from rparity._core.random.stream import Position, Stream, current_stream
from rparity._core.rfile.convert import Placeholder, to_python
from rparity._core.rfile.objects import RObject
from rparity.testing._errors import MismatchError
from rparity.testing._golden import NOT_RECORDED, is_recording
from rparity.testing._newdata import TYPES_OF_THE_DATA
from rparity.testing._question import question_about
from rparity.testing._report import Report, compare
from rparity.testing._rscript import DEFAULT_TIMEOUT
from rparity.testing._script.differences import Difference, Rules, differences
from rparity.testing._script.oracle import Live, Oracle, Recorded
from rparity.testing._script.ours import IncomparableError
from rparity.testing._script.printed import printed_difference, text_of
from rparity.testing._script.sources import Sources, file_path

PARTED = (
    "The random stream has parted from R's: look for another seed, or for a draw that is missing,\n"
    "added or of another size."
)


class RScript:
    """An R script, against whose results any Python value can be asserted.

    R runs it once, as `Rscript` would in the script's folder, when the first answer is needed.
    Each expression is evaluated after the script's last line, and changes nothing for the next.

    Args:
        script: The R file.
        golden: A file for R's answers. `pytest --record-r` writes it, as does any run with the
            environment variable `RPARITY_RECORD=1`; other runs need no R. Without it R runs live.
        data: Variables that R is given before the script, by name.
        inputs: The files that the script reads or sources, so that a change in them is noticed.
        rscript: R's `Rscript`, if not the one that `RPARITY_RSCRIPT` names, or the one on PATH.
        timeout: The seconds after which the script, or an expression, is stopped.

    Examples:
        >>> from rparity import datasets, set_seed
        >>> from rparity.base import sample
        >>> def test_split():
        ...     iris = datasets.iris()
        ...     set_seed(1)
        ...     train = iris.loc[sample(iris.index, 100)]
        ...     RScript("analysis.R", golden="tests/analysis.json").assert_equal(train, "train")
    """

    @strict
    def __init__(
        self,
        script: str | os.PathLike[str],
        *,
        golden: str | os.PathLike[str] | None = None,
        data: Mapping[str, Any] | None = None,
        inputs: Iterable[str | os.PathLike[str]] = (),
        rscript: str | os.PathLike[str] | None = None,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> None:
        self._sources = Sources(script, {} if data is None else data, inputs)
        self._golden = None if golden is None else file_path("golden", golden)
        self._rscript, self._timeout = rscript, number("timeout", timeout, 0)
        self._oracles: dict[bool, Oracle] = {}

    def __repr__(self) -> str:
        return f"<RScript {self._sources.script.name}>"

    @strict
    def assert_equal(
        self,
        value: Any,
        expression: str,
        *,
        rtol: float | None = None,
        atol: float | None = None,
        row_names: bool = False,
        rows_of: pd.DataFrame | pd.Series | pd.Index | None = None,
    ) -> None:
        """Raise `MismatchError` unless the value means what R's does.

        Args:
            value: A number, text, array, series, data frame, table, result, list or dict.
            expression: R code.
            rtol: The relative tolerance. By default it is 1e-9, and whole numbers must be equal.
            atol: The absolute tolerance; by default 1e-13 of the column's largest number.
            row_names: Compare row names too. An integer label of pandas counts from 0.
            rows_of: The frame whose labels `value` holds, where R holds row numbers.

        Examples:
            >>> def test_odds_ratios(r, model):
            ...     r.assert_equal(np.exp(model.confint()), "exp(confint(m))", rtol=1e-6)
        """
        __tracebackhide__ = True
        rules = Rules(
            None if rtol is None else number("rtol", rtol, 0, 1),
            None if atol is None else number("atol", atol, 0),
            flag("row_names", row_names),
            None if rows_of is None else _index_of(rows_of),
        )
        theirs = self._oracle().value(_code(expression))
        try:
            found = differences(theirs, value, expression, rules)
        except IncomparableError as error:
            raise ArgumentError(f"Cannot compare the value with {expression}. {error}.") from None
        if found:
            is_parted = not found[0].is_explained and self._has_parted(expression)
            raise MismatchError(described(found) + f"\n{PARTED}" * is_parted)

    @strict
    def assert_prints(self, value: Any, expression: str) -> None:
        """Raise `MismatchError` unless the value prints what R's console shows.

        Blanks at the ends of lines do not count, nor R's echo of a call or of a test's data.

        Args:
            value: A text, any object, or a function that prints, such as `tree.printcp`.
            expression: R code.

        Examples:
            >>> def test_summary(r, model):
            ...     r.assert_prints(model.summary(), "summary(m)")
        """
        __tracebackhide__ = True
        theirs = self._oracle().printed(_code(expression))
        if difference := printed_difference(theirs, text_of(value), expression):
            raise MismatchError(difference)

    @strict
    def assert_model(self, model: Model, expression: str, *, newdata: Any = None) -> Report:
        """Raise `MismatchError` unless the model is R's in all that `assert_matches_r` compares.

        Args:
            model: A model that rparity fitted.
            expression: R code for the script's model.
            newdata: Rows whose predictions are compared too.

        Returns:
            The report, whose `not_recorded` names any answers that are newer than the file.

        Examples:
            >>> def test_tree(r, tree, test):
            ...     r.assert_model(tree, "tree", newdata=test)
        """
        __tracebackhide__ = True
        report, notes = model_report(self._oracle(), model, _code(expression), newdata)
        if not report.ok:
            raise MismatchError(f"The model is not R's {expression}.\n{report}{notes}")
        if self._golden and report.not_recorded:
            NOT_RECORDED[self._golden] = report.not_recorded
        return report

    def __getitem__(self, expression: str) -> Any:
        """R's value as `readRDS` would give it. The golden file stores it whole."""
        __tracebackhide__ = True
        item = self._oracle().whole(_code(expression))
        if "opaque" in item.classes:
            raise ArgumentError(f"{expression} is R's {item.item()}, which has no counterpart.")
        return to_python(item, _marked)

    __iter__ = None  # `__getitem__` does not make it a sequence

    def close(self) -> None:
        """End R now. Under pytest it stays for the other tests, until the run ends."""
        for oracle in self._oracles.values():
            oracle.close()
        self._oracles.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _oracle(self) -> Oracle:
        __tracebackhide__ = True
        is_live = self._golden is None or is_recording()
        if is_live not in self._oracles:
            self._oracles[is_live] = (
                Recorded(self._sources, self._golden)
                if self._golden and not is_live
                else Live(self._sources, self._golden, self._rscript, self._timeout)
            )
        return self._oracles[is_live]

    def _has_parted(self, expression: str) -> bool:
        """Whether the value may hang on draws, and the stream stands where R's never did."""
        overview, position = self._oracle().overview, current_stream().position
        drawn = [own.line for own in overview.variables.values() if own.stream]
        own = overview.variables.get(expression)
        if not drawn or (own and own.line < min(drawn)):
            return False
        return not position.chosen or next_uniform(position) not in overview.draws


def model_report(
    oracle: Oracle, model: Model, expression: str, newdata: Any = None
) -> tuple[Report, str]:
    """The comparison with the script's model, and lines on what may have caused a difference."""
    __tracebackhide__ = True
    question = question_about(model, newdata=newdata)
    # Only R's repeat of the call can tell where the fit itself left the stream.
    probes = [probe for probe in question.probes if probe.r != ".next_draw"]
    question = replace(question, probes=probes, code=TYPES_OF_THE_DATA * (newdata is not None))
    reply, caveat = oracle.model(expression, model, question)
    draws = model._call.draws
    is_parted = draws and next_uniform(draws.start) not in oracle.overview.draws
    notes = [caveat, PARTED if is_parted else ""]
    return compare(question, reply), "".join(f"\n{note}" for note in notes if note)


def next_uniform(position: Position) -> float:
    """The number that would be drawn there, by which R's side knows the place."""
    return Stream(position).uniform()


def described(found: list[Difference]) -> str:
    """The first difference, and which other columns have one."""
    others = [name for name in dict.fromkeys(d.column for d in found) if name != found[0].column]
    names = [name for name in others if name is not None]
    also = f"\nOther columns that differ: {listing(names, 8)}." if names else ""
    return found[0].text + also


def _code(expression: Any) -> str:
    if not isinstance(expression, str) or not expression.strip():
        raise ArgumentError(
            f"The expression must be R code as a text, not a {type(expression).__name__}. "
            'Python\'s value comes first, as in assert_equal(train, "train").'
        )
    return expression


def _index_of(frame: Any) -> pd.Index:
    index = frame.index if isinstance(frame, pd.DataFrame | pd.Series) else frame
    if not isinstance(index, pd.Index) or not index.is_unique:
        raise ArgumentError(
            "rows_of must be a data frame or series whose labels are all different."
        )
    return index


def _marked(item: RObject) -> Any:
    """The counterpart of what plain.R has marked."""
    if "opaque" in item.classes:
        return Placeholder(RObject("list", [], {"class": item}), _marked)
    if "result" not in item.classes:
        return None
    return to_python(RObject("list", item.value, {"names": item.attr("names")}), _marked)
