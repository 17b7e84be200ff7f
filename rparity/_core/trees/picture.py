"""What an engine writes on the picture of its tree. All texts are plain: drawing escapes them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

from rparity._core.arguments import choice
from rparity._core.trees.spec import Branching, TreeSpec
from rparity._core.values.arrays import Floats


class Bars(NamedTuple):
    """A leaf's class shares."""

    classes: tuple[str, ...]
    shares: tuple[float, ...]


class BoxPlot(NamedTuple):
    """A leaf's numeric responses, with their case weights."""

    values: Floats
    weights: Floats | None = None


class Curve(NamedTuple):
    """A leaf's survival curve, which steps down to `survival` at `times`."""

    times: Floats
    survival: Floats


Panel = Bars | BoxPlot | Curve


class Caption(NamedTuple):
    """The texts and plots of one node."""

    edge: str = ""  # the way to it: "≤ 6.5" or "{a, c}"
    lines: tuple[str, ...] = ()  # in its box or oval
    title: str = ""  # above a leaf's panels: "Node 3 (n = 48)"
    panels: tuple[Panel, ...] = ()  # one for each response


class Shown(NamedTuple):
    """A node in a picture."""

    number: int
    parent: int | None
    caption: Caption


@dataclass(frozen=True)
class Picture(Branching):
    """The nodes to draw, in preorder."""

    nodes: list[Shown]
    responses: tuple[str, ...] = ()  # the names of a leaf's panels, if it has several

    @classmethod
    def of(
        cls, spec: TreeSpec, captions: Mapping[int, Caption], responses: tuple[str, ...] = ()
    ) -> Self:
        """The nodes that have a caption, by their positions. The first of them is the root."""
        places = {position: place for place, position in enumerate(sorted(captions))}
        nodes = []
        for position, place in places.items():
            node, caption = spec.nodes[position], captions[position]
            if place and node.parent is not None:
                nodes.append(Shown(node.number, places[node.parent], caption))
            else:
                nodes.append(Shown(node.number, None, caption._replace(edge="")))
        return cls(nodes, responses)

    @property
    def parents(self) -> list[int | None]:
        """For each node, its parent's position."""
        return [node.parent for node in self.nodes]


def wants_text_leaves(type: object) -> bool:
    """Whether the `type` of a `plot()` asks for text in the leaves, and not for panels."""
    return choice("type", type, ("extended", "simple")) == "simple"
