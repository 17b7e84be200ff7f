"""Where the nodes of a tree go: a row for each depth, in which subtrees slide together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rparity._core.trees.spec import Branching
from rparity._core.values.arrays import Floats

_GAP = 10.0
_SCREEN_SHAPE = 1.4
_MOST_STRETCH = 1.6


class Room(NamedTuple):
    """The widths that a node needs."""

    own_row: float  # in the row of its depth
    bottom_row: float | None = None  # for a leaf that drops to it
    from_left_sibling: float = 0.0  # the least distance between their centres


class Layout(NamedTuple):
    """The centre of each node, and the width of the whole."""

    x: list[float]
    width: float

    def widened(self, height: float) -> "Layout":
        """Spread a narrow tree of that height, towards the shape of a screen."""
        stretch = min(max(1, _SCREEN_SHAPE * height / max(self.width, 1)), _MOST_STRETCH)
        return Layout([x * stretch for x in self.x], self.width * stretch)


def arrange(tree: Branching, rooms: Sequence[Room], *, compress: bool = True) -> Layout:
    """Place each parent midway between its outer children, with no two nodes overlapping.

    Without `compress`, no subtree reaches under or over its neighbour.
    """
    bottom = max(tree.depths)
    offsets = [0.0] * len(tree.parents)
    # A subtree's outline: its left and right edge in each row from its root's to the bottom.
    outlines: dict[int, tuple[Floats, Floats]] = {}
    for node in reversed(range(len(tree.parents))):
        room, children = rooms[node], tree.children[node]
        if children:
            left, right = _side_by_side(children, outlines, rooms, offsets)
            reach = max(room.own_row / 2, offsets[children[-1]])
            outlines[node] = np.append(-reach, left), np.append(reach, right)
        else:
            drops = room.bottom_row is not None
            half = np.full(bottom - tree.depths[node] + 1, 0.0 if drops else -np.inf)
            half[0] = room.own_row / 2
            if room.bottom_row is not None:
                half[-1] = max(half[-1], room.bottom_row / 2)
            outlines[node] = -half, half
        if not compress:
            left, right = outlines[node]
            outlines[node] = np.full_like(left, left.min()), np.full_like(right, right.max())
    left, right = outlines[0]
    x = [-float(left.min())]
    for offset, parent in zip(offsets[1:], tree.parents[1:], strict=True):
        x.append(x[parent or 0] + offset)
    return Layout(x, float(right.max() - left.min()))


def row_tops(heights: Sequence[float], gap: float) -> list[float]:
    """The top of each row, and last the bottom of the lowest."""
    tops = np.concatenate([[0], np.cumsum(np.add(heights, gap))])
    tops[-1] -= gap
    return tops.tolist()


def tallest_by_depth(tree: Branching, heights: Sequence[float]) -> list[float]:
    """For each depth, the largest of its nodes' heights."""
    tallest = np.zeros(max(tree.depths) + 1)
    np.maximum.at(tallest, tree.depths, heights)
    return tallest.tolist()


def _side_by_side(
    children: list[int],
    outlines: dict[int, tuple[Floats, Floats]],
    rooms: Sequence[Room],
    offsets: list[float],
) -> tuple[Floats, Floats]:
    """Set the children's offsets from their parent, and return their joint outline."""
    left, right = outlines.pop(children[0])
    places = [0.0]
    for child in children[1:]:
        child_left, child_right = outlines.pop(child)
        clear = float((right - child_left).max()) + _GAP
        places.append(max(clear, places[-1] + rooms[child].from_left_sibling))
        left = np.minimum(left, child_left + places[-1])
        right = np.maximum(right, child_right + places[-1])
    middle = places[-1] / 2
    for child, place in zip(children, places, strict=True):
        offsets[child] = place - middle
    return left - middle, right - middle
