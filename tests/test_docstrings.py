"""Each public function documents its parameters and its result, and has an example that runs.

So does each method that takes arguments.
"""

import doctest
import importlib
import inspect
import re

import pytest

import rparity

MODULES = ["rparity", "rparity.sklearn", *(f"rparity.{name}" for name in rparity._modules())]
PUBLIC = {
    getattr(module, name): f"{module.__name__}.{name}"
    for module in map(importlib.import_module, MODULES)
    for name in getattr(module, "__all__", ())
    if callable(getattr(module, name))
}
FUNCTIONS = {item: name for item, name in PUBLIC.items() if not inspect.isclass(item)}
METHODS = {
    member: f"{PUBLIC[kind]}.{name}"
    for kind in filter(inspect.isclass, PUBLIC)
    for name, member in inspect.getmembers(kind, inspect.isfunction)
    if member.__module__.startswith("rparity") and not name.startswith("_")
}
WITH_EXAMPLES = {i: n for i, n in (PUBLIC | METHODS).items() if ">>>" in (i.__doc__ or "")}


@pytest.mark.parametrize("function", FUNCTIONS | METHODS, ids=(FUNCTIONS | METHODS).get)
def test_a_function_is_documented(function):
    text, signature = inspect.getdoc(function) or "", inspect.signature(function)
    described = ["self", *re.findall(r"^    \*{0,2}(\w+):", text, re.MULTILINE)]
    if len(signature.parameters) == 1 and function in METHODS:
        assert text  # its one line says what it gives
        return
    assert [name for name in signature.parameters if name not in described] == []
    assert "\nReturns:\n" in text or signature.return_annotation in (None, "None")
    assert "\nExamples:\n" in text
    assert ">>>" in text


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("item", WITH_EXAMPLES, ids=WITH_EXAMPLES.get)
def test_the_example_runs(item, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = WITH_EXAMPLES[item]
    scope = {name.rpartition(".")[2]: item}
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(item), scope, name, None, None)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert runner.run(example).failed == 0
