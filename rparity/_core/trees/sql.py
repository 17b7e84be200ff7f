"""Trees as SQL: one tree, a boosted committee, and sums over a forest."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from rparity._core.formula.replay import Replay
from rparity._core.sql.expressions import Sql, Term, call, case, looked_up, sql
from rparity._core.sql.query import Query, class_column, probability_columns
from rparity._core.sql.variables import Variables
from rparity._core.trees.mixing import Values, Verdict, boosted
from rparity._core.trees.spec import Cut, Input, Node, Route, Split, TreeSpec
from rparity._core.values.vector import Vector

Output = Literal["class", "prob", "value", "node"]

_TREES_PER_STEP = 100


@dataclass
class _Chain:
    """A subtree as one CASE, which goes on into its most deeply nested child.

    So the nesting grows with the logarithm of the leaves at worst, however deep the tree is.
    """

    choices: list[tuple[Sql, Term]]  # the last comes first
    otherwise: Term
    nesting: int = 0

    def put_first(self, condition: Sql, branch: "_Chain") -> None:
        self.choices.append((condition, branch.expression()))
        self.nesting = max(self.nesting, branch.nesting + 1)

    def expression(self) -> Term:
        return case(reversed(self.choices), self.otherwise)


class Trees:
    """Writes trees on one formula into a query. It is also the `Arithmetic` of SQL."""

    def __init__(self, query: Query, replay: Replay) -> None:
        self._query, self._variables = query, Variables(query, replay)
        self._required: set[Input] = set()
        self.single, self.kept, self.total = query.single, query.kept, query.total
        self.sends = functools.cache(self._sends)

    def columns(self, specs: Sequence[TreeSpec], output: Output) -> Mapping[str, Term]:
        """The predictions of one tree, or of the trees of a boosted C5.0."""
        spec = specs[0]
        if output == "node":
            return {"prediction": self.at_end(spec, lambda node: int(node.number))}
        if output == "value":
            return {"prediction": self.at_end(spec, lambda node: float(node.value))}
        assert spec.classes is not None
        if spec.mixing:
            for trial in specs:
                self._read(trial)
            return self.verdict_columns(boosted(specs, self), spec.classes, output)
        if output == "class":
            return class_column(self.at_end(spec, lambda node: int(node.label)), spec.classes)
        count = len(spec.classes.levels)
        shares = self.all_at_end(spec, lambda node: node.probabilities or [float("nan")] * count)
        return probability_columns(shares, spec.classes)

    def verdict_columns(
        self, verdict: Verdict, classes: Vector, output: Output
    ) -> Mapping[str, Term]:
        """The class or the probabilities of a verdict."""
        if output == "class":
            return class_column(verdict.label, classes)
        return probability_columns(verdict.probabilities(self), classes)

    def at_end(self, spec: TreeSpec, value_of: Callable[[Node], Term]) -> Sql:
        """For each row the value of the node where it ends; NULL if it ends at no single one."""
        self._read(spec)
        chains: dict[int, _Chain] = {}
        for position in reversed(range(len(spec.nodes))):
            node, below = spec.nodes[position], [chains.pop(c) for c in spec.children[position]]
            if not below:
                chains[position] = _Chain([], value_of(node))
                continue
            last = max(range(len(below)), key=lambda child: (below[child].nesting, child))
            chain = chains[position] = below[last]
            for route in _exits(node):
                value = value_of(node) if route == Route.STAY else None
                chain.put_first(self._goes(node, route), _Chain([], value))
            for child in reversed(range(len(below))):
                if child != last:
                    chain.put_first(self._goes(node, child), below[child])
        return self.kept(sql(chains[0].expression()))

    def all_at_end(self, spec: TreeSpec, values_of: Callable[[Node], Sequence[float]]) -> list[Sql]:
        """The same for several numbers of a node, with one descent."""
        ends = {
            n.number: values_of(n) for n in spec.nodes if not n.splits or Route.STAY in _exits(n)
        }
        reached = self.at_end(spec, lambda node: int(node.number))
        columns = zip(*ends.values(), strict=True)
        return [
            looked_up(reached, zip(map(int, ends), map(float, c), strict=True)) for c in columns
        ]

    def summed(
        self, specs: Sequence[TreeSpec], values_of: Callable[[Node], Sequence[float]]
    ) -> list[Sql]:
        """For a forest, the sums of those numbers over the trees, in their order."""
        sums: list[Sql] = []
        for count, spec in enumerate(specs, start=1):
            own = self.all_at_end(spec, values_of)
            sums = [a + b for a, b in zip(sums, own, strict=True)] if sums else own
            if not count % _TREES_PER_STEP or count == len(specs):
                sums = list(map(self.kept, sums))
        return sums

    def number(self, input: Input) -> Sql:
        """An input's values; those of a factor are its codes."""
        if input.levels is not None:
            return self._variables.codes(input.label, input.levels)
        return self._variables.numbers(input.label)[input.column or 0]

    def is_missing(self, input: Input) -> Sql:
        """Whether a row lacks the input."""
        return self.number(input).is_null()

    def case(self, choices: Sequence[tuple[Values, Values]], otherwise: Values) -> Values:
        """The value beside the first condition that holds."""
        return case(choices, otherwise)

    def _sends(self, split: Split, child: int) -> Sql:
        """Whether the split sends a row to that child or `Route`; NULL if the input is missing."""
        x = self.number(split.input)
        if split.input.levels is not None:
            return x.among(k + 1 for k, to in enumerate(split.child_of_level) if to == child)
        assert isinstance(split, Cut)
        if child not in (split.low_child, split.high_child):
            return x.among([])
        bound = float(split.bound)
        if child == split.low_child:
            return x <= bound if split.equal_is_low else x < bound
        return x > bound if split.equal_is_low else x >= bound

    def _goes(self, node: Node, child: int) -> Sql:
        """Whether the first split that can place a row, or else the fallback, sends it there."""
        tests: list[Term] = []
        for split in node.splits:
            test = self.sends(split, child)
            if Route.UNPLACED in split.child_of_level:
                test = case([(~self.sends(split, Route.UNPLACED), test)])
            tests.append(test)
        if node.fallback == child:
            tests.append(True)
        return call("COALESCE", *tests) if len(tests) > 1 else sql(tests[0])

    def _read(self, spec: TreeSpec) -> None:
        """Refuse the rows that `predict` refuses."""
        for input in spec.inputs:
            if input.levels is not None:
                self.number(input)
            if spec.needs_complete_rows and input not in self._required:
                self._required.add(input)
                self._query.refuse(self.is_missing(input))


def _exits(node: Node) -> list[int]:
    """The routes by which a row can miss all of a node's children."""
    routes = {node.fallback, *(to for split in node.splits for to in split.child_of_level)}
    return sorted(route for route in routes if route < Route.UNPLACED)
