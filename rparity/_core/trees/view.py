"""A tree as an engine describes it for rules and pictures."""

import functools
from dataclasses import dataclass
from typing import Literal, NamedTuple

from rparity._core.trees.picture import (
    Bars,
    BoxPlot,
    Caption,
    Curve,
    Panel,
    Picture,
    Shown,
    wants_text_leaves,
)

__all__ = ["Bars", "BoxPlot", "Curve", "Panel", "wants_text_leaves"]


class Branch(NamedTuple):
    """The condition under which a row goes to a node."""

    variable: str  # as it is printed
    code: str  # the same as R code: the label, with back-ticks if it needs them
    operator: Literal["<", "<=", ">", ">=", "in"]
    value: float | tuple[str, ...]  # the cut, or the levels
    # The condition in a picture, without the variable: "≤ 6.5", ">= 9.5", "= male" or "{a, c}".
    shown: str


@dataclass(frozen=True)
class Node:
    """One node. All its texts are plain: the drawing escapes them."""

    number: int  # R's
    parent: int | None  # a position in the view's `nodes`
    branch: Branch | None
    # The text in a box or oval. An inner oval has the variable, then any p-value.
    lines: tuple[str, ...] = ()
    fill: str = "white"
    title: str = ""  # above a leaf's panels: "Node 3 (n = 48)"
    panels: tuple[Panel, ...] = ()  # one for each response


@dataclass(frozen=True)
class TreeView:
    """The nodes in preorder. It is flat, so that a deep tree needs no recursion."""

    nodes: list[Node]

    @functools.cached_property
    def children(self) -> list[list[int]]:
        """For each node, the positions of its children, from left to right."""
        children: list[list[int]] = [[] for _ in self.nodes]
        for position, node in enumerate(self.nodes):
            if node.parent is not None:
                children[node.parent].append(position)
        return children

    @functools.cached_property
    def depths(self) -> list[int]:
        """For each node, the number of splits above it."""
        depths: list[int] = []
        for node in self.nodes:
            depths.append(0 if node.parent is None else depths[node.parent] + 1)
        return depths

    @functools.cached_property
    def leaves(self) -> list[int]:
        """The positions of the leaves, from left to right."""
        return [position for position, children in enumerate(self.children) if not children]


def as_picture(view: TreeView | Picture) -> Picture:
    """The same tree, for drawing."""
    if isinstance(view, Picture):
        return view
    nodes = []
    for n in view.nodes:
        edge = n.branch.shown if n.branch else ""
        caption = Caption(edge, n.lines, n.title, n.panels)
        nodes.append(Shown(n.number, n.parent, caption))
    return Picture(nodes)
