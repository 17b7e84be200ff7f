"""Records that stand for the old classes, and the conversion of those that all engines share."""

import collections
import pkgutil
from dataclasses import replace
from typing import Any

from rparity._core.formula import syntax
from rparity._core.formula.terms import expand_terms
from rparity._core.model.call import Call
from rparity._core.random.stream import Draws
from rparity._released.names import MIGRATIONS, NAMES

# Old classes whose fields are all still those of a class of the core.
_UNCHANGED = {
    "base._stream.Position": "random.stream:Position",
    "base._vector.Vector": "values.vector:Vector",
    "formula._contrasts.Contrast": "formula.contrasts:Contrast",
    "formula._design.Design": "formula.design:Design",
    "formula._design._Part": "formula.design:_Part",
    "formula._frame.ModelFrame": "formula.frame:ModelFrame",
    "formula._replay.Recipe": "formula.replay:Recipe",
    "formula._replay.Replay": "formula.replay:Replay",
    "formula._request.Request": "formula.request:Request",
    "formula._terms.Terms": "formula.terms:Terms",
}


class Record:
    """The attributes of an old object, with none of its behaviour."""

    def __getattr__(self, name: str) -> Any:
        # A ctree that had predicted holds this method of its own in a cache, which nobody reads.
        if name == "_rows_of":
            return None
        raise AttributeError(name)


class _ModelRecord(Record):
    def __setstate__(self, state: dict[str, Any]) -> None:
        old = Record()
        vars(old).update(_Conversion(state["_call"].request).of(state))
        model = pkgutil.resolve_name(f"rparity._released.{MIGRATIONS[type(self).__name__]}")(old)
        # Other objects of the pickle may refer to this one already, so it must stay itself.
        self.__class__ = type(model)
        vars(self).update(vars(model))


def record_classes(module: str) -> dict[str, type]:
    """A class for each old name of the module."""
    classes = {}
    for entry in NAMES.get(module.removeprefix("rparity."), ()):
        name, _, fields = entry.removesuffix(")").partition("(")
        base = _ModelRecord if name in MIGRATIONS else Record
        parent = collections.namedtuple(name, fields) if fields else base
        classes[name] = type(name, (parent,), {"__module__": module})
    if "SurvivalCurve" in classes:  # which predictions hold too, and whose fields are the same
        from rparity._core.conditional.survival import SurvivalCurve

        classes["SurvivalCurve"] = SurvivalCurve
    return classes


class _Conversion:
    """Copies records, with formulas, vectors, frames and calls as today's classes."""

    def __init__(self, old_request: Any) -> None:
        self._done: dict[int, Any] = {}
        self._request = self.of(old_request)

    def of(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.of(item) for key, item in value.items()}
        if type(value) in (list, tuple):
            return type(value)(map(self.of, value))
        module = type(value).__module__
        if not module.startswith("rparity.") or module.startswith("rparity._core."):
            return value
        if id(value) not in self._done:
            self._done[id(value)] = self._converted(value)
        return self._done[id(value)]

    def _converted(self, record: Any) -> Any:
        kind = type(record)
        fields = self.of(record._asdict() if issubclass(kind, tuple) else vars(record))
        name = f"{kind.__module__.removeprefix('rparity.')}.{kind.__name__}"
        if name.startswith("formula._syntax."):
            return getattr(syntax, kind.__name__)(**fields)
        if kind.__name__ in ("Call", "PartyCall"):
            start, count = fields.pop("start"), fields.pop("draws")
            return Call(**fields, draws=Draws(start, replace(start, draws=start.draws + count)))
        if kind.__name__ == "Replay":
            fields |= self._kept_out_of_files()
        if name in _UNCHANGED:
            return pkgutil.resolve_name(f"rparity._core.{_UNCHANGED[name]}")(**fields)
        if isinstance(record, tuple):
            return kind(**fields)
        copy = kind()
        vars(copy).update(fields)
        return copy

    def _kept_out_of_files(self) -> dict[str, tuple[str, ...]]:
        request = self._request
        terms = expand_terms(request.formula, list(request.data.columns))
        return {
            "by_row": tuple(n for n, v in request.env.items() if len(v) == request.row_count),
            "removed": tuple(
                v for v in terms.variables if v not in {*terms.inputs, *terms.offsets}
            ),
        }
