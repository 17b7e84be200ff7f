"""The base of all fitted models."""

import inspect
from typing import Any, ClassVar

from rparity._arguments import strict
from rparity._errors import ArgumentError, suggestion
from rparity._model.call import Call
from rparity._model.printout import Printout

# A component that shares its name with a method is a property with this prefix.
_SHADOWED = "_component_"


class Model(Printout):
    """A fitted model. Its public methods refuse misspelt arguments as functions do."""

    engine: ClassVar[str]
    _call: Call

    def __init_subclass__(cls) -> None:
        for name, member in list(vars(cls).items()):
            if inspect.isfunction(member) and not name.startswith("_"):
                setattr(cls, name, strict(member))

    @strict
    def to_r(self, data: str = "data") -> str:
        """R code for the same fit: formula, controls and seed. It leaves the model in `m`.

        `data` is the name of the data frame in R.
        """
        if not isinstance(data, str) or not data:
            raise ArgumentError(f"data must be the name of the data frame in R, not {data!r}.")
        return self._call.to_r(data)

    def __getitem__(self, name: str) -> Any:
        """A component of the model, as R's `m$name`."""
        components, spelling = self._components(), str(name).replace(".", "_")
        if spelling not in components:
            hint = suggestion(name, components)
            raise ArgumentError(f"The model has no component {name!r}.{hint}")
        return getattr(self, components[spelling])

    __iter__ = None  # `__getitem__` does not make a model a sequence

    def _components(self) -> dict[str, str]:
        """The attribute behind each component."""
        methods = {name for name, _ in inspect.getmembers(type(self), inspect.isfunction)}
        names = {name.removeprefix(_SHADOWED): name for name in dir(self) if name not in methods}
        return {name: attribute for name, attribute in names.items() if not name.startswith("_")}
