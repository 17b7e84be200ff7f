"""R's package party: conditional inference trees."""

from rparity.party._classes import BinaryTree
from rparity.party._controls import TreeControl, ctree_control
from rparity.party._fit import ctree

__all__ = ["BinaryTree", "TreeControl", "ctree", "ctree_control"]
