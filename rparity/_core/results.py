"""Results that print as on R's console, and whose components can be reached as R's."""

import html
import inspect
from typing import Any

from rparity._core.errors import ArgumentError, suggestion

# A component that shares its name with a method is a property with this prefix.
_SHADOWED = "_component_"


class Printout:
    """`str`, `repr` and a notebook all show `_text()`."""

    def _text(self) -> str:
        """What R prints, less the last line break."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return self._text()

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self._text())}</pre>"


class Text(Printout):
    """A result that is nothing but its text."""

    def __init__(self, text: str) -> None:
        self._content = text

    def _text(self) -> str:
        return self._content


class Components:
    """What is a list in R: `result.se_fit` is also `result["se.fit"]`."""

    def __getitem__(self, name: str) -> Any:
        """A component, as R's `x$name`."""
        components, spelling = self._components(), str(name).replace(".", "_")
        if spelling not in components:
            hint = suggestion(name, components)
            raise ArgumentError(f"{type(self).__name__} has no component {name!r}.{hint}")
        return getattr(self, components[spelling])

    __iter__ = None  # `__getitem__` does not make it a sequence

    def _components(self) -> dict[str, str]:
        """The attribute behind each component."""
        methods = {name for name, _ in inspect.getmembers(type(self), inspect.isfunction)}
        names = {name.removeprefix(_SHADOWED): name for name in dir(self) if name not in methods}
        return {name: attribute for name, attribute in names.items() if not name.startswith("_")}
