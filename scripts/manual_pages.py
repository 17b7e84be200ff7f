"""MkDocs' hook for the pages that are made from the package, and for those outside docs/."""

import importlib
import itertools
from pathlib import Path
from typing import Any

import griffe
from mkdocs.structure.files import File, Files

import rparity
from rparity.testing._names import r_functions

MODULES = ["rparity", *sorted([*rparity._modules(), "sklearn"])]
INDEX = "r-functions.md"
OUTSIDE = {
    "README.md": "index.md",
    "CHANGELOG.md": "CHANGELOG.md",
    "CONTRIBUTING.md": "CONTRIBUTING.md",
}


class WithoutBuiltInTexts(griffe.Extension):
    """Inspection takes the docstring of `int` for that of a control whose default is 5."""

    def on_attribute_instance(self, *, node: Any, attr: griffe.Attribute, **_: Any) -> None:
        if isinstance(getattr(node, "obj", None), str | int | float | tuple):
            attr.docstring = None


def on_config(config: Any) -> None:
    pages = [INDEX, *(f"reference/{name}.md" for name in MODULES)]
    config.nav.insert(-1, {"Reference": pages})


def on_files(files: Files, config: Any) -> None:
    files.append(File.generated(config, INDEX, content=index_of_r_functions()))
    for source, page in OUTSIDE.items():
        text = (Path(__file__).parents[1] / source).read_text("utf-8")
        files.append(File.generated(config, page, content=text.replace("](docs/", "](")))
    for name in MODULES:
        files.append(File.generated(config, f"reference/{name}.md", content=reference(name)))


def reference(name: str) -> str:
    module = rparity if name == "rparity" else importlib.import_module(f"rparity.{name}")
    entries = [f"::: {module.__name__}.{member}" for member in module.__all__]
    return "\n\n".join([f"# {module.__name__}", module.__doc__ or "", *entries])


def index_of_r_functions() -> str:
    lines = ["# From R's functions", "", "`rparity scan` looks a script's calls up in this list."]
    spellings = sorted(r_functions(), key=lambda s: (s.package.lower(), s.r_name.lower()))
    for package, own in itertools.groupby(spellings, lambda s: s.package):
        lines += ["", f"## {package}", "", "| R | rparity | Import |", "|---|---|---|"]
        for entry in own:
            cells = entry.r_name, entry.python, entry.import_line
            lines.append("| " + " | ".join(f"`{cell}`" if cell else "" for cell in cells) + " |")
    return "\n".join(lines)
