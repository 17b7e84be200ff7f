"""Running the user's port, and noting where each of its variables was set."""

import ast
import contextlib
import io
import os
import sys
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import pandas as pd

from rparity._core.errors import RParityError
from rparity._core.random.stream import Position, current_stream


class PortError(RParityError, RuntimeError):
    """The port ended with an error."""


class Variable(NamedTuple):
    """A value, with the statement that last bound it and where the stream stood around that."""

    value: Any
    line: int
    before: Position
    after: Position


@dataclass
class Port:
    """What a run left."""

    variables: dict[str, Variable] = field(default_factory=dict)
    indexes: list[pd.Index] = field(default_factory=list)  # of every frame that it ever named

    def note(self, namespace: dict[str, Any], line: int, before: Position) -> None:
        """Take in what one statement did."""
        after, known = current_stream().position, self.variables
        self.variables = {
            name: known[name]
            if name in known and known[name].value is value
            else Variable(value, line, before, after)
            for name, value in namespace.items()
            if not name.startswith("_") and not callable(value) and type(value) is not ModuleType
        }
        for value in namespace.values():
            if isinstance(value, pd.DataFrame | pd.Series) and value.index.is_unique:
                is_new = not any(value.index.equals(index) for index in self.indexes)
                self.indexes += [value.index] * is_new


def run_port(path: Path) -> Port:
    """Run it as `python` would in its folder, but a statement at a time, and in silence."""
    source, port = path.read_bytes(), Port()
    try:
        flags = compile(source, path, "exec", dont_inherit=True).co_flags  # of `__future__`
        with _as_main(path) as namespace:
            for statement in ast.parse(source).body:
                before = current_stream().position
                code = compile(ast.Module([statement], []), path, "exec", flags, dont_inherit=True)
                try:
                    exec(code, namespace)  # noqa: S102  # running the port is the command's purpose
                finally:
                    port.note(namespace, statement.lineno, before)
    except SystemExit as ending:
        if ending.code:
            raise PortError(f"{path.name} ended with sys.exit({ending.code!r}).") from None
    except Exception as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
        lines = [*traceback.format_list(frames), *traceback.format_exception_only(error)]
        raise PortError(f"{path.name} failed:\n{''.join(lines).rstrip()}") from None
    return port


@contextlib.contextmanager
def _as_main(path: Path) -> Iterator[dict[str, Any]]:
    module = ModuleType("__main__")
    module.__file__ = str(path)
    outer = sys.modules["__main__"], sys.argv, sys.path
    sys.modules["__main__"], sys.argv, sys.path = module, [path.name], [str(path.parent), *sys.path]
    os.environ.setdefault("MPLBACKEND", "agg")  # or plt.show() would wait
    silence = io.TextIOWrapper(io.BytesIO(), "utf-8")
    try:
        with contextlib.chdir(path.parent), contextlib.redirect_stdout(silence):
            yield vars(module)
    finally:
        sys.modules["__main__"], sys.argv, sys.path = outer
