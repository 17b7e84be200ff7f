"""The record of a fit by party, which looks for `subset` and `weights` outside the data."""

from typing import Any, Self

from rparity._errors import ArgumentError
from rparity._model.call import Call
from rparity.base._arrays import Floats
from rparity.base._stream import Position
from rparity.formula._frame import ModelFrame
from rparity.formula._quote import call_of
from rparity.formula._request import Request
from rparity.formula._syntax import Expression, Name
from rparity.party._control import TreeControl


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
