"""The `constparty` that R saved, whether `ctree` or `as.party` made it."""

import dataclasses
import math
from typing import Any

import numpy as np

from rparity._core.conditional.grown import NO_CHILD
from rparity._core.conditional.nodes import Cut, Node, Partition, Split, Tests, attach, packed
from rparity._core.conditional.parts import Inputs, Observed, as_column, as_response, described
from rparity._core.errors import ArgumentError, DataError, warn
from rparity._core.formula.syntax import Formula, joined
from rparity._core.formula.terms import expand_terms
from rparity._core.model.from_r import call_from_r, formula_from_r, replay_from_r, terms_from_r
from rparity._core.rfile.objects import RObject
from rparity._core.values.vector import Vector
from rparity.partykit._classes import PartykitCall, PartykitParameters
from rparity.partykit._controls import CtreeControl

# A fit with one of these cannot be repeated from its controls.
_BEYOND_CONTROLS = {"scores", "ytrafo", "cluster", "offset", "converged"}


def parts_from_r(item: RObject) -> tuple[PartykitCall, PartykitParameters, Observed, Inputs | None]:
    """The call and the three parts."""
    data, fitted, terms = item["data"], item["fitted"], terms_from_r(item["terms"])
    replay = replay_from_r(item["terms"], terms, data)
    variables = {
        label: as_column(v.vector()) for label, v in zip(replay.recipes, data, strict=False)
    }
    given = fitted["(response)"]
    parts = list(given) if "data.frame" in given.classes else [given]
    responses = {
        label: as_response(part.vector()) for label, part in zip(variables, parts, strict=False)
    }
    reader = _NodeReader(item["node"], variables, {*terms.inputs} - {*responses}, data.names)
    inputs = {label: variables[label] for label in reader.inputs}
    leaves = fitted["(fitted)"].integers() - 1
    weights = fitted["(weights)"].numbers() if "(weights)" in fitted else np.ones(len(leaves))

    if terms.formula.response is None:
        sides = ([terms.variables[label] for label in side] for side in (responses, inputs))
        terms = expand_terms(Formula(*(joined("+", side) for side in sides)), ())
    info = item.get("info")
    call = call_from_r(
        info.get("call"), "partykit", "ctree" if "call" in info else "", terms, replay
    )
    is_repeatable = "control" in info and not _BEYOND_CONTROLS & call.arguments.keys()
    parameters = PartykitParameters(
        tree=packed(reader.nodes, len(inputs)),
        control=_control(info["control"]) if is_repeatable else None,
        scores={},
        formula=formula_from_r(item["terms"]),
        strict_cuts=reader.has_strict_cuts,
        root_name=_root_name(item.get("names").labels()),
        **described(replay, inputs, responses, weights),
    )
    has_inputs = len(data.row_index()) == len(leaves)
    labels = (data if has_inputs else fitted).row_index()
    return (
        PartykitCall(**vars(call)),
        parameters,
        Observed(tuple(responses.values()), weights, leaves, labels),
        Inputs(tuple(inputs.values()), np.arange(len(leaves))) if has_inputs else None,
    )


def _root_name(names: list[str]) -> int:
    first = int(names[0]) if names and names[0].isdecimal() else 1
    if names != [str(first + place) for place in range(len(names))]:
        warn("The nodes of this tree had names in R, and have numbers here.")
    return first


def _control(item: RObject) -> CtreeControl | None:
    known = {field.name for field in dataclasses.fields(CtreeControl)}
    settings: dict[str, Any] = {
        name: part.item() if len(part) == 1 else part.vector().values.tolist()
        for name, part in item.items()
        if name in known - {"applyfun", "pargs", "testtype"}
    }
    testtype = item["testtype"].labels()
    is_adjusted = testtype[0] == "MonteCarlo" and item["bonferroni"].item()
    settings["testtype"] = ["Bonferroni", "MonteCarlo"] if is_adjusted else testtype
    settings["pargs"] = {name: part.item() for name, part in item["pargs"].items()}
    # As `alpha`, which an update of either of the other two then overrides.
    if (least := settings.pop("logmincriterion")) <= 0 and math.log(
        1 + math.expm1(least) or 1
    ) == least:
        settings["alpha"] = -math.expm1(least)
    else:
        settings["logmincriterion"] = least
    try:
        return CtreeControl(**settings)
    except ArgumentError:
        return None


class _NodeReader:
    """Reads the nodes, and learns from them which variables are inputs."""

    def __init__(
        self,
        root: RObject,
        variables: dict[str, Vector],
        in_terms: set[str],
        names: list[str],
    ) -> None:
        items: list[tuple[RObject, int | None]] = []
        waiting: list[tuple[RObject, int | None]] = [(root, None)]
        while waiting:
            items.append(waiting.pop())
            waiting += [(kid, len(items) - 1) for kid in reversed(list(items[-1][0].get("kids")))]
        self._variables, self._labels = variables, dict(zip(names, variables, strict=False))
        splits = [split for item, _ in items for split in _splits(item)]
        used = {list(variables)[split["varid"].item() - 1] for split in splits}
        used |= {self._labels[name] for item, _ in items for name in _tested(item)}
        self.inputs = [
            label
            for label, vector in variables.items()
            if label in used or (label in in_terms and not vector.is_matrix)
        ]
        sides = {split["right"].item() for split in splits if split.get("breaks")}
        if len(sides) > 1:
            raise DataError("some of its cuts belong to the lower side and some to the upper")
        self.has_strict_cuts = sides == {False}
        self.nodes: list[Node] = []
        for item, parent in items:
            attach(self.nodes, self._node(item), parent)

    def _node(self, item: RObject) -> Node:
        node = Node(self._tests(item), tuple(map(self._split, _splits(item))))
        if node.splits:
            count, shares = len(item["kids"]), item["split"].get("prob").numbers()
            node.shares = tuple(shares.tolist()) or (1 / count,) * count
        return node

    def _tests(self, item: RObject) -> Tests | None:
        if not (names := _tested(item)):
            return None
        table = np.full((3, len(self.inputs)), np.nan)
        table[:, [self.inputs.index(self._labels[n]) for n in names]] = item["info"][
            "criterion"
        ].numbers()
        best = item["info"]["p.value"].numbers()
        return Tests(table[0], table[1], table[2], float(best[0]) if len(best) else math.nan)

    def _split(self, item: RObject) -> Split:
        label = list(self._variables)[item["varid"].item() - 1]
        variable, vector = self.inputs.index(label), self._variables[label]
        index, breaks = item.get("index").integers(missing=0) - 1, item.get("breaks").numbers()
        if not len(breaks) and vector.kind == "factor":
            return Partition(variable, index, index != NO_CHILD)
        if len(breaks) != 1 or vector.kind == "factor" or vector.is_matrix:
            raise DataError(f"its split of {label} is neither one cut nor a partition of levels")
        cut = math.nextafter(breaks[0], -math.inf) if self.has_strict_cuts else float(breaks[0])
        return Cut(variable, cut, int(index[0]) if len(index) else 0)


def _splits(node: RObject) -> list[RObject]:
    return [node["split"], *node.get("surrogates")] if node.get("kids") else []


def _tested(node: RObject) -> list[str]:
    table = node.get("info").get("criterion")
    return table.dimnames[1] if len(table.shape) == 2 else []
