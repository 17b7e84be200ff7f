"""The record of a fit by party, which looks for `subset` and `weights` outside the data."""

from typing import Any, Self

from rparity._core.errors import ArgumentError
from rparity._core.formula.frame import ModelFrame
from rparity._core.formula.quote import call_of
from rparity._core.formula.request import Request
from rparity._core.formula.syntax import Expression, Name
from rparity._core.model.call import Call
from rparity._core.random.stream import Position
from rparity._core.values.arrays import Floats
from rparity.party._controls import TreeControl


class PartyCall(Call):
    """A call of `party::ctree`."""

    @classmethod
    def of(
        cls, request: Request, frame: ModelFrame, control: TreeControl, scores: dict[str, Floats]
    ) -> Self:
        """The call for these arguments."""
        arguments: dict[str, Any] = {
            "controls": control if control._r_arguments() else None,
            "scores": scores or None,
        }
        if "subset" in request.by_row:
            arguments["weights"] = frame.weights
            if frame.omitted.any():  # party cannot leave out rows for which the condition is NA
                arguments["subset"] = frame.rows + 1
        return cls("party", "ctree", request, arguments, ("formula", "data", "subset", "weights"))

    def given(self, data_name: str = "data") -> dict[str, Any]:
        """Every argument that R gets, with expressions evaluated in the data."""
        given = super().given(data_name)
        for name in ("subset", "weights"):
            if isinstance(given.get(name), Expression):
                given[name] = call_of("with", Name(data_name), given[name])
        return given

    def to_r(self, data_name: str = "data", start: Position | None = None) -> str:
        """R code that leaves the same model in `m`."""
        if self.steps:
            raise ArgumentError(
                "R's party has no nodeprune, so R cannot repeat this tree. Use the tree before "
                "pruning, or partykit's ctree."
            )
        return super().to_r(data_name, start)
