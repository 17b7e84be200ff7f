"""Where the nodes of a tree go: leaves share the bottom row, and subtrees slide together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rparity._core.trees.picture import Picture
from rparity._core.values.arrays import Floats

_GAP = 10.0
_SCREEN_SHAPE = 1.4
_MOST_STRETCH = 1.6


class Room(NamedTuple):
    """The widths that a node needs."""

    own_row: float  # in the row of its depth
    bottom_row: float = 0.0  # for a leaf
    from_left_sibling: float = 0.0  # the least distance between their centres


class Layout(NamedTuple):
    """The centre of each node, and the width of the whole."""

    x: list[float]
    width: float

    def widened(self, height: float) -> "Layout":
        """Spread a narrow tree of that height, towards the shape of a screen."""
        stretch = min(max(1, _SCREEN_SHAPE * height / self.width), _MOST_STRETCH)
        return Layout([x * stretch for x in self.x], self.width * stretch)


def arrange(picture: Picture, rooms: Sequence[Room]) -> Layout:
    """Place each parent midway between its outer children, with no two nodes overlapping."""
    bottom = max(picture.depths)
    offsets = [0.0] * len(picture.nodes)
    # A subtree's outline: its left and right edge in each row from its root's to the bottom.
    outlines: dict[int, tuple[Floats, Floats]] = {}
    for node in reversed(range(len(picture.nodes))):
        room, children = rooms[node], picture.children[node]
        if children:
            left, right = _side_by_side(children, outlines, rooms, offsets)
            reach = max(room.own_row / 2, offsets[children[-1]])
            outlines[node] = np.append(-reach, left), np.append(reach, right)
        else:
            half = np.zeros(bottom - picture.depths[node] + 1)
            half[0] = room.own_row / 2
            half[-1] = max(half[-1], room.bottom_row / 2)
            outlines[node] = -half, half
    left, right = outlines[0]
    x = [-float(left.min())]
    for offset, child in zip(offsets[1:], picture.nodes[1:], strict=True):
        x.append(x[child.parent or 0] + offset)
    return Layout(x, float(right.max() - left.min()))


def row_tops(heights: Sequence[float], gap: float) -> list[float]:
    """The top of each row, and last the bottom of the lowest."""
    tops = np.concatenate([[0], np.cumsum(np.add(heights, gap))])
    tops[-1] -= gap
    return tops.tolist()


def tallest_by_depth(picture: Picture, heights: Sequence[float]) -> list[float]:
    """For each depth, the largest of its nodes' heights."""
    tallest = np.zeros(max(picture.depths) + 1)
    np.maximum.at(tallest, picture.depths, heights)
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
        right = child_right + places[-1]
    middle = places[-1] / 2
    for child, place in zip(children, places, strict=True):
        offsets[child] = place - middle
    return left - middle, right - middle
